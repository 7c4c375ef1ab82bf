package projections

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/jackc/pgx/v5"
	"golang.org/x/mod/sumdb/tlog"

	"daybook/domain"
	"daybook/domain/merkle"
	"daybook/eventstore"
	"daybook/eventstore/database"
)

// A block is a whole subtree of a tenant's events. Nothing below it is stored: a proof hashes its events again.
const (
	BlockLevel  = 8
	BlockEvents = 1 << BlockLevel
)

// tree holds each tenant's Merkle tree as it stood at the end of each block, the last of which may be part full.
// That comes to two or three bytes for each event, and does not depend on how the log was cut into batches.
var tree = projection{
	name: Tree, version: 1, apply: applyTree,
	create: `
		CREATE TABLE tree (
			tenant    uuid   NOT NULL,
			block     bigint NOT NULL,
			size      bigint NOT NULL,
			position  bigint NOT NULL, -- of the block's last event
			peaks     bytea  NOT NULL,
			completed bytea  NOT NULL, -- the subtrees that end with the block, from its own upward
			PRIMARY KEY (tenant, block)
		) WITH (fillfactor = 80)`,
}

type blockKey struct {
	tenant domain.TenantID
	number int64
}

type blockRow struct {
	size             int64
	position         eventstore.Position
	peaks, completed []byte
}

// growth is a tenant's tree within a batch.
type growth struct {
	merkle.Edge
	position eventstore.Position
}

func applyTree(ctx context.Context, tx pgx.Tx, batch []logged) error {
	trees, err := loadEdges(ctx, tx, batch)
	if err != nil {
		return err
	}
	rows := make(map[blockKey]blockRow)
	for i := range batch {
		event, g := &batch[i], trees[batch[i].Tenant]
		g.Add(tlog.RecordHash(event.stored))
		if g.position = event.position; g.Size%BlockEvents == 0 {
			g.record(rows, event.Tenant)
		}
	}
	for tenant, g := range trees {
		g.record(rows, tenant)
	}
	return execSet(ctx, tx, `
		INSERT INTO tree SELECT * FROM unnest($1::uuid[], $2::bigint[], $3::bigint[], $4::bigint[], $5::bytea[], $6::bytea[])
		ON CONFLICT (tenant, block) DO UPDATE SET (size, position, peaks, completed) = (excluded.size, excluded.position, excluded.peaks, excluded.completed)`,
		rows, func(key blockKey, row blockRow) []any {
			return []any{database.UUID(key.tenant), key.number, row.size, int64(row.position), row.peaks, row.completed}
		})
}

func (g *growth) record(rows map[blockKey]blockRow, tenant domain.TenantID) {
	upper := g.Completed[min(BlockLevel, len(g.Completed)):]
	rows[blockKey{tenant, (g.Size - 1) / BlockEvents}] = blockRow{g.Size, g.position, joinHashes(g.Peaks), joinHashes(upper)}
}

// loadEdges returns the tree of each tenant in the batch.
func loadEdges(ctx context.Context, tx pgx.Tx, batch []logged) (map[domain.TenantID]*growth, error) {
	trees := make(map[domain.TenantID]*growth)
	for _, tenant := range tenantsOf(batch) {
		trees[tenant.Bytes] = new(growth)
	}
	rows := latestRows(ctx, tx, batch, Tree, "block", "tenant, size, peaks")
	var (
		tenant [16]byte
		size   int64
		peaks  []byte
	)
	_, err := pgx.ForEachRow(rows, []any{&tenant, &size, &peaks}, func() (err error) {
		trees[tenant].Edge, err = EdgeOf(size, peaks)
		return err
	})
	return trees, err
}

// EdgeOf reads a row of the tree.
func EdgeOf(size int64, peaks []byte) (merkle.Edge, error) {
	if size < 0 || len(peaks) != bits.OnesCount64(uint64(size))*tlog.HashSize {
		return merkle.Edge{}, fmt.Errorf("the tree of %d events is damaged; run `daybook rebuild %s`", size, Tree)
	}
	edge := merkle.Edge{Size: size}
	for hash := range slices.Chunk(peaks, tlog.HashSize) {
		edge.Peaks = append(edge.Peaks, tlog.Hash(hash))
	}
	return edge, nil
}

func joinHashes(hashes []tlog.Hash) []byte {
	joined := make([]byte, 0, len(hashes)*tlog.HashSize)
	for _, hash := range hashes {
		joined = append(joined, hash[:]...)
	}
	return joined
}
