package merkle

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"daybook/domain"
)

const originPrefix = "daybook/"

// Origin names a tenant's log under one signing key, and is that key's name. Checkpoints of one origin never contradict each other.
func Origin(tenant domain.TenantID, era string) string {
	return originPrefix + tenant.String() + "/" + era
}

// Checkpoint is a signed statement of a tree, in the C2SP form.
type Checkpoint struct {
	tlog.Tree
	Tenant domain.TenantID
	// Note is the signed text, and VerifierKey the public key that opens it.
	Note, VerifierKey string
}

// Sign returns the note that states the tree. The same key and tree always give the same text.
func Sign(tree tlog.Tree, signerKey string) (string, error) {
	signer, err := note.NewSigner(signerKey)
	if err != nil {
		return "", err
	}
	signed, err := note.Sign(&note.Note{Text: fmt.Sprintf("%s\n%d\n%s\n", signer.Name(), tree.N, tree.Hash)}, signer)
	return string(signed), err
}

// Open returns what a note states, provided that the key has signed it.
func Open(signed, verifierKey string) (Checkpoint, error) {
	verifier, err := note.NewVerifier(verifierKey)
	if err != nil {
		return Checkpoint{}, errors.New("the verifier key is not the line that /v1/audit/key gives")
	}
	opened, err := note.Open([]byte(signed), note.VerifierList(verifier))
	if err != nil {
		return Checkpoint{}, fmt.Errorf("it is not signed by the key %s: %w", verifier.Name(), err)
	}
	c := Checkpoint{Note: signed, VerifierKey: verifierKey}
	if !c.parse(opened.Text, verifier.Name()) {
		return Checkpoint{}, fmt.Errorf("it is not a checkpoint of %s", verifier.Name())
	}
	return c, nil
}

func (c *Checkpoint) parse(text, origin string) (ok bool) {
	lines := strings.Split(text, "\n")
	if len(lines) < 4 || lines[0] != origin {
		return false
	}
	tenant, _, _ := strings.Cut(strings.TrimPrefix(origin, originPrefix), "/")
	size, sizeErr := strconv.ParseInt(lines[1], 10, 64)
	root, rootErr := tlog.ParseHash(lines[2])
	c.Tree = tlog.Tree{N: size, Hash: root}
	return errors.Join(sizeErr, rootErr, c.Tenant.UnmarshalText([]byte(tenant))) == nil && size > 0
}
