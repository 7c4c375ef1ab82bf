package api

import (
	"context"
	"errors"
	"iter"
	"sync"
	"sync/atomic"

	"daybook/commands"
	"daybook/domain"
)

// Tally counts a tenant's commands that met an earlier one. They store nothing, so only
// the node that answered them knows of them, and only until it stops.
type Tally struct {
	// Repeats were the same request again under a used key, and KeyConflicts another.
	Repeats, KeyConflicts atomic.Int64
	// InProgress found an operation still open: their own, as repeats, or one that they depend on.
	InProgress atomic.Int64
}

// Tallies holds each tenant's tally. Its zero value is ready for use.
type Tallies struct {
	tenants sync.Map // domain.TenantID → *Tally
}

// Of returns a tenant's tally.
func (t *Tallies) Of(tenant domain.TenantID) *Tally {
	tally, known := t.tenants.Load(tenant)
	if !known {
		tally, _ = t.tenants.LoadOrStore(tenant, new(Tally))
	}
	return tally.(*Tally)
}

// All yields every tenant's tally.
func (t *Tallies) All() iter.Seq[*Tally] {
	return func(yield func(*Tally) bool) {
		for _, tally := range t.tenants.Range {
			if !yield(tally.(*Tally)) {
				return
			}
		}
	}
}

// counted notes what becomes of a runner's commands.
func (s *server) counted(run runner) runner {
	return func(ctx context.Context, o order) (commands.Result, error) {
		result, err := run(ctx, o)
		if _, reused := errors.AsType[*commands.KeyReusedError](err); reused {
			s.Tallies.Of(o.intent.Tenant).KeyConflicts.Add(1)
		} else if result.Replayed {
			s.Tallies.Of(o.intent.Tenant).Repeats.Add(1)
		}
		if errors.Is(err, domain.ErrInProgress) || (result.Replayed && result.Operation.Status.Open()) {
			s.Tallies.Of(o.intent.Tenant).InProgress.Add(1)
		}
		return result, err
	}
}
