// Package vault keeps what must stay out of the log, sealed. It binds a database
// to one secret, which can be replaced while nodes are running.
package vault

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/eventstore/batch"
	"daybook/eventstore/database"
)

//go:embed migrations
var migrations embed.FS

// MinSecretCharacters is the length below which a secret is refused.
const MinSecretCharacters = 32

// The reasons for which a secret is refused.
var (
	ErrShortSecret = fmt.Errorf("must be set to %d characters or more, such as the output of `openssl rand -hex 32`", MinSecretCharacters)
	ErrWrongSecret = errors.New("is not the secret that seals this database")
	ErrHalfRotated = errors.New("is only one of the two secrets that seal this database until 'daybook secret rotate' has finished")
)

// CheckSecret fails with ErrShortSecret. Like the other reasons, that reads on from the secret's name.
func CheckSecret(secret string) error {
	if utf8.RuneCountInString(secret) < MinSecretCharacters {
		return ErrShortSecret
	}
	return nil
}

// Spare returns a secret that may be replacing the first, or "". It is asked whenever the database shows an unknown key.
type Spare func() string

// Vault holds the secrets that its database has accepted.
type Vault struct {
	pool   *pgxpool.Pool
	secret string
	spares []Spare
	root   []byte
	// keys only grows, since a version that has been active never means another key.
	keys     sync.Map // version → *key
	current  atomic.Pointer[key]
	writes   *batch.Queue[write, struct{}]
	discards *batch.Queue[discard, struct{}]
}

// Open binds a new database to the secret. Afterwards it takes only secrets that open every key in use.
func Open(ctx context.Context, pool *pgxpool.Pool, secret string, spares ...Spare) (*Vault, error) {
	if err := CheckSecret(secret); err != nil {
		return nil, err
	}
	if err := database.Migrate(ctx, pool, "vault", migrations); err != nil {
		return nil, err
	}
	first := newKey(1, secret)
	_, err := pool.Exec(ctx, "INSERT INTO daybook.vault_keys SELECT 1, $1, $2, true WHERE NOT EXISTS (SELECT FROM daybook.vault_keys) ON CONFLICT DO NOTHING",
		first.salt, first.seal(rootSlot, []byte(rand.Text()+rand.Text())))
	if err != nil {
		return nil, fmt.Errorf("record the secret: %w", err)
	}
	v := &Vault{pool: pool, secret: secret, spares: spares}
	found, err := v.refresh(ctx)
	if err != nil {
		return nil, err
	}
	if v.root, err = v.current.Load().open(rootSlot, found.current.SealedRoot); err != nil {
		return nil, err
	}
	v.writes, v.discards = batch.Start(v.writeAll), batch.Start(v.discardAll)
	return v, nil
}

// Close stops the vault. The pool stays the caller's.
func (v *Vault) Close() {
	v.writes.Stop()
	v.discards.Stop()
}

// Key returns 32 bytes that are the same on every node and under every secret, and tell nothing of another purpose's key.
func (v *Vault) Key(purpose string) []byte { return derive(v.root, nil, purpose) }
