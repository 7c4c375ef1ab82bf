package vault

import (
	"context"
	"fmt"

	"daybook/eventstore"
	"daybook/eventstore/database"
)

// KeepFirst is Keep, except that an entry that exists stays as it is. Of rivals who each drew a secret, one wins.
func (v *Vault) KeepFirst(ctx context.Context, slot Slot, content []byte) error {
	return v.underCurrentKey(ctx, func(k *key) error {
		_, err := v.pool.Exec(ctx, "INSERT INTO daybook.vault VALUES ($1, $2, $3, $4, now()) ON CONFLICT DO NOTHING",
			database.UUID(slot.Owner), slot.Name, k.version, k.seal(slot, content))
		if err != nil {
			return fmt.Errorf("write to the vault: %w", err)
		}
		return nil
	})
}

// ForgetAll deletes all of an owner's entries.
func (v *Vault) ForgetAll(ctx context.Context, owner eventstore.ID) error {
	if _, err := v.pool.Exec(ctx, "DELETE FROM daybook.vault WHERE owner = $1", database.UUID(owner)); err != nil {
		return fmt.Errorf("delete from the vault: %w", err)
	}
	return nil
}
