package gateway

import (
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"daybook/commands/processor"
	"daybook/domain"
)

// ReadWebhook implements processor.Adapter.
func (a *Adapter) ReadWebhook(header http.Header, body []byte) (domain.Notice, error) {
	vouches := func(key *standardwebhooks.Webhook) bool { return key.Verify(body, header) == nil }
	if !slices.ContainsFunc(a.verifiers, vouches) {
		return domain.Notice{}, processor.ErrBadSignature
	}
	var webhook Webhook
	if json.Unmarshal(body, &webhook) != nil {
		return domain.Notice{}, processor.ErrMalformed
	}
	notice := domain.Notice{WebhookID: header.Get(standardwebhooks.HeaderWebhookID)}
	notice.Kind, notice.Object = webhook.subject()
	if !isID(notice.WebhookID) || !isID(notice.Object) {
		return domain.Notice{}, processor.ErrMalformed
	}
	return notice, nil
}

// subject returns no ID unless the webhook names exactly one thing.
func (w Webhook) subject() (kind domain.NoticeKind, id string) {
	switch {
	case w.OperationID == "":
		return domain.NoticeDispute, w.DisputeID
	case w.DisputeID != "":
		return "", ""
	case new(domain.OperationID).UnmarshalText([]byte(w.OperationID)) == nil:
		return domain.NoticeOperation, w.OperationID
	}
	return domain.NoticeRefund, w.OperationID
}
