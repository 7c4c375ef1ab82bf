package logimport

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/commands"
	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
)

//go:embed migrations
var migrations embed.FS

const (
	unfinished eventstore.Position = math.MaxInt64

	checkTimeout = 5 * time.Second
)

// ErrUnfinished means that a tenant's log must not be added to yet, or it could never equal the export.
var ErrUnfinished = errors.New("the tenant's import has not finished")

// Register records imports, so that running servers leave a history alone while it is loaded. Halfway through,
// it has operations that look open and authorizations that look lapsed, and their ends are further on in the file.
type Register struct {
	pool *pgxpool.Pool
	// whole holds the tenants that have passed CheckFinished.
	whole sync.Map
}

// Open returns the register in a database.
func Open(ctx context.Context, pool *pgxpool.Pool) (*Register, error) {
	return &Register{pool: pool}, database.Migrate(ctx, pool, "imports", migrations)
}

// Ends returns the position of each imported tenant's last imported event. That of an unfinished import is beyond any.
func (r *Register) Ends(ctx context.Context) (map[domain.TenantID]eventstore.Position, error) {
	rows, _ := r.pool.Query(ctx, "SELECT tenant, coalesce(through, $1) FROM daybook.imports", int64(unfinished))
	var (
		ends   = make(map[domain.TenantID]eventstore.Position)
		tenant [16]byte
		end    eventstore.Position
	)
	_, err := pgx.ForEachRow(rows, []any{&tenant, &end}, func() error { ends[tenant] = end; return nil })
	return ends, err
}

// Unfinished reports whether a tenant's import has begun and not ended.
func (r *Register) Unfinished(ctx context.Context, tenant domain.TenantID) (loading bool, err error) {
	err = r.pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM daybook.imports WHERE tenant = $1 AND through IS NULL)", database.UUID(tenant)).Scan(&loading)
	return loading, err
}

// CheckFinished fails with ErrUnfinished if a tenant that is in the log is still being loaded.
// No import begins for such a tenant, so one that has passed is not asked about again.
func (r *Register) CheckFinished(ctx context.Context, tenant domain.TenantID) error {
	if _, passed := r.whole.Load(tenant); passed {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if loading, err := r.Unfinished(ctx, tenant); err != nil {
		return fmt.Errorf("%w: %w", commands.ErrUnavailable, err)
	} else if loading {
		return ErrUnfinished
	}
	r.whole.Store(tenant, nil)
	return nil
}

// Work is where chores find what is due.
type Work interface {
	commands.Lookout
	commands.Agenda
	commands.Authorizations
	LapsedExcept(ctx context.Context, now time.Time, limit int, tenants []domain.TenantID) ([]domain.Lapsed, error)
}

// Spare returns the work less that of unfinished imports.
func (r *Register) Spare(work Work) Work { return spared{r, work} }

type spared struct {
	register *Register
	Work
}

func (s spared) Due(ctx context.Context, now time.Time, limit int) ([]domain.Task, error) {
	tasks, err := s.Work.Due(ctx, now, limit)
	if err != nil || len(tasks) == 0 {
		return nil, err
	}
	return spare(ctx, s.register, tasks, func(task domain.Task) domain.TenantID { return task.Tenant })
}

// Lapsed looks past a full page, which an import's old authorizations could fill for as long as it is unfinished.
func (s spared) Lapsed(ctx context.Context, now time.Time, limit int) ([]domain.Lapsed, error) {
	due, err := s.Work.Lapsed(ctx, now, limit)
	if err == nil && len(due) == limit {
		due, err = s.lapsedElsewhere(ctx, now, limit)
	}
	if err != nil || len(due) == 0 {
		return nil, err
	}
	return spare(ctx, s.register, due, func(lapsed domain.Lapsed) domain.TenantID { return lapsed.Tenant })
}

func (s spared) lapsedElsewhere(ctx context.Context, now time.Time, limit int) ([]domain.Lapsed, error) {
	ends, err := s.register.Ends(ctx)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(ends, func(_ domain.TenantID, end eventstore.Position) bool { return end != unfinished })
	return s.LapsedExcept(ctx, now, limit, slices.Collect(maps.Keys(ends)))
}

func (s spared) Watches(ctx context.Context, quiet, overdue time.Time) ([]domain.Watch, error) {
	watches, err := s.Work.Watches(ctx, quiet, overdue)
	if err != nil {
		return nil, err
	}
	return spare(ctx, s.register, watches, func(watch domain.Watch) domain.TenantID { return watch.Tenant })
}

// spare asks after the work was found, so it knows of any import that brought that work.
func spare[T any](ctx context.Context, r *Register, work []T, tenant func(T) domain.TenantID) ([]T, error) {
	ends, err := r.Ends(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(work, func(item T) bool { return ends[tenant(item)] == unfinished }), nil
}
