// Package logimport loads a tenant's exported history into a log, with the same IDs, bytes and order.
package logimport

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"golang.org/x/mod/sumdb/tlog"

	"daybook/commands"
	"daybook/domain"
	"daybook/domain/merkle"
	"daybook/eventstore"
	"daybook/eventstore/database"
)

const scanPage = 4000

// ErrDiverged means that something else has added to the tenant's log, which can then never equal the export.
var ErrDiverged = errors.New("the tenant's log here has events that the export has not; import into a new installation")

// Export is a history that has been verified.
type Export struct {
	Name       domain.TenantName
	Checkpoint merkle.Checkpoint
	// Each hands over the events in order, until take fails.
	Each func(take func(header domain.Header, stored []byte) error) error
}

// Import stores whatever of the export the log lacks, and then proves that the log holds exactly the export.
// If it is interrupted, the same export resumes it. Any other tenant of that name or ID is refused.
func (r *Register) Import(ctx context.Context, store eventstore.Store, export Export) error {
	if finished, err := r.begin(ctx, store, export); err != nil || finished {
		return err
	}
	stored := storedLog{store: store, tenant: export.Checkpoint.Tenant}
	if err := stored.catchUp(ctx); err != nil {
		return err
	}
	if err := load(ctx, store, export, stored.Tree()); err != nil {
		return err
	}
	if err := stored.catchUp(ctx); err != nil {
		return err
	} else if stored.Tree() != export.Checkpoint.Tree {
		return ErrDiverged
	}
	_, err := r.pool.Exec(ctx, "UPDATE daybook.imports SET through = $2 WHERE tenant = $1", database.UUID(stored.tenant), int64(stored.last))
	return err
}

func (r *Register) begin(ctx context.Context, store eventstore.Store, export Export) (finished bool, err error) {
	tenant, root := database.UUID(export.Checkpoint.Tenant), export.Checkpoint.Hash[:]
	taken, err := store.Read(ctx, export.Name.Subject().Stream, 0, 1)
	if err != nil {
		return false, err
	}
	if len(taken) == 0 {
		_, err = r.pool.Exec(ctx, "INSERT INTO daybook.imports VALUES ($1, $2) ON CONFLICT (tenant) DO UPDATE SET root = $2, through = NULL", tenant, root)
		return false, err
	}
	var begun []byte
	err = r.pool.QueryRow(ctx, "SELECT root, through IS NOT NULL FROM daybook.imports WHERE tenant = $1", tenant).Scan(&begun, &finished)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return false, err
	} else if !bytes.Equal(begun, root) || taken[0].ID != tenant.Bytes {
		return false, fmt.Errorf("%w, and did not come from this export: %s", commands.ErrTenantExists, export.Name)
	}
	return finished, nil
}

// load appends what follows the events that are stored, once it has seen that the export starts with those.
func load(ctx context.Context, store eventstore.Store, export Export, stored tlog.Tree) error {
	var passed merkle.Edge
	w := writer{store: store}
	err := export.Each(func(header domain.Header, data []byte) error {
		if passed.Size == stored.N {
			return w.add(ctx, header, data)
		}
		if passed.Add(tlog.RecordHash(data)); passed.Size == stored.N && passed.Tree() != stored {
			return ErrDiverged
		}
		return nil
	})
	if err != nil {
		return err
	}
	return w.flush(ctx)
}

// storedLog is the tree of a tenant's events, from the log itself: no read model need be running.
type storedLog struct {
	merkle.Edge
	store         eventstore.Store
	tenant        domain.TenantID
	scanned, last eventstore.Position
}

func (s *storedLog) catchUp(ctx context.Context) error {
	head, err := s.store.Head(ctx)
	for err == nil && s.scanned < head {
		err = s.scan(ctx)
	}
	return err
}

func (s *storedLog) scan(ctx context.Context) error {
	page, err := s.store.Scan(ctx, s.scanned, scanPage)
	if err != nil {
		return err
	}
	for _, record := range page.Records {
		if address, err := domain.DecodeAddress(record.Data); err != nil {
			return fmt.Errorf("read event %s: %w", record.ID, err)
		} else if address.Tenant == s.tenant {
			s.Add(tlog.RecordHash(record.Data))
			s.last = record.Position
		}
	}
	s.scanned = page.Through
	return nil
}
