package vault

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"daybook/eventstore"
	"daybook/eventstore/batch"
	"daybook/eventstore/database"
)

const (
	// firstReview is how long after it was written a temporary entry is first looked at. Later gaps grow with its age.
	firstReview = 3 * time.Second
	lastReview  = time.Hour
)

// ErrNotFound means that the vault has no such entry.
var ErrNotFound = errors.New("the vault has no such entry")

// Slot names an entry. Its owner is the operation or the stream that needs it.
type Slot struct {
	Owner eventstore.ID
	Name  string
}

// binding is sealed in with the content, so that an entry opens only in its own slot.
func (s Slot) binding() []byte { return append(s.Owner[:], s.Name...) }

type write struct {
	Slot
	version   int
	sealed    []byte
	temporary bool
}

// Keep stores content for good. Write it before the event that refers to it.
func (v *Vault) Keep(ctx context.Context, slot Slot, content []byte) error {
	return v.put(ctx, slot, content, false)
}

// Lend stores content until its owner is discarded. Review reports it now and then, in case that is missed.
func (v *Vault) Lend(ctx context.Context, slot Slot, content []byte) error {
	return v.put(ctx, slot, content, true)
}

func (v *Vault) put(ctx context.Context, slot Slot, content []byte, temporary bool) error {
	return v.underCurrentKey(ctx, func(k *key) error {
		_, err := v.writes.Do(ctx, write{slot, k.version, k.seal(slot, content), temporary})
		return err
	})
}

func (v *Vault) writeAll(ctx context.Context, calls []*batch.Call[write, struct{}]) error {
	latest := make(map[Slot]write, len(calls))
	for _, c := range calls {
		latest[c.Request.Slot] = c.Request
	}
	var (
		owners    []pgtype.UUID
		names     []string
		versions  []int
		sealed    [][]byte
		temporary []bool
	)
	for w := range maps.Values(latest) {
		owners, names = append(owners, database.UUID(w.Owner)), append(names, w.Name)
		versions, sealed, temporary = append(versions, w.version), append(sealed, w.sealed), append(temporary, w.temporary)
	}
	// The order keeps two nodes that write the same entries from deadlocking.
	_, err := v.pool.Exec(ctx, `
		INSERT INTO daybook.vault
		SELECT owner, name, version, sealed, now(), CASE WHEN temporary THEN now() + $6::interval END
		FROM unnest($1::uuid[], $2::text[], $3::bytea[], $4::boolean[], $5::int[]) AS w (owner, name, sealed, temporary, version) ORDER BY owner, name
		ON CONFLICT (owner, name) DO UPDATE SET (key_version, sealed, written_at, review_at) =
			(excluded.key_version, excluded.sealed, excluded.written_at, excluded.review_at)`,
		owners, names, sealed, temporary, versions, firstReview)
	if err != nil {
		return fmt.Errorf("write to the vault: %w", err)
	}
	return nil
}

// Get returns an entry's content, or ErrNotFound.
func (v *Vault) Get(ctx context.Context, slot Slot) ([]byte, error) {
	var (
		version int
		sealed  []byte
	)
	err := v.pool.QueryRow(ctx, "SELECT key_version, sealed FROM daybook.vault WHERE owner = $1 AND name = $2", database.UUID(slot.Owner), slot.Name).
		Scan(&version, &sealed)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, fmt.Errorf("read from the vault: %w", err)
	}
	return v.open(ctx, slot, version, sealed)
}

// Discard deletes an owner's temporary entries that have not been written for minAge.
func (v *Vault) Discard(ctx context.Context, owner eventstore.ID, minAge time.Duration) error {
	_, err := v.discards.Do(ctx, discard{owner, minAge})
	return err
}

type discard struct {
	owner  eventstore.ID
	minAge time.Duration
}

// discardAll passes over entries that are being written, whose own review will come.
func (v *Vault) discardAll(ctx context.Context, calls []*batch.Call[discard, struct{}]) error {
	owners, ages := make([]pgtype.UUID, len(calls)), make([]time.Duration, len(calls))
	for i, c := range calls {
		owners[i], ages[i] = database.UUID(c.Request.owner), c.Request.minAge
	}
	_, err := v.pool.Exec(ctx, `
		DELETE FROM daybook.vault WHERE ctid = ANY(ARRAY(
			SELECT e.ctid FROM unnest($1::uuid[], $2::interval[]) AS d (owner, age), LATERAL (
				SELECT ctid FROM daybook.vault
				WHERE owner = d.owner AND review_at IS NOT NULL AND written_at <= clock_timestamp() - d.age FOR UPDATE SKIP LOCKED
			) e))`, owners, ages)
	if err != nil {
		return fmt.Errorf("delete from the vault: %w", err)
	}
	return nil
}

// Forget deletes one entry.
func (v *Vault) Forget(ctx context.Context, slot Slot) error {
	if _, err := v.pool.Exec(ctx, "DELETE FROM daybook.vault WHERE owner = $1 AND name = $2", database.UUID(slot.Owner), slot.Name); err != nil {
		return fmt.Errorf("delete from the vault: %w", err)
	}
	return nil
}

// Review returns the owners of up to limit temporary entries that are due for a look, and puts off their next one.
func (v *Vault) Review(ctx context.Context, limit int) ([]eventstore.ID, error) {
	rows, _ := v.pool.Query(ctx, `
		UPDATE daybook.vault SET review_at = now() + least(now() - written_at, $2::interval)
		WHERE ctid = ANY(ARRAY(
			SELECT ctid FROM daybook.vault WHERE review_at <= now() ORDER BY review_at LIMIT $1 FOR UPDATE SKIP LOCKED))
		RETURNING owner`, database.OneMessage, limit, lastReview)
	owners, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (owner eventstore.ID, err error) {
		err = row.Scan((*[16]byte)(&owner))
		return owner, err
	})
	if err != nil {
		return nil, fmt.Errorf("review the vault: %w", err)
	}
	return slices.Compact(owners), nil
}
