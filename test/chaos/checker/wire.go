package checker

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/maphash"
	"time"

	"github.com/go-json-experiment/json"
)

// ID is any of Daybook's IDs without its prefix, so an operation has the ID of its first event.
type ID [16]byte

// UnmarshalText reads a UUID, or a prefix and hexadecimal digits.
func (id *ID) UnmarshalText(text []byte) error {
	digits := text[bytes.IndexByte(text, '_')+1:]
	if len(digits) > hex.EncodedLen(len(id)) {
		digits = bytes.ReplaceAll(digits, []byte("-"), nil)
	}
	if len(digits) != hex.EncodedLen(len(id)) {
		return fmt.Errorf("%q is not an ID", text)
	}
	_, err := hex.Decode(id[:], digits)
	return err
}

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// OperationID follows the formula of docs/idempotency.md.
func OperationID(tenant ID, scope, key string) ID {
	var parts []byte
	for _, part := range []string{string(tenant[:]), scope, key} {
		parts = append(binary.BigEndian.AppendUint32(parts, uint32(len(part))), part...)
	}
	sum := sha256.Sum256(parts)
	sum[6], sum[8] = sum[6]&0x0F|0x80, sum[8]&0x3F|0x80
	return ID(sum[:16])
}

// Debit is the ID of the transfer, hold or payout that an operation creates.
func (id ID) Debit() ID {
	id[6] ^= 0x10
	return id
}

// Digest stands for some bytes, within one process.
type Digest uint64

var digestSeed = maphash.MakeSeed()

// DigestOf returns the digest of an event's bytes.
func DigestOf(data []byte) Digest { return Digest(maphash.Bytes(digestSeed, data)) }

// sequence stands for a list that is too long to keep.
type sequence struct {
	Length int
	Digest Digest
}

func extend[T comparable](s *sequence, item T) {
	type link struct {
		before Digest
		item   T
	}
	s.Length, s.Digest = s.Length+1, Digest(maphash.Comparable(digestSeed, link{s.Digest, item}))
}

// Status is an operation's.
type Status string

// The statuses that are not open.
const (
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	Refused   Status = "refused"
	Reversed  Status = "reversed"
)

// Open reports whether the operation has begun and not ended.
func (s Status) Open() bool { return s == "pending" || s == "unknown" || s == "requires_action" }

// leadsTo reports whether an operation can have the later status at any later time.
func (s Status) leadsTo(later Status) bool {
	return s == "" || s == later || (s.Open() && later != Refused) || (s == Succeeded && later == Reversed)
}

// Operation is what events, answers and lists all say of an operation.
type Operation struct {
	ID     ID     `json:"id"`
	Type   string `json:"type"`
	Status Status `json:"status"`
	Amount int64  `json:"amount"`
}

type event struct {
	ID          ID     `json:"id"`
	Type        string `json:"type"`
	Stream      ID     `json:"subject"`
	Revision    int    `json:"revision"`
	Fingerprint string `json:"fingerprint"`
	Actor       string `json:"actor"`
	Data        struct {
		Operation     progress     `json:"operation"`
		PaymentStatus string       `json:"payment_status"`
		Terms         *terms       `json:"terms"`
		ExpiresAt     time.Time    `json:"expires_at"`
		Postings      []posting    `json:"postings"`
		Account       *account     `json:"account"`
		Transfer      *statedDebit `json:"transfer"`
		Hold          *statedDebit `json:"hold"`
		Payout        *statedDebit `json:"payout"`
		Dispute       *dispute     `json:"dispute"`
		Movements     []movement   `json:"movements"`
		Line          *Line        `json:"line"`
		Discrepancy   *discrepancy `json:"discrepancy"`
		Resolution    struct {
			Discrepancy ID `json:"discrepancy_id"`
		} `json:"resolution"`
		Failure string `json:"failure"`
	} `json:"data"`
}

type progress struct {
	Operation
	Final         bool      `json:"final"`
	NextAttemptAt time.Time `json:"next_attempt_at"`
}

type terms struct {
	Processor string `json:"processor"`
}

type posting struct {
	Debit    string `json:"debit"`
	Credit   string `json:"credit"`
	Amount   int64  `json:"amount"`
	Currency string `json:"currency"`
}

type movement struct {
	ID     string `json:"id"`
	Amount int64  `json:"amount"`
	Fee    int64  `json:"fee"`
}

type account struct {
	Name      string    `json:"name"`
	Frozen    bool      `json:"frozen"`
	Overdraft overdraft `json:"overdraft"`
}

// overdraft is the limit in dollars, which are all that the campaign debits under guard.
type overdraft int64

func (o *overdraft) UnmarshalJSON(data []byte) error {
	var limits map[string]int64
	err := json.Unmarshal(data, &limits)
	*o = overdraft(limits["USD"])
	return err
}
