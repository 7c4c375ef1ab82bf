// Package notary signs checkpoints of tenants' trees. It records a tree before it signs it, and records
// only one that provably extends the last, so no key signs two checkpoints that contradict each other.
package notary

import (
	"context"
	"embed"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/mod/sumdb/tlog"

	"daybook/commands"
	"daybook/domain"
	"daybook/domain/merkle"
	"daybook/eventstore/database"
)

//go:embed migrations
var migrations embed.FS

// maxTries bounds the rounds lost to other signers, each of which has moved the record on.
const maxTries = 20

// ErrHistoryChanged means that the log no longer holds what the tenant's key has signed.
var ErrHistoryChanged = errors.New("the tenant's history is not the one that was signed before")

// Trees is the read model of tenants' trees.
type Trees interface {
	Tenants(ctx context.Context) ([]domain.TenantID, error)
	// Tree reflects every command acknowledged before the call.
	Tree(ctx context.Context, tenant domain.TenantID) (tlog.Tree, error)
	ProveConsistency(ctx context.Context, tenant domain.TenantID, from, to int64) (tlog.TreeProof, error)
}

// Notary signs. Any number of them may share a database.
type Notary struct {
	pool  *pgxpool.Pool
	vault commands.Vault
	trees Trees
}

// Open returns a notary whose memory is in pool. One that only handles keys needs no trees.
func Open(ctx context.Context, pool *pgxpool.Pool, vault commands.Vault, trees Trees) (*Notary, error) {
	return &Notary{pool, vault, trees}, database.Migrate(ctx, pool, "notary", migrations)
}

func unavailable(cause error) error { return fmt.Errorf("%w: %w", commands.ErrUnavailable, cause) }

// Checkpoint signs a tree that holds every command acknowledged before the call.
func (n *Notary) Checkpoint(ctx context.Context, tenant domain.TenantID) (merkle.Checkpoint, error) {
	signed, err := n.advance(ctx, tenant)
	if err != nil {
		return merkle.Checkpoint{}, err
	}
	keys, err := n.keys(ctx, tenant, signed.era)
	if err != nil {
		return merkle.Checkpoint{}, err
	}
	note, err := merkle.Sign(signed.Tree, keys.Signer)
	return merkle.Checkpoint{Tree: signed.Tree, Tenant: tenant, Note: note, VerifierKey: keys.Verifier}, err
}

// advance returns a fresh tree that is on record. It reads the record before the tree, so a smaller tree is no race.
func (n *Notary) advance(ctx context.Context, tenant domain.TenantID) (record, error) {
	var fresh tlog.Tree
	for try := range maxTries {
		last, err := n.recall(ctx, tenant)
		if err != nil || (try > 0 && last.N >= fresh.N) {
			return last, err // another signer has recorded all that this one set out to
		}
		if fresh, err = n.trees.Tree(ctx, tenant); err != nil || fresh == last.Tree {
			return last, err
		}
		if err := n.checkExtends(ctx, tenant, last.Tree, fresh); err != nil {
			return record{}, err
		}
		if moved, err := n.move(ctx, tenant, last, fresh); moved || err != nil {
			return record{fresh, last.era}, err
		}
	}
	return record{}, unavailable(errors.New("too many checkpoints are being signed at once"))
}

func (n *Notary) checkExtends(ctx context.Context, tenant domain.TenantID, last, next tlog.Tree) error {
	if last.N == 0 {
		return nil
	}
	if next.N > last.N {
		proof, err := n.trees.ProveConsistency(ctx, tenant, last.N, next.N)
		if err != nil || tlog.CheckTree(proof, next.N, next.Hash, last.N, last.Hash) == nil {
			return err
		}
	}
	return fmt.Errorf("%w: %s had %d events with the root %s", ErrHistoryChanged, tenant, last.N, last.Hash)
}

// move replaces the record, unless another signer has.
func (n *Notary) move(ctx context.Context, tenant domain.TenantID, from record, to tlog.Tree) (bool, error) {
	result, err := n.pool.Exec(ctx, "UPDATE daybook.signed_trees SET size = $4, root = $5 WHERE tenant = $1 AND era = $2 AND size = $3",
		database.OneMessage, database.UUID(tenant), from.era, from.N, to.N, to.Hash[:])
	if err != nil {
		return false, unavailable(err)
	}
	return result.RowsAffected() == 1, nil
}
