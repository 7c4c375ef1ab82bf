package queries

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"time"

	"daybook/domain"
	"daybook/eventstore/database"
)

// turnPatience is how long an import waits for the one before it.
const turnPatience = 15 * time.Second

// InTurn runs work while no node runs other work for the tenant's processor, or fails with domain.ErrImporting.
// Work that loses its turn is stopped, and the next waits for as long as its aftermath can last.
func (r *Reader) InTurn(ctx context.Context, tenant domain.TenantID, processor domain.Processor, aftermath time.Duration, work func(context.Context) error) error {
	name, begun := sha256.Sum256(append(tenant[:], processor...)), false
	turn := database.Turn{Lock: database.Lock(binary.BigEndian.Uint64(name[:]) >> 1), Patience: turnPatience, Aftermath: aftermath}
	err := turn.Take(ctx, r.pool, func(ctx context.Context) error {
		begun = true
		return work(ctx)
	})
	if errors.Is(err, database.ErrTaken) {
		return domain.ErrImporting
	} else if err != nil && !begun || errors.Is(err, database.ErrTurnLost) {
		return unavailable(err)
	}
	return err
}
