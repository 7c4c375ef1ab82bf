package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"fmt"
)

// rootSlot is no entry's: a row of vault_keys holds what is sealed for it.
var rootSlot = Slot{Name: "root"}

// key is a secret in one of the versions that a database has had.
type key struct {
	version int
	secret  string
	salt    []byte
}

func derive(secret, salt []byte, purpose string) []byte {
	derived, err := hkdf.Key(sha256.New, secret, salt, purpose, sha256.Size)
	if err != nil {
		panic(err) // only for lengths that are never asked for here
	}
	return derived
}

// sealer gives each owner a key of its own. One key for all would, at a token
// for every payment, outlive the number of random nonces that AES-GCM allows.
func (k *key) sealer(slot Slot) cipher.AEAD {
	block, err := aes.NewCipher(derive([]byte(k.secret), k.salt, "entries of "+slot.Owner.String()))
	if err != nil {
		panic(err) // only for a key of another length
	}
	sealer, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		panic(err) // only for another cipher
	}
	return sealer
}

func (k *key) seal(slot Slot, content []byte) []byte {
	return k.sealer(slot).Seal(nil, nil, content, slot.binding())
}

func (k *key) open(slot Slot, sealed []byte) ([]byte, error) {
	content, err := k.sealer(slot).Open(nil, nil, sealed, slot.binding())
	if err != nil {
		return nil, fmt.Errorf("open an entry of %s: %w", slot.Owner, err)
	}
	return content, nil
}
