// Package vault keeps what must stay out of the log, sealed. It binds a database
// to one secret, and derives from that secret a separate key for each purpose.
package vault

import (
	"context"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"embed"
	"errors"
	"fmt"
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
	ErrShortSecret = fmt.Errorf("DAYBOOK_SECRET must be set to %d characters or more, such as the output of `openssl rand -hex 32`", MinSecretCharacters)
	ErrWrongSecret = errors.New("DAYBOOK_SECRET is not the secret that this database was set up with")
)

// Vault holds a secret that its database has accepted.
type Vault struct {
	pool         *pgxpool.Pool
	version      int
	secret, salt []byte
	writes       *batch.Queue[write, struct{}]
	discards     *batch.Queue[discard, struct{}]
}

// Open binds a new database to the secret, and refuses any other secret afterwards.
func Open(ctx context.Context, pool *pgxpool.Pool, secret string) (*Vault, error) {
	if utf8.RuneCountInString(secret) < MinSecretCharacters {
		return nil, ErrShortSecret
	}
	if err := database.Migrate(ctx, pool, "vault", migrations); err != nil {
		return nil, err
	}
	v := &Vault{pool: pool, secret: []byte(secret), salt: []byte(rand.Text())}
	if _, err := pool.Exec(ctx, "INSERT INTO daybook.vault_keys VALUES (1, $1, $2) ON CONFLICT DO NOTHING", v.salt, v.proof()); err != nil {
		return nil, fmt.Errorf("record the secret: %w", err)
	}
	var proof []byte
	if err := pool.QueryRow(ctx, "SELECT version, salt, proof FROM daybook.vault_keys ORDER BY version DESC LIMIT 1").Scan(&v.version, &v.salt, &proof); err != nil {
		return nil, fmt.Errorf("check the secret: %w", err)
	}
	if subtle.ConstantTimeCompare(proof, v.proof()) != 1 {
		return nil, ErrWrongSecret
	}
	v.writes, v.discards = batch.Start(v.writeAll), batch.Start(v.discardAll)
	return v, nil
}

// Close stops the vault. The pool stays the caller's.
func (v *Vault) Close() {
	v.writes.Stop()
	v.discards.Stop()
}

// Key returns 32 bytes that are the same on every node, and tell nothing of another purpose's key.
func (v *Vault) Key(purpose string) []byte {
	key, err := hkdf.Key(sha256.New, v.secret, v.salt, purpose, sha256.Size)
	if err != nil {
		panic(err) // only for lengths that are never asked for here
	}
	return key
}

func (v *Vault) proof() []byte { return v.Key("proof of secret") }
