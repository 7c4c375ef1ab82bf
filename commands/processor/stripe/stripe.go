// Package stripe moves money through Stripe's payment intents, refunds, transfers and payouts.
//
// Two things keep an operation from taking effect twice. Its ID is the idempotency key of its one write,
// which covers a write still under way. And that write leaves the ID in the object's metadata,
// where Send looks before writing, which covers a key that Stripe has forgotten.
package stripe

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"daybook/commands/processor"
	"daybook/domain"
)

// resendWindow is half of the 24 hours for which Stripe remembers an idempotency key.
const resendWindow = 12 * time.Hour

// Adapter speaks to one Stripe account.
type Adapter struct {
	client         *sdk.Client
	webhookSecrets []string
}

var _ processor.Adapter = (*Adapter)(nil)

// New checks the settings, and calls nobody.
func New(settings processor.Settings) (*Adapter, error) {
	if blank(settings.Secret) {
		return nil, errors.New("stripe: the API key is empty")
	}
	if slices.ContainsFunc(settings.WebhookSecrets, blank) {
		return nil, errors.New("stripe: a webhook secret is empty")
	}
	client, err := newClient(settings.URL, settings.Secret)
	if err != nil {
		return nil, err
	}
	return &Adapter{client: client, webhookSecrets: slices.Clone(settings.WebhookSecrets)}, nil
}

func blank(secret string) bool { return strings.TrimSpace(secret) == "" }

// Traits implements processor.Adapter. Absence is never proved: Stripe may complete a write long after its 500.
func (*Adapter) Traits() processor.Traits { return processor.Traits{ResendWindow: resendWindow} }

// Send implements processor.Adapter.
func (a *Adapter) Send(ctx context.Context, request processor.Request) domain.Outcome {
	look := a.plannerOf(request.Type)
	if look == nil {
		return declined("unsupported_operation")
	}
	if reason := unsendable(request); reason != "" {
		return declined(reason)
	}
	if request.Type.Opens() {
		return a.open(ctx, request)
	}
	return a.change(ctx, request, look)
}

// Observe implements processor.Adapter.
func (a *Adapter) Observe(ctx context.Context, request processor.Request) domain.Outcome {
	look := a.plannerOf(request.Type)
	if look == nil {
		return notFound
	}
	found, err := look(ctx, request)
	if err != nil {
		return unsure(describe(err))
	}
	return found.outcome
}

// plannerOf returns nil for a type of operation that goes to no processor.
func (a *Adapter) plannerOf(operation domain.OperationType) planner {
	switch operation {
	case domain.OperationSale, domain.OperationAuthorize:
		return a.planOpening
	case domain.OperationCapture:
		return a.planCapture
	case domain.OperationVoid, domain.OperationExpire:
		return a.planVoid
	case domain.OperationRefund:
		return a.planRefund
	case domain.OperationPayout:
		return a.planByDestination
	default:
		return nil
	}
}
