package vault

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/eventstore/database"
	"daybook/eventstore/routine"
)

const (
	// Notice is how long a new key should stand announced, so that every running node has looked at it several times.
	Notice        = 3 * time.Second
	watchInterval = 500 * time.Millisecond
	watchTimeout  = 5 * time.Second
	resealPage    = 1000
	// retirePatience bounds the wait for nodes to stop writing under the old key.
	retirePatience = time.Minute
)

// ErrObjection means that a rotation was called off before it changed anything.
var ErrObjection = errors.New("a running node lacks the new secret, or another rotation is under way")

// Rotate seals everything under the next secret, which must be one of the vault's, and retires the old key.
// The vault is whole after each step, and running it again finishes a rotation that was cut short.
func (v *Vault) Rotate(ctx context.Context, next string, notice time.Duration) error {
	if err := CheckSecret(next); err != nil {
		return err
	}
	if current := v.current.Load(); current.secret != next {
		if err := v.introduce(ctx, newKey(current.version+1, next), notice); err != nil {
			return err
		}
	}
	return v.retireBefore(ctx, v.current.Load())
}

// introduce announces a key, and makes it the current one unless a node has objected by deleting it.
func (v *Vault) introduce(ctx context.Context, k *key, notice time.Duration) error {
	_, err := v.pool.Exec(ctx, `
		INSERT INTO daybook.vault_keys SELECT version + 1, $2, $3, false FROM daybook.vault_keys WHERE version + 1 = $1
		ON CONFLICT (version) DO UPDATE SET (salt, sealed_root) = (excluded.salt, excluded.sealed_root) WHERE NOT vault_keys.active`,
		k.version, k.salt, k.seal(rootSlot, v.root))
	if err == nil && !routine.Rest(ctx, notice) {
		err = ctx.Err()
	}
	if err != nil {
		return fmt.Errorf("announce the new key: %w", err)
	}
	activated, err := v.pool.Exec(ctx, "UPDATE daybook.vault_keys SET active = true WHERE salt = $1", k.salt)
	if err != nil {
		return fmt.Errorf("activate the new key: %w", err)
	} else if activated.RowsAffected() == 0 {
		return ErrObjection
	}
	_, err = v.refresh(ctx)
	return err
}

// retireBefore deletes the older keys. PostgreSQL refuses that while one seals an entry, so none can be missed.
func (v *Vault) retireBefore(ctx context.Context, k *key) error {
	var deadline time.Time
	for {
		resealed, err := v.resealSome(ctx, k)
		switch {
		case err != nil:
			return fmt.Errorf("seal the entries anew: %w", err)
		case resealed == resealPage:
			continue
		case deadline.IsZero():
			deadline = time.Now().Add(retirePatience)
		}
		_, err = v.pool.Exec(ctx, "DELETE FROM daybook.vault_keys WHERE version < $1", k.version)
		if err == nil {
			return nil
		} else if database.StateOf(err) != foreignKeyViolation || time.Now().After(deadline) {
			return fmt.Errorf("retire the old key: %w", err)
		}
		if !routine.Rest(ctx, watchInterval) {
			return ctx.Err()
		}
	}
}

// resealSome changes one entry at a time, so that it deadlocks with nobody, and only if nobody has changed it since.
func (v *Vault) resealSome(ctx context.Context, k *key) (int, error) {
	type entry struct {
		Slot
		version int
		sealed  []byte
	}
	rows, _ := v.pool.Query(ctx, "SELECT owner, name, key_version, sealed FROM daybook.vault WHERE key_version < $1 LIMIT $2", k.version, resealPage)
	entries, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (e entry, err error) {
		err = row.Scan((*[16]byte)(&e.Owner), &e.Name, &e.version, &e.sealed)
		return e, err
	})
	if err != nil {
		return 0, err
	}
	for _, e := range entries {
		content, err := v.open(ctx, e.Slot, e.version, e.sealed)
		if err == nil {
			_, err = v.pool.Exec(ctx, "UPDATE daybook.vault SET (key_version, sealed) = ($4, $5) WHERE owner = $1 AND name = $2 AND sealed = $3",
				database.OneMessage, database.UUID(e.Owner), e.Name, e.sealed, k.version, k.seal(e.Slot, content))
		}
		if err != nil {
			return 0, err
		}
	}
	return len(entries), nil
}

// Watch follows rotations until ctx ends, and objects to one for which this node lacks the secret. If such a
// one goes through all the same, because the node was frozen or cut off, it fails as Open would, and the node must stop.
func (v *Vault) Watch(ctx context.Context, log *slog.Logger) error {
	for routine.Rest(ctx, watchInterval) {
		// An outage is reported by those whose work it stops.
		if err := v.look(ctx, log); refusal(err) {
			return err
		}
	}
	return nil
}

func (v *Vault) look(ctx context.Context, log *slog.Logger) error {
	ctx, cancel := context.WithTimeout(ctx, watchTimeout)
	defer cancel()
	found, err := v.refresh(ctx)
	if err != nil || found.foreign == nil {
		return err
	}
	log.Warn("calling off a rotation of the secret, because this node lacks the new one")
	_, err = v.pool.Exec(ctx, "DELETE FROM daybook.vault_keys WHERE salt = $1 AND NOT active", database.OneMessage, found.foreign.Salt)
	return err
}
