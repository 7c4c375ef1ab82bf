package notary

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"daybook/domain"
	"daybook/domain/merkle"
	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/eventstore/vault"
)

// record is the largest tree that the key of an era has signed. Only this record leads to the key, so no key outlives its memory.
type record struct {
	tlog.Tree
	era string
}

type keyPair struct {
	Signer   string `json:"signer"`
	Verifier string `json:"verifier"`
}

func keySlot(tenant domain.TenantID, era string) vault.Slot {
	return vault.Slot{Owner: eventstore.ID(tenant), Name: "checkpoint key " + era}
}

// VerifierKey returns the public key of the tenant's checkpoints.
func (n *Notary) VerifierKey(ctx context.Context, tenant domain.TenantID) (string, error) {
	last, err := n.recall(ctx, tenant)
	if err != nil {
		return "", err
	}
	keys, err := n.keys(ctx, tenant, last.era)
	return keys.Verifier, err
}

// Rekey gives the tenant a key with another origin, destroys the old one and forgets what that signed.
// It calls record with the new verifier key before that key can sign, and keeps the old one if record fails.
func (n *Notary) Rekey(ctx context.Context, tenant domain.TenantID, record func(verifierKey string) error) (string, error) {
	old, err := n.recall(ctx, tenant)
	if err != nil {
		return "", err
	}
	era, keys, err := n.draw(ctx, tenant)
	if err != nil {
		return "", err
	}
	if err := record(keys.Verifier); err != nil {
		return "", errors.Join(err, n.vault.Forget(ctx, keySlot(tenant, era)))
	}
	_, err = n.pool.Exec(ctx, "UPDATE daybook.signed_trees SET (era, size, root) = ($2, DEFAULT, DEFAULT) WHERE tenant = $1",
		database.OneMessage, database.UUID(tenant), era)
	if err != nil {
		return "", err
	}
	return keys.Verifier, n.vault.Forget(ctx, keySlot(tenant, old.era))
}

// recall gives a tenant its key on first use.
func (n *Notary) recall(ctx context.Context, tenant domain.TenantID) (record, error) {
	last, err := n.read(ctx, tenant)
	if errors.Is(err, pgx.ErrNoRows) {
		if err = n.begin(ctx, tenant); err == nil {
			last, err = n.read(ctx, tenant)
		}
	}
	if err != nil {
		return record{}, unavailable(err)
	}
	return last, nil
}

func (n *Notary) read(ctx context.Context, tenant domain.TenantID) (last record, err error) {
	var root []byte
	err = n.pool.QueryRow(ctx, "SELECT era, size, root FROM daybook.signed_trees WHERE tenant = $1", database.UUID(tenant)).Scan(&last.era, &last.N, &root)
	copy(last.Hash[:], root)
	return last, err
}

// begin draws a key. Of nodes that do so together, one's is kept.
func (n *Notary) begin(ctx context.Context, tenant domain.TenantID) error {
	era, _, err := n.draw(ctx, tenant)
	if err != nil {
		return err
	}
	result, err := n.pool.Exec(ctx, "INSERT INTO daybook.signed_trees VALUES ($1, $2) ON CONFLICT DO NOTHING", database.OneMessage, database.UUID(tenant), era)
	if err != nil || result.RowsAffected() == 1 {
		return err
	}
	return n.vault.Forget(ctx, keySlot(tenant, era))
}

// draw puts the key of a new era in the vault.
func (n *Notary) draw(ctx context.Context, tenant domain.TenantID) (era string, keys keyPair, err error) {
	era = strings.ToLower(rand.Text()[:10])
	if keys.Signer, keys.Verifier, err = note.GenerateKey(rand.Reader, merkle.Origin(tenant, era)); err != nil {
		return "", keyPair{}, err
	}
	content, err := json.Marshal(keys)
	if err != nil {
		return "", keyPair{}, err
	}
	return era, keys, n.vault.Keep(ctx, keySlot(tenant, era), content)
}

func (n *Notary) keys(ctx context.Context, tenant domain.TenantID, era string) (keys keyPair, err error) {
	content, err := n.vault.Get(ctx, keySlot(tenant, era))
	if err != nil {
		return keys, unavailable(err)
	}
	err = json.Unmarshal(content, &keys)
	return keys, err
}
