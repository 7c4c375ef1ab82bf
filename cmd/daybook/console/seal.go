package console

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"

	"github.com/go-json-experiment/json"
)

// sealer lets a browser carry what only the ledger's nodes can read or make, so that they keep nothing for it.
type sealer struct{ cipher.AEAD }

func newSealer(key []byte) sealer {
	block, err := aes.NewCipher(key)
	if err != nil {
		panic(err) // only for a key of another length
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		panic(err) // only for another cipher
	}
	return sealer{aead}
}

// seal returns text that opens only for the same purpose.
func seal[T any](s sealer, purpose string, content *T) (string, error) {
	plain, err := json.Marshal(content)
	return base64.RawURLEncoding.EncodeToString(s.Seal(nil, nil, plain, []byte(purpose))), err
}

func unseal[T any](s sealer, purpose, text string) (content T, ok bool) {
	sealed, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return content, false
	}
	plain, err := s.Open(nil, nil, sealed, []byte(purpose))
	ok = err == nil && json.Unmarshal(plain, &content) == nil
	return content, ok
}
