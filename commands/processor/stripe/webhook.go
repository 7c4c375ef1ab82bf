package stripe

import (
	"crypto/hmac"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"daybook/commands/processor"
	"daybook/domain"
)

// event is the little that is read of a webhook. These fields are the same in every API version.
type event struct {
	ID   string `json:"id"`
	Data struct {
		Object struct {
			ID            string            `json:"id"`
			Object        string            `json:"object"`
			PaymentIntent string            `json:"payment_intent"`
			Metadata      map[string]string `json:"metadata"`
		} `json:"object"`
	} `json:"data"`
}

var idShape = regexp.MustCompile(`^\w{1,255}$`)

// ReadWebhook implements processor.Adapter. A charge's event is a notice about its payment intent,
// and a transfer's or payout's is one about the operation that its metadata names.
func (a *Adapter) ReadWebhook(header http.Header, body []byte) (domain.Notice, error) {
	if !a.vouchesFor(parseSignature(header.Get("Stripe-Signature")), body) {
		return domain.Notice{}, processor.ErrBadSignature
	}
	var message event
	if json.Unmarshal(body, &message) != nil || !idShape.MatchString(message.ID) {
		return domain.Notice{}, processor.ErrMalformed
	}
	kind, object := message.subject()
	if kind == "" {
		return domain.Notice{}, processor.ErrIrrelevant
	}
	if !idShape.MatchString(object) {
		return domain.Notice{}, processor.ErrMalformed
	}
	return domain.Notice{WebhookID: message.ID, Kind: kind, Object: object}, nil
}

func (e event) subject() (domain.NoticeKind, string) {
	object := e.Data.Object
	switch operation, ours := operationIn(object.Metadata); {
	case object.Object == "payment_intent":
		return domain.NoticePayment, object.ID
	case object.Object == "charge" && object.PaymentIntent != "":
		return domain.NoticePayment, object.PaymentIntent
	case object.Object == "refund":
		return domain.NoticeRefund, object.ID
	case object.Object == "dispute":
		return domain.NoticeDispute, object.ID
	case ours && (object.Object == "transfer" || object.Object == "payout"):
		return domain.NoticeOperation, operation.String()
	default:
		return "", ""
	}
}

// signature is a Stripe-Signature header. It has a value for each secret that Stripe is using.
type signature struct {
	signedAt time.Time
	values   [][]byte
}

func parseSignature(header string) signature {
	var parsed signature
	for part := range strings.SplitSeq(header, ",") {
		name, text, _ := strings.Cut(part, "=")
		if seconds, err := strconv.ParseInt(text, 10, 64); name == "t" && err == nil {
			parsed.signedAt = time.Unix(seconds, 0)
		}
		if value, err := hex.DecodeString(text); name == "v1" && err == nil {
			parsed.values = append(parsed.values, value)
		}
	}
	return parsed
}

// vouchesFor stands in for the library's check, which accepts any time in the future.
func (a *Adapter) vouchesFor(signed signature, body []byte) bool {
	if age := time.Since(signed.signedAt); age > sdk.WebhookDefaultTolerance || age < -maxClockSkew {
		return false
	}
	return slices.ContainsFunc(a.webhookSecrets, func(secret string) bool {
		want := sdk.ComputeSignature(signed.signedAt, body, secret)
		return slices.ContainsFunc(signed.values, func(value []byte) bool { return hmac.Equal(value, want) })
	})
}
