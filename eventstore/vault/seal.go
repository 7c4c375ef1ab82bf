package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"fmt"
)

// sealer gives each owner a key of its own. One key for all would, at a token
// for every payment, outlive the number of random nonces that AES-GCM allows.
func (v *Vault) sealer(slot Slot) cipher.AEAD {
	block, err := aes.NewCipher(v.Key("entries of " + slot.Owner.String()))
	if err != nil {
		panic(err) // only for a key of another length
	}
	sealer, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		panic(err) // only for another cipher
	}
	return sealer
}

func (v *Vault) seal(slot Slot, content []byte) []byte {
	return v.sealer(slot).Seal(nil, nil, content, slot.binding())
}

func (v *Vault) open(slot Slot, sealed []byte) ([]byte, error) {
	content, err := v.sealer(slot).Open(nil, nil, sealed, slot.binding())
	if err != nil {
		return nil, fmt.Errorf("open an entry of %s: %w", slot.Owner, err)
	}
	return content, nil
}
