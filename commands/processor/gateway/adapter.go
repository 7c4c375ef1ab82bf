// Package gateway is the processor adapter of kind "http": Daybook's own small
// protocol, behind which any gateway, bank or chain can be put.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"daybook/commands/processor"
	"daybook/domain"
)

// Adapter speaks the protocol to one processor.
type Adapter struct {
	base      string
	bearer    string
	client    *http.Client
	verifiers []*standardwebhooks.Webhook
	// secrets are struck from whatever the processor says.
	secrets []string
}

var _ processor.Adapter = (*Adapter)(nil)

// New checks the settings, and calls nobody. Only WebhookSecrets vouch for
// a webhook, so the shared secret belongs there as well as in Secret.
func New(settings processor.Settings) (*Adapter, error) {
	if !isBaseURL(settings.URL) {
		return nil, errors.New("the processor's URL must be http or https, with no credentials, query or fragment")
	}
	if !isPrintable(settings.Secret) {
		return nil, errors.New("the processor's secret must be printable ASCII, and not empty")
	}
	verifiers, err := Keys(settings.WebhookSecrets...)
	if err != nil {
		return nil, err
	}
	return &Adapter{
		base:      strings.TrimRight(settings.URL, "/"),
		bearer:    "Bearer " + settings.Secret,
		client:    newClient(),
		verifiers: verifiers,
		secrets:   bareSecrets(append([]string{settings.Secret}, settings.WebhookSecrets...)),
	}, nil
}

// Close drops idle connections. Calls under way are left to finish.
func (a *Adapter) Close() { a.client.CloseIdleConnections() }

// Traits implements processor.Adapter. The protocol has a processor remember every operation for ever.
func (*Adapter) Traits() processor.Traits { return processor.Traits{ProvesAbsence: true} }

// Send implements processor.Adapter.
func (a *Adapter) Send(ctx context.Context, request processor.Request) domain.Outcome {
	body, err := encode(request)
	if err != nil {
		return domain.Outcome{Verdict: domain.Declined, Reason: err.Error()}
	}
	var answer Answer
	err = a.call(ctx, http.MethodPut, operationPath(request.Operation.String()), body, &answer)
	switch {
	case errors.Is(err, errNotSent):
		return domain.Outcome{Verdict: domain.NotExecuted, Reason: err.Error()}
	case err != nil:
		return unsure(err)
	}
	answer = a.censor(answer, request.PaymentMethod)
	return answer.outcome(types[request.Type])
}

// Observe implements processor.Adapter.
func (a *Adapter) Observe(ctx context.Context, request processor.Request) domain.Outcome {
	answer, err := a.getOperation(ctx, cmp.Or(request.Origin, request.Operation.String()))
	switch {
	case errors.Is(err, errNotFound):
		return domain.Outcome{Verdict: domain.NotFound}
	case err != nil:
		return unsure(err)
	}
	return answer.outcome(types[request.Type])
}

func (a *Adapter) getOperation(ctx context.Context, id string) (Answer, error) {
	if !isID(id) {
		return Answer{}, errBadID
	}
	var answer Answer
	err := a.call(ctx, http.MethodGet, operationPath(id), nil, &answer)
	return a.censor(answer, ""), err
}

var types = map[domain.OperationType]Type{
	domain.OperationSale:      Sale,
	domain.OperationAuthorize: Authorize,
	domain.OperationCapture:   Capture,
	domain.OperationVoid:      Void,
	domain.OperationExpire:    Void,
	domain.OperationRefund:    Refund,
	domain.OperationPayout:    Payout,
}

var errUnsendable = errors.New("the operation cannot be put into the processor's protocol")

func encode(request processor.Request) ([]byte, error) {
	operation := Operation{
		Type:          types[request.Type],
		Amount:        request.Amount,
		Currency:      request.Currency,
		PaymentID:     request.Payment.String(),
		PaymentMethod: request.PaymentMethod,
		Final:         request.Final,
	}
	if operation.Type == Payout {
		operation.PaymentID, operation.Destination = request.Payout.String(), request.Destination
	}
	body, err := json.Marshal(&operation)
	if err != nil || operation.Type == "" {
		return nil, errUnsendable
	}
	return body, nil
}

func operationPath(id string) string { return "/operations/" + url.PathEscape(id) }

func disputePath(id string) string { return "/disputes/" + url.PathEscape(id) }
