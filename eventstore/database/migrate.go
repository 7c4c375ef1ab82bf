package database

import (
	"context"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const migrationPatience = 10 * time.Minute

// Migrate applies the files under "migrations" that the owner's tables have not seen.
// Nodes that start together take turns. It refuses tables that a later release has migrated.
// The pool must allow two connections: one holds the lock while the other works.
func Migrate(ctx context.Context, pool *pgxpool.Pool, owner string, files fs.FS) error {
	err := Alone(ctx, pool, MigrationLock, migrationPatience, func() error { return migrate(ctx, pool, owner, files) })
	if err != nil {
		return fmt.Errorf("migrate the %s tables: %w", owner, err)
	}
	return nil
}

func migrate(ctx context.Context, pool *pgxpool.Pool, owner string, files fs.FS) error {
	if _, err := pool.Exec(ctx, "CREATE SCHEMA IF NOT EXISTS daybook"); err != nil {
		return err
	}
	scripts, err := fs.Sub(files, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), scripts,
		goose.WithTableName("daybook."+owner+"_migrations"))
	if err != nil {
		return err
	}
	defer func() { _ = provider.Close() }()

	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if stored > known {
		return fmt.Errorf("they are at version %d and this program knows only %d; run a later release", stored, known)
	}
	_, err = provider.Up(ctx)
	return err
}
