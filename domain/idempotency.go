package domain

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"strconv"
	"strings"
	"time"
)

// The hashes in this file decide whether a request is new. Stored events depend on
// them for ever, so neither they nor the names fed into them may change.

// IdempotencyKey is a client's name for one intent. It is never stored.
type IdempotencyKey string

// ErrMalformedKey says what an idempotency key must look like.
var ErrMalformedKey = errors.New("must be 1 to 255 printable ASCII characters")

// Validate returns ErrMalformedKey or nil.
func (k IdempotencyKey) Validate() error {
	if k == "" || len(k) > MaxNameBytes || strings.ContainsFunc(string(k), func(r rune) bool { return r < ' ' || r > '~' }) {
		return ErrMalformedKey
	}
	return nil
}

// Scope is the kind of request within which a key is unique. Each route has its own.
type Scope string

// The scopes of clients' keys.
const (
	ScopePayment       Scope = "payment"
	ScopeCapture       Scope = "payment.capture"
	ScopeVoid          Scope = "payment.void"
	ScopeRefund        Scope = "payment.refund"
	ScopeDispute       Scope = "payment.dispute"
	ScopeReversal      Scope = "operation.reversal"
	ScopeResolution    Scope = "operation.resolution"
	ScopeObservation   Scope = "operation.observation"
	ScopeAccount       Scope = "account"
	ScopeAccountChange Scope = "account.change"
	ScopeTransfer      Scope = "transfer"
	ScopeHold          Scope = "hold"
	ScopeHoldCapture   Scope = "hold.capture"
	ScopeHoldVoid      Scope = "hold.void"
	ScopePayout        Scope = "payout"
	ScopeAdjustment    Scope = "adjustment"
	ScopeDiscrepancy   Scope = "discrepancy.resolution"

	ScopeEndpoint         Scope = "webhook_endpoint"
	ScopeEndpointChange   Scope = "webhook_endpoint.change"
	ScopeEndpointRotation Scope = "webhook_endpoint.rotation"
	ScopeEndpointDeletion Scope = "webhook_endpoint.deletion"
	ScopeEndpointReplay   Scope = "webhook_endpoint.replay"
	ScopeDeliveryReplay   Scope = "webhook_delivery.replay"
)

var clientScopes = []Scope{
	ScopePayment, ScopeCapture, ScopeVoid, ScopeRefund, ScopeDispute, ScopeReversal, ScopeResolution, ScopeObservation,
	ScopeAccount, ScopeAccountChange, ScopeTransfer, ScopeHold, ScopeHoldCapture, ScopeHoldVoid, ScopePayout, ScopeAdjustment,
	ScopeEndpoint, ScopeEndpointChange, ScopeEndpointRotation, ScopeEndpointDeletion, ScopeEndpointReplay, ScopeDeliveryReplay,
	ScopeDiscrepancy,
}

// Operation returns the ID that this key has, or would have, in a tenant and scope.
func (k IdempotencyKey) Operation(tenant TenantID, scope Scope) OperationID {
	return deriveID(string(tenant[:]), string(scope), string(k))
}

// Operations returns the key's ID in every scope that clients can use.
func (k IdempotencyKey) Operations(tenant TenantID) []OperationID {
	var ids []OperationID
	for _, scope := range clientScopes {
		ids = append(ids, k.Operation(tenant, scope))
	}
	return ids
}

// Salt stands for an endpoint in a request's fingerprint. It mixes in the key,
// which is never stored, so that a reader of the log cannot test guesses at a URL.
func (k IdempotencyKey) Salt(endpoint EndpointID, scope Scope) [16]byte {
	return digest("salt", string(endpoint[:]), string(scope), string(k))
}

// Fingerprint tells a repeat from another request under the same key.
type Fingerprint [16]byte

// AppendText implements encoding.TextAppender.
func (f Fingerprint) AppendText(b []byte) ([]byte, error) { return hex.AppendEncode(b, f[:]), nil }

// MarshalText implements encoding.TextMarshaler.
func (f Fingerprint) MarshalText() ([]byte, error) { return f.AppendText(nil) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *Fingerprint) UnmarshalText(text []byte) error { return decodeHex((*[16]byte)(f), text) }

// FingerprintOf covers all that a request asks, and the payment or hold that it is for, if any.
func FingerprintOf(of [16]byte, request Keyed) Fingerprint {
	return digest(request.fields(make(fields, 0, 24).text("payment", string(of[:])))...)
}

// fields lists a request as names and values. A value that is absent or the default
// is left out, so that a field added later does not alter an older request's fingerprint.
type fields []string

func (f fields) text(name, value string) fields { return f.unless("", name, value) }

func (f fields) unless(fallback, name, value string) fields {
	if value == "" || value == fallback {
		return f
	}
	return append(f, name, value)
}

func (f fields) number(name string, value int64) fields {
	return f.text(name, strconv.FormatInt(value, 10))
}

func (f fields) time(name string, value *time.Time) fields {
	if value == nil {
		return f
	}
	return f.number(name, value.UnixMicro())
}

func (f fields) flag(name string, value bool) fields {
	return f.unless("false", name, strconv.FormatBool(value))
}

// nameID is the stream of something that a tenant has named. The kind comes
// before the tenant, so that no idempotency key in any scope can give the same ID.
func nameID(kind string, tenant TenantID, name string) [16]byte {
	return deriveID(kind, string(tenant[:]), name)
}

// deriveID returns a version 8 UUID that the parts determine.
func deriveID(parts ...string) [16]byte {
	id := digest(parts...)
	id[6] = id[6]&0x0f | 0x80
	id[8] = id[8]&0x3f | 0x80
	return id
}

// digest is the first half of the SHA-256 of the parts, each after its length in four bytes.
func digest(parts ...string) [16]byte {
	input := make([]byte, 0, 256)
	for _, part := range parts {
		input = append(binary.BigEndian.AppendUint32(input, uint32(len(part))), part...)
	}
	sum := sha256.Sum256(input)
	return [16]byte(sum[:16])
}
