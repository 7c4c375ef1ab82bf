package queries

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/mod/sumdb/tlog"

	"daybook/domain"
	"daybook/domain/merkle"
	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/projections"
)

// ProveInclusion returns an event's index, and the proof that the tenant's tree of a size holds it there.
// The size must be no more than one that Tree has returned.
func (r *Reader) ProveInclusion(ctx context.Context, tenant domain.TenantID, id domain.EventID, size int64) (int64, tlog.RecordProof, error) {
	record, err := r.event(ctx, View{Tenant: tenant}, id)
	if err != nil {
		return 0, nil, err
	}
	index, err := r.indexOf(ctx, tenant, record.Position)
	if err != nil {
		return 0, nil, err
	} else if index >= size {
		return 0, nil, domain.Invalid("event", "is not among the first %d events", size)
	}
	proof, err := tlog.ProveRecord(size, index, r.hashes(ctx, tenant, size))
	return index, proof, err
}

// indexOf counts the tenant's listed events before a position.
func (r *Reader) indexOf(ctx context.Context, tenant domain.TenantID, position eventstore.Position) (int64, error) {
	rolls, err := r.rollsFrom(ctx, tenant, EventFilter{}, position, 1)
	if err != nil || len(rolls) == 0 {
		return 0, cmp.Or(err, unavailable(errTreeAhead))
	}
	index := rolls[0].Before
	for event := range rolls[0].Events() {
		if event.Position < position {
			index++
		}
	}
	return index, nil
}

// ProveConsistency returns the proof that the tenant's tree of one size is the start of that of another,
// which must be no more than one that Tree has returned.
func (r *Reader) ProveConsistency(ctx context.Context, tenant domain.TenantID, from, to int64) (tlog.TreeProof, error) {
	return tlog.ProveTree(to, from, r.hashes(ctx, tenant, to))
}

// subtrees finds the hashes for one proof, which needs the events of two blocks at most.
type subtrees struct {
	*Reader
	tenant domain.TenantID
	size   int64
	// lower has the hashes inside the blocks that have been read, by stored hash index.
	lower map[int64]tlog.Hash
}

func (r *Reader) hashes(ctx context.Context, tenant domain.TenantID, size int64) tlog.HashReaderFunc {
	s := subtrees{r, tenant, size, make(map[int64]tlog.Hash)}
	return func(indexes []int64) (hashes []tlog.Hash, err error) {
		hashes = make([]tlog.Hash, len(indexes))
		for i := 0; i < len(indexes) && err == nil; i++ {
			hashes[i], err = s.hash(ctx, indexes[i])
		}
		return hashes, err
	}
}

func (s subtrees) hash(ctx context.Context, index int64) (tlog.Hash, error) {
	level, n := tlog.SplitStoredHashIndex(index)
	block := ((n+1)<<level - 1) / projections.BlockEvents
	if level >= projections.BlockLevel {
		return s.upper(ctx, block, level)
	}
	if _, known := s.lower[index]; !known {
		if err := s.hashBlock(ctx, block); err != nil {
			return tlog.Hash{}, err
		}
	}
	return s.lower[index], nil
}

func (s subtrees) upper(ctx context.Context, block int64, level int) (tlog.Hash, error) {
	var completed []byte
	err := s.pool.QueryRow(ctx, "SELECT completed FROM daybook_read.tree WHERE tenant = $1 AND block = $2", database.UUID(s.tenant), block).Scan(&completed)
	if err != nil {
		return tlog.Hash{}, unavailable(err)
	}
	start := (level - projections.BlockLevel) * tlog.HashSize
	if len(completed) < start+tlog.HashSize {
		return tlog.Hash{}, fmt.Errorf("block %d of the tree lacks level %d", block, level)
	}
	return tlog.Hash(completed[start:]), nil
}

func (s subtrees) hashBlock(ctx context.Context, block int64) error {
	var after eventstore.Position
	err := s.pool.QueryRow(ctx, "SELECT coalesce(max(position), 0) FROM daybook_read.tree WHERE tenant = $1 AND block = $2",
		database.UUID(s.tenant), block-1).Scan(&after)
	if err != nil {
		return unavailable(err)
	}
	index := block * projections.BlockEvents
	var edge merkle.Edge
	for record, err := range s.recordsAfter(ctx, s.tenant, after, min(s.size-index, projections.BlockEvents)) {
		if err != nil {
			return err
		}
		edge.Add(tlog.RecordHash(record.Data))
		for level, hash := range edge.Completed {
			s.lower[tlog.StoredHashIndex(level, index>>level)] = hash
		}
		index++
	}
	return nil
}
