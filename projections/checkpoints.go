package projections

import (
	"context"
	"embed"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/eventstore"
	"daybook/eventstore/database"
)

//go:embed migrations
var migrations embed.FS

// ErrWrongLog means that the database was set up with another log. In this one every used key would be new.
var ErrWrongLog = errors.New("this database belongs to another log; check --eventstore-url and --database-url")

// ErrLogBehind means that the log has lost events that the read models hold.
var ErrLogBehind = errors.New("the read models are ahead of the log; if the log was restored on purpose, run `daybook rebuild`")

// checkpoints says through which position each read model is complete.
type checkpoints map[Name]eventstore.Position

// next returns the nearest checkpoint beyond a position.
func (c checkpoints) next(after eventstore.Position) eventstore.Position {
	nearest := endOfLog
	for _, position := range c {
		if position > after {
			nearest = min(nearest, position)
		}
	}
	return nearest
}

// querier is a pool or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// readCheckpoints leaves out read models that another release has redefined.
func readCheckpoints(ctx context.Context, db querier) (checkpoints, error) {
	rows, _ := db.Query(ctx, "SELECT projection, version, position FROM daybook.checkpoints")
	var (
		found    = make(checkpoints, len(all))
		name     Name
		version  int
		position eventstore.Position
	)
	_, err := pgx.ForEachRow(rows, []any{&name, &version, &position}, func() error {
		for _, p := range all {
			if p.name == name && p.version == version {
				found[name] = position
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the checkpoints: %w", err)
	}
	return found, nil
}

// advance moves checkpoints over a batch, if they are still where the batch began.
func advance(ctx context.Context, tx pgx.Tx, projections []projection, over batch) error {
	result, err := tx.Exec(ctx, "UPDATE daybook.checkpoints SET position = $3 WHERE projection = ANY($1) AND position = $2",
		namesOf(projections), over.after, over.through)
	if err == nil && result.RowsAffected() != int64(len(projections)) {
		return errors.New("a checkpoint has moved")
	}
	return err
}

func setCheckpoint(ctx context.Context, tx pgx.Tx, p projection, position eventstore.Position) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO daybook.checkpoints VALUES ($1, $2, $3)
		ON CONFLICT (projection) DO UPDATE SET version = excluded.version, position = excluded.position`,
		p.name, p.version, position)
	return err
}

// Install binds the database to the log, and creates the read models that it lacks or
// holds in an older form. They start empty, and a follower fills them.
func Install(ctx context.Context, pool *pgxpool.Pool, log eventstore.ID) error {
	if err := database.Migrate(ctx, pool, "projections", migrations); err != nil {
		return err
	}
	if err := bind(ctx, pool, log); err != nil {
		return err
	}
	if current, err := readCheckpoints(ctx, pool); err != nil || len(current) == len(all) {
		return err
	}
	return database.Insist(ctx, pool, database.ReadModelLock, func(tx pgx.Tx) error {
		if err := liveSchema.use(ctx, tx); err != nil {
			return err
		}
		return install(ctx, tx)
	})
}

func bind(ctx context.Context, pool *pgxpool.Pool, log eventstore.ID) error {
	if _, err := pool.Exec(ctx, "INSERT INTO daybook.followed_log VALUES ($1) ON CONFLICT DO NOTHING", database.UUID(log)); err != nil {
		return fmt.Errorf("record the log's identity: %w", err)
	}
	var bound [16]byte
	if err := pool.QueryRow(ctx, "SELECT identity FROM daybook.followed_log").Scan(&bound); err != nil {
		return fmt.Errorf("check the log's identity: %w", err)
	}
	if bound != log {
		return ErrWrongLog
	}
	return nil
}

func install(ctx context.Context, tx pgx.Tx) error {
	var outdated []projection
	for _, p := range all {
		if reset, err := resetIfOutdated(ctx, tx, p); err != nil {
			return fmt.Errorf("install the read model %s: %w", p.name, err)
		} else if reset {
			outdated = append(outdated, p)
		}
	}
	return replaceTables(ctx, tx, outdated, func(p projection) string { return p.create })
}

func resetIfOutdated(ctx context.Context, tx pgx.Tx, p projection) (reset bool, err error) {
	var stored int
	err = tx.QueryRow(ctx, "SELECT coalesce(max(version), 0) FROM daybook.checkpoints WHERE projection = $1", p.name).Scan(&stored)
	switch {
	case err != nil || stored == p.version:
		return false, err
	case stored > p.version:
		return false, fmt.Errorf("it is at version %d and this program knows only %d; run a later release", stored, p.version)
	}
	return true, setCheckpoint(ctx, tx, p, 0)
}
