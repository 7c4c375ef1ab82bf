package domain

import (
	"bytes"
	"encoding/hex"
	"errors"

	"github.com/google/uuid"
)

// ID is 16 bytes, written as its kind's prefix and 32 hexadecimal digits.
type ID[Kind idKind] [16]byte

type (
	// TenantID is random.
	TenantID = ID[tenantKind]
	// KeyID is a hash of an API key's secret.
	KeyID = ID[keyKind]
	// PaymentID has the same bytes as the ID of the operation that opened the payment.
	PaymentID = ID[paymentKind]
	// OperationID has the same bytes as the ID of the operation's first event.
	OperationID = ID[operationKind]
	// TransferID is the Companion of its operation's ID.
	TransferID = ID[transferKind]
	// HoldID is the Companion of the ID of the operation that placed the hold.
	HoldID = ID[holdKind]
	// PayoutID is the Companion of its operation's ID.
	PayoutID = ID[payoutKind]
	// AttemptID is random.
	AttemptID = ID[attemptKind]
	// DisputeID follows from the payment and the processor's ID for the dispute.
	DisputeID = ID[disputeKind]
	// DiscrepancyID follows from the payment and what the processor said.
	DiscrepancyID = ID[discrepancyKind]
)

type (
	idKind          interface{ prefix() string }
	tenantKind      struct{}
	keyKind         struct{}
	paymentKind     struct{}
	operationKind   struct{}
	transferKind    struct{}
	holdKind        struct{}
	payoutKind      struct{}
	attemptKind     struct{}
	disputeKind     struct{}
	discrepancyKind struct{}
)

func (tenantKind) prefix() string      { return "ten_" }
func (keyKind) prefix() string         { return "key_" }
func (paymentKind) prefix() string     { return "pay_" }
func (operationKind) prefix() string   { return "op_" }
func (transferKind) prefix() string    { return "trf_" }
func (holdKind) prefix() string        { return "hld_" }
func (payoutKind) prefix() string      { return "pot_" }
func (attemptKind) prefix() string     { return "att_" }
func (disputeKind) prefix() string     { return "dsp_" }
func (discrepancyKind) prefix() string { return "dcy_" }

// Subject names the stream that belongs to this ID.
func (id ID[Kind]) Subject() Subject {
	var kind Kind
	return Subject{prefix: kind.prefix(), Stream: id}
}

func (id ID[Kind]) String() string { return id.Subject().String() }

// AppendText implements encoding.TextAppender.
func (id ID[Kind]) AppendText(b []byte) ([]byte, error) { return id.Subject().AppendText(b) }

// MarshalText implements encoding.TextMarshaler.
func (id ID[Kind]) MarshalText() ([]byte, error) { return id.AppendText(nil) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID[Kind]) UnmarshalText(text []byte) error {
	var kind Kind
	digits, ok := bytes.CutPrefix(text, []byte(kind.prefix()))
	if !ok || decodeHex((*[16]byte)(id), digits) != nil {
		return errors.New("must be " + kind.prefix() + " and 32 hexadecimal digits")
	}
	return nil
}

// Subject is what an event is about, such as a payment. Each subject has one stream.
type Subject struct {
	prefix string
	Stream [16]byte
}

const accountPrefix = "acc_"

// IsPayment reports whether the subject is a payment.
func (s Subject) IsPayment() bool { return s.prefix == paymentKind{}.prefix() }

// IsAccount reports whether the subject is an account, whose stream is too long to fold.
func (s Subject) IsAccount() bool { return s.prefix == accountPrefix }

// IsDebit reports whether the subject is a transfer, a hold or a payout.
func (s Subject) IsDebit() bool {
	return s.prefix == transferKind{}.prefix() || s.prefix == holdKind{}.prefix() || s.prefix == payoutKind{}.prefix()
}

// Payment returns the subject as a payment's ID, which is zero if it is something else.
func (s Subject) Payment() PaymentID {
	if s.IsPayment() {
		return s.Stream
	}
	return PaymentID{}
}

// MarshalText implements encoding.TextMarshaler.
func (s Subject) MarshalText() ([]byte, error) { return s.AppendText(nil) }

func (s Subject) String() string { return s.prefix + hex.EncodeToString(s.Stream[:]) }

// AppendText implements encoding.TextAppender.
func (s Subject) AppendText(b []byte) ([]byte, error) {
	return hex.AppendEncode(append(b, s.prefix...), s.Stream[:]), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Subject) UnmarshalText(text []byte) error {
	split := bytes.IndexByte(text, '_') + 1
	s.prefix = string(text[:split])
	return decodeHex(&s.Stream, text[split:])
}

// EventID is written as a UUID, the form in which the stores show it.
type EventID [16]byte

func (id EventID) String() string { return uuid.UUID(id).String() }

// MarshalText implements encoding.TextMarshaler.
func (id EventID) MarshalText() ([]byte, error) { return uuid.UUID(id).MarshalText() }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *EventID) UnmarshalText(text []byte) error { return (*uuid.UUID)(id).UnmarshalText(text) }

func decodeHex(into *[16]byte, digits []byte) error {
	if len(digits) != hex.EncodedLen(len(into)) {
		return hex.ErrLength
	}
	_, err := hex.Decode(into[:], digits)
	return err
}
