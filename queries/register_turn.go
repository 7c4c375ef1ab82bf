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
func (r *Reader) InTurn(ctx context.Context, tenant domain.TenantID, processor domain.Processor, work func() error) error {
	name, begun := sha256.Sum256(append(tenant[:], processor...)), false
	err := database.Alone(ctx, r.pool, database.Lock(binary.BigEndian.Uint64(name[:])>>1), turnPatience, func() error {
		begun = true
		return work()
	})
	if errors.Is(err, database.ErrTaken) {
		return domain.ErrImporting
	} else if err != nil && !begun {
		return unavailable(err)
	}
	return err
}
