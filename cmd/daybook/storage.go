package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/cmd/daybook/localpg"
	"daybook/commands"
	"daybook/commands/logimport"
	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/eventstore/esdb"
	"daybook/eventstore/postgres"
	"daybook/eventstore/vault"
	"daybook/projections"
)

// poolSize is the size of each of a server's two pools: one for the log and the workers, one for queries.
const poolSize = 10

type storageFlags struct {
	DataDir       dataDir `default:"daybook-data" placeholder:"DIR" help:"Folder for the private PostgreSQL and the embedded NATS (default: ${default})."`
	DatabaseURL   string  `placeholder:"URL" help:"Use this PostgreSQL, not a private one. Needs DAYBOOK_SECRET."`
	EventstoreURL string  `placeholder:"URL" help:"Keep the log in this EventStoreDB or KurrentDB. Read models stay in PostgreSQL."`
}

// storage is an open ledger: migrated, and checked against its log and its secret.
type storage struct {
	// private is nil unless PostgreSQL is Daybook's own.
	private     *localpg.Cluster
	databaseURL string
	pool        *pgxpool.Pool
	vault       *vault.Vault
	store       eventstore.Store
	closers     []func()
}

// open makes a new ledger if there is none.
func (f storageFlags) open(ctx context.Context, log *slog.Logger) (_ *storage, err error) {
	s := &storage{databaseURL: f.DatabaseURL}
	defer func() {
		if err != nil {
			s.close()
		}
	}()

	if f.DatabaseURL == "" {
		if err := s.startPrivate(ctx, f.DataDir, log); err != nil {
			return nil, err
		}
	}
	if s.pool, err = database.Open(ctx, s.databaseURL, poolSize); err != nil {
		return nil, err
	}
	s.onClose(s.pool.Close)
	if s.vault, err = f.openVault(ctx, s.pool); err != nil {
		return nil, err
	}
	s.onClose(s.vault.Close)
	if err := s.openLog(ctx, f.EventstoreURL, log); err != nil {
		return nil, err
	}
	return s, projections.Install(ctx, s.pool, s.store.Identity())
}

// withTenant opens an existing ledger for an administrative command on one tenant.
func (f storageFlags) withTenant(ctx context.Context, log *slog.Logger, name domain.TenantName, work func(*storage, domain.TenantID) error) error {
	s, err := f.openExisting(ctx, log)
	if err != nil {
		return err
	}
	defer s.close()
	tenant, err := s.access().Tenant(ctx, name)
	if err == nil {
		err = s.checkImported(ctx, tenant)
	}
	if err != nil {
		return err
	}
	return work(s, tenant)
}

// openExisting keeps a command that is run in the wrong folder from starting a new ledger there.
func (f storageFlags) openExisting(ctx context.Context, log *slog.Logger) (*storage, error) {
	if f.DatabaseURL == "" {
		if _, err := os.Stat(f.DataDir.path(postgresFolder)); err != nil {
			return nil, fmt.Errorf("there is no ledger in %s; give --data-dir or --database-url: %w", f.DataDir, err)
		}
	}
	return f.open(ctx, log)
}

func (s *storage) startPrivate(ctx context.Context, dir dataDir, log *slog.Logger) (err error) {
	if s.private, err = localpg.Open(ctx, string(dir)); err != nil {
		return err
	}
	s.onClose(func() {
		if err := s.private.Close(); err != nil {
			log.Error("the private PostgreSQL did not stop", "error", err)
		}
	})
	s.databaseURL = s.private.URL()
	return nil
}

func (s *storage) openLog(ctx context.Context, eventstoreURL string, log *slog.Logger) error {
	if eventstoreURL == "" {
		store, err := postgres.Open(ctx, s.pool)
		if err == nil {
			s.store = store
			s.onClose(store.Close)
		}
		return err
	}
	store, err := esdb.Open(ctx, eventstoreURL)
	if err != nil {
		return err
	}
	s.onClose(store.Close)
	timely := database.NewTimely(ctx, store, s.pool, time.Now, log)
	s.store = timely
	s.onClose(inBackground(ctx, timely.Watch))
	return nil
}

// checkImported keeps an administrative command from a tenant whose history is still being loaded.
func (s *storage) checkImported(ctx context.Context, tenant domain.TenantID) error {
	imports, err := logimport.Open(ctx, s.pool)
	if err != nil {
		return err
	}
	return imports.CheckFinished(ctx, tenant)
}

func (s *storage) access() *commands.Access { return commands.NewAccess(s.store, time.Now) }

func (s *storage) processors() *commands.Processors {
	return commands.NewProcessors(s.store, time.Now, s.vault, connectProcessor)
}

func (s *storage) onClose(closer func()) { s.closers = append(s.closers, closer) }

func (s *storage) close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
}
