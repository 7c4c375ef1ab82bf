package domain

import (
	"regexp"
)

// Processor names a tenant's connection to whoever moves the money.
type Processor string

// ExternalProcessor is the processor of kind external that every tenant has.
const ExternalProcessor Processor = "external"

var processorNamePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// Validate allows only what is plain in a URL and in an account's name.
func (p Processor) Validate() error {
	if !processorNamePattern.MatchString(string(p)) {
		return Invalid("the processor's name", "must be 1 to 64 letters, digits, ., - or _, starting with a letter or digit")
	}
	return validateName("the processor's name", string(p))
}

// Account holds what the processor owes the tenant.
func (p Processor) Account() Account { return "processor:" + Account(p) }

// Fees holds what the processor has charged.
func (p Processor) Fees() Account { return "fees:" + Account(p) }

// Subject is the stream of the processor's settings.
func (p Processor) Subject(tenant TenantID) Subject {
	return Subject{prefix: "prc_", Stream: nameID("processor", tenant, string(p))}
}

// Webhook is the stream of one of the processor's webhooks. The first event shares its ID, and so is stored once.
func (p Processor) Webhook(tenant TenantID, id string) Subject {
	return Subject{prefix: "pwh_", Stream: IdempotencyKey(id).Operation(tenant, "processor.webhook:"+Scope(p))}
}

// OutsideRefund is the ID of a refund that was made at the processor.
func (p Processor) OutsideRefund(tenant TenantID, id string) OperationID {
	return IdempotencyKey(id).Operation(tenant, "processor.refund:"+Scope(p))
}

// ProcessorKind picks the adapter.
type ProcessorKind string

// The kinds of processor. An external one records money that moved elsewhere, and is never called.
const (
	KindExternal ProcessorKind = "external"
	KindHTTP     ProcessorKind = "http"
	KindStripe   ProcessorKind = "stripe"
)

// ProcessorSetup is a processor's settings. The zero value is a processor that does not exist.
type ProcessorSetup struct {
	Name Processor     `json:"name"`
	Kind ProcessorKind `json:"kind"`
	URL  string        `json:"url,omitzero"`
	// Credentials names an entry in the vault.
	Credentials string `json:"credentials,omitzero"`
	// Disabled stops new payments. Those that exist go on.
	Disabled bool `json:"disabled,omitzero"`
}

// Remote reports whether the processor exists and has to be called.
func (s ProcessorSetup) Remote() bool { return s.Kind != "" && s.Kind != KindExternal }

// SetupFact is a fact about a processor's settings. It has all of them, as it left them.
type SetupFact interface {
	Fact
	Setup() ProcessorSetup
}

// Setup implements SetupFact.
func (s ProcessorSetup) Setup() ProcessorSetup { return s }

type (
	// ProcessorAdded connects a processor.
	ProcessorAdded struct{ ProcessorSetup }
	// ProcessorUpdated changes its address or credentials, or enables it again.
	ProcessorUpdated struct{ ProcessorSetup }
	// ProcessorDisabled stops new payments through it.
	ProcessorDisabled struct{ ProcessorSetup }
)

// Type implements Fact.
func (*ProcessorAdded) Type() EventType { return "processor.added" }

// Type implements Fact.
func (*ProcessorUpdated) Type() EventType { return "processor.updated" }

// Type implements Fact.
func (*ProcessorDisabled) Type() EventType { return "processor.disabled" }

// Task is something that a processor has to be asked about: an operation, or else a webhook.
type Task struct {
	Tenant    TenantID
	Processor Processor
	Subject   Subject
	Operation OperationID
}

// Topic tells the task from every other.
func (t Task) Topic() [16]byte {
	if t.Webhook() {
		return t.Subject.Stream
	}
	return t.Operation
}

// Webhook reports whether the subject is a webhook's.
func (t Task) Webhook() bool { return t.Operation == OperationID{} }
