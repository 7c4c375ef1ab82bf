package vault

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"daybook/eventstore/database"
)

// foreignKeyViolation answers a write under a retired key, and the retirement of a key in use.
const foreignKeyViolation database.State = "23503"

func newKey(version int, secret string) *key { return &key{version, secret, []byte(rand.Text())} }

// keyRow is a row of vault_keys.
type keyRow struct {
	Version          int
	Salt, SealedRoot []byte
	Active           bool
}

// survey is what refresh found.
type survey struct {
	current keyRow
	// foreign is an announced key that this node could not use.
	foreign *keyRow
}

// refresh learns the active keys, and from then on writes under the newest. It fails if it lacks the secret of one.
func (v *Vault) refresh(ctx context.Context) (found survey, err error) {
	rows, _ := v.pool.Query(ctx, "SELECT version, salt, sealed_root, active FROM daybook.vault_keys ORDER BY version")
	all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[keyRow])
	if err != nil {
		return found, fmt.Errorf("read the vault's keys: %w", err)
	}
	var (
		newest  *key
		lacking bool
	)
	for _, row := range all {
		switch k := v.unlock(row); {
		case k == nil && row.Active:
			lacking = true
		case k == nil:
			found.foreign = &row
		case row.Active:
			v.keys.Store(k.version, k)
			newest, found.current = k, row
		}
	}
	if newest == nil {
		return found, ErrWrongSecret
	} else if lacking {
		return found, ErrHalfRotated
	}
	v.current.Store(newest)
	return found, nil
}

// unlock returns nil unless this node has the row's secret.
func (v *Vault) unlock(row keyRow) *key {
	if known, ok := v.keys.Load(row.Version); ok {
		return known.(*key)
	}
	secrets := []string{v.secret}
	for _, spare := range v.spares {
		secrets = append(secrets, spare())
	}
	for _, secret := range secrets {
		k := &key{row.Version, secret, row.Salt}
		if _, err := k.open(rootSlot, row.SealedRoot); err == nil {
			return k
		}
	}
	return nil
}

// midUse explains a failed refresh to someone who only wanted an entry.
func midUse(err error) error {
	if refusal(err) {
		return fmt.Errorf("the vault has a new key, and this node's secret %w", err)
	}
	return err
}

func refusal(err error) bool { return errors.Is(err, ErrWrongSecret) || errors.Is(err, ErrHalfRotated) }

// open opens an entry, also one whose key is newer than this node has seen.
func (v *Vault) open(ctx context.Context, slot Slot, version int, sealed []byte) ([]byte, error) {
	k, known := v.keys.Load(version)
	if !known {
		if _, err := v.refresh(ctx); err != nil {
			return nil, midUse(err)
		}
		if k, known = v.keys.Load(version); !known {
			return nil, fmt.Errorf("open an entry of %s: its key has just been retired", slot.Owner)
		}
	}
	return k.(*key).open(slot, sealed)
}

// underCurrentKey runs a write, and once more if its key has been retired meanwhile.
func (v *Vault) underCurrentKey(ctx context.Context, write func(*key) error) error {
	if err := write(v.current.Load()); database.StateOf(err) != foreignKeyViolation {
		return err
	}
	if _, err := v.refresh(ctx); err != nil {
		return midUse(err)
	}
	return write(v.current.Load())
}
