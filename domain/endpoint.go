package domain

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Limits on a tenant's webhook endpoints.
const (
	// MaxEndpoints does not count those that are deleted.
	MaxEndpoints = 16
	// MaxEndpointChanges keeps their stream short enough to load. Past it, they can only be deleted.
	MaxEndpointChanges = 50_000
	MaxURLBytes        = 2048
)

// EndpointID has the same bytes as the ID of the operation that created the endpoint.
type EndpointID = ID[endpointKind]

type endpointKind struct{}

func (endpointKind) prefix() string { return "whe_" }

// EndpointsOf is the stream of all a tenant's endpoints. Because they share one, their number can be bounded.
func EndpointsOf(tenant TenantID) Subject {
	return Subject{prefix: "whs_", Stream: nameID("webhook endpoints", tenant, "")}
}

// EndpointStatus says whether an endpoint is called.
type EndpointStatus string

// The statuses of an endpoint. A disabled one gets no new deliveries, and those that it has wait.
const (
	Enabled  EndpointStatus = "enabled"
	Disabled EndpointStatus = "disabled"
	Deleted  EndpointStatus = "deleted"
)

// EndpointStatuses lists every EndpointStatus.
var EndpointStatuses = []EndpointStatus{Enabled, Disabled, Deleted}

// Endpoint is where a tenant wants its events sent, as each event about it states it.
type Endpoint struct {
	ID EndpointID `json:"id"`
	// Origin is the URL's scheme and host. Any other part may be a secret, and so is only in the vault.
	Origin string `json:"origin"`
	// Types is empty for every type.
	Types  []EventType    `json:"types,omitempty"`
	Status EndpointStatus `json:"status"`
	// OverlapEndsAt is when the secret before the latest rotation stops signing.
	OverlapEndsAt time.Time       `json:"overlap_ends_at,omitzero"`
	Vault         EndpointEntries `json:"vault"`
	// Revision counts the endpoint's changes.
	Revision  Revision  `json:"revision"`
	CreatedAt time.Time `json:"created_at"`
}

// VaultEntry names what one request put in the vault.
type VaultEntry = Fingerprint

// EndpointEntries say which requests gave the endpoint its URL and its secrets.
type EndpointEntries struct {
	URL            VaultEntry `json:"url"`
	Secret         VaultEntry `json:"secret"`
	PreviousSecret VaultEntry `json:"previous_secret,omitzero"`
}

// URLName is the name in the vault of the URL that this request gave.
func (f Fingerprint) URLName() string { return "webhook url " + hex.EncodeToString(f[:]) }

// SecretName is the name in the vault of the secret that this request made.
func (f Fingerprint) SecretName() string { return "webhook secret " + hex.EncodeToString(f[:]) }

// Wants reports whether an event of this type gets a delivery. One that is about deliveries never does.
func (e Endpoint) Wants(eventType EventType) bool {
	return e.Status == Enabled && eventType != ReplayRequestedType && (len(e.Types) == 0 || slices.Contains(e.Types, eventType))
}

// Secrets returns those that sign at a given time.
func (e Endpoint) Secrets(now time.Time) []VaultEntry {
	if now.Before(e.OverlapEndsAt) {
		return []VaultEntry{e.Vault.Secret, e.Vault.PreviousSecret}
	}
	return []VaultEntry{e.Vault.Secret}
}

// SigningSecret is an endpoint's secret, as Standard Webhooks spells it.
type SigningSecret string

// SigningSecretOf spells random bytes as a secret.
func SigningSecretOf(random [32]byte) SigningSecret {
	return SigningSecret("whsec_" + base64.StdEncoding.EncodeToString(random[:]))
}

// EndpointURL never enters the log, an answer or an error.
type EndpointURL string

// validate leaves the address to the moment of dialling, since a name can come to mean another.
func (u EndpointURL) validate() error {
	parsed, err := url.Parse(string(u))
	switch {
	case len(u) > MaxURLBytes || strings.ContainsFunc(string(u), func(r rune) bool { return r <= ' ' || r > '~' }):
		return Invalid("url", "must be at most %d printable ASCII characters, without spaces", MaxURLBytes)
	case err != nil || (parsed.Scheme != "https" && parsed.Scheme != "http") || parsed.Hostname() == "" || parsed.Fragment != "":
		return Invalid("url", "must be an https or http URL with a host, and without a fragment")
	}
	if port, err := strconv.ParseUint(parsed.Port(), 10, 16); parsed.Port() != "" && (err != nil || port == 0) {
		return Invalid("url", "must have a port from 1 to 65535, or none")
	}
	return validateName("url", parsed.Host)
}

func (u EndpointURL) origin() string {
	parsed, _ := url.Parse(string(u)) // it is valid
	return parsed.Scheme + "://" + parsed.Host
}

type (
	// EndpointCreated starts an endpoint, which gets the events after this one.
	EndpointCreated struct{ Step }
	// EndpointChanged sets its URL or types, or disables or enables it.
	EndpointChanged struct{ Step }
	// EndpointRotated gives it a new secret.
	EndpointRotated struct{ Step }
	// EndpointDeleted ends it for good.
	EndpointDeleted struct{ Step }
)

// Type implements Fact.
func (*EndpointCreated) Type() EventType { return "webhook_endpoint.created" }

// Type implements Fact.
func (*EndpointChanged) Type() EventType { return "webhook_endpoint.changed" }

// Type implements Fact.
func (*EndpointRotated) Type() EventType { return "webhook_endpoint.rotated" }

// Type implements Fact.
func (*EndpointDeleted) Type() EventType { return "webhook_endpoint.deleted" }
