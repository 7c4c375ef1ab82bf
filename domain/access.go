package domain

import (
	"cmp"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

// TenantName is how operators and NATS subjects refer to a tenant.
type TenantName string

var tenantNamePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

// Validate allows only what is a single, literal token in a NATS subject.
func (n TenantName) Validate() error {
	if !tenantNamePattern.MatchString(string(n)) {
		return Invalid("the tenant's name", "must be 1 to 64 letters, digits, - or _, starting with a letter or digit")
	}
	return nil
}

// Subject is the stream in which the name is taken, by one tenant only.
func (n TenantName) Subject() Subject {
	return Subject{prefix: "name_", Stream: deriveID("tenant name", string(n))}
}

// TenantCreated opens a tenant's history. Its event's ID is the tenant's ID.
type TenantCreated struct {
	Name TenantName `json:"name"`
}

// Type implements Fact.
func (*TenantCreated) Type() EventType { return "tenant.created" }

// Role is what an API key may do.
type Role string

// Each role may do all that the ones before it may.
const (
	RoleRead  Role = "read"
	RoleWrite Role = "write"
	RoleAdmin Role = "admin"
)

var roles = []Role{RoleRead, RoleWrite, RoleAdmin}

// Allows reports whether the role may do what needs another.
func (r Role) Allows(needed Role) bool { return slices.Index(roles, r) >= slices.Index(roles, needed) }

// KeySecret is an API key as its holder knows it. It is never stored.
type KeySecret string

const (
	keySecretPrefix = "dbk_"
	keySecretBytes  = 24
)

// KeySecretOf spells random bytes as an API key.
func KeySecretOf(random [keySecretBytes]byte) KeySecret {
	return KeySecret(keySecretPrefix + hex.EncodeToString(random[:]))
}

// WellFormed reports whether the secret could be an API key.
func (s KeySecret) WellFormed() bool {
	return strings.HasPrefix(string(s), keySecretPrefix) && len(s) == len(keySecretPrefix)+hex.EncodedLen(keySecretBytes)
}

// ID is a hash of the secret. The secret is random, so the hash can be public and need not be slow.
func (s KeySecret) ID() KeyID { return deriveID("api key", string(s)) }

// KeyCreated issues an API key.
type KeyCreated struct {
	Name Actor `json:"name"`
	Role Role  `json:"role"`
}

// Type implements Fact.
func (*KeyCreated) Type() EventType { return "key.created" }

// Validate checks a key that is about to be issued.
func (k *KeyCreated) Validate() error {
	const field = "the key's name"
	switch {
	case !slices.Contains(roles, k.Role):
		return Invalid("the key's role", "must be read, write or admin")
	case k.Name == SystemActor:
		return Invalid(field, "must not be %q, which stands for Daybook itself", SystemActor)
	case strings.ContainsFunc(string(k.Name), unicode.IsControl):
		return Invalid(field, "must not hold control characters")
	}
	return cmp.Or(required(field, string(k.Name)), validateName(field, string(k.Name)))
}

// KeyRevoked ends an API key for good.
type KeyRevoked struct{}

// Type implements Fact.
func (*KeyRevoked) Type() EventType { return "key.revoked" }

// Key is the state of an API key.
type Key struct {
	ID        KeyID
	Tenant    TenantID
	Name      Actor
	Role      Role
	CreatedAt time.Time
	RevokedAt time.Time
}

// Active reports whether the key was issued and is not revoked.
func (k Key) Active() bool { return !k.CreatedAt.IsZero() && k.RevokedAt.IsZero() }

// Evolve applies one of the key's events.
func (k Key) Evolve(event Event) Key {
	switch fact := event.Fact.(type) {
	case *KeyCreated:
		k = Key{ID: event.Subject.Stream, Tenant: event.Tenant, Name: fact.Name, Role: fact.Role, CreatedAt: event.Time}
	case *KeyRevoked:
		k.RevokedAt = event.Time
	}
	return k
}
