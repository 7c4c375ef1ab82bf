package stripe

import (
	"context"

	sdk "github.com/stripe/stripe-go/v85"

	"daybook/commands/processor"
	"daybook/domain"
)

// A planner reads what Stripe shows of an operation. It writes nothing.
type planner func(context.Context, processor.Request) (plan, error)

// plan is an operation's outcome so far and, while that is NotFound, the write that would carry it out.
type plan struct {
	outcome domain.Outcome
	write   func() (domain.Outcome, error)
}

// carryOut makes the write unless Stripe shows the operation already, and reports whether Stripe refused that write.
func carryOut(ctx context.Context, request processor.Request, look planner) (outcome domain.Outcome, refused bool) {
	next, err := look(ctx, request)
	if err != nil {
		return domain.Outcome{Verdict: domain.NotExecuted, Reason: describe(err)}, false
	}
	if next.outcome.Verdict != domain.NotFound {
		return next.outcome, false
	}
	if outcome, err = next.write(); err == nil {
		return outcome, false
	}
	outcome = classify(err)
	return outcome, outcome.Verdict == domain.Declined
}

// change sends a payout, or an operation on a payment that exists. A refusal is believed
// only after a second look, because "already captured" may mean that the work is done.
func (a *Adapter) change(ctx context.Context, request processor.Request, look planner) domain.Outcome {
	outcome, refused := carryOut(ctx, request, look)
	if !refused {
		return outcome
	}
	if seen := a.Observe(ctx, request); seen.Verdict != domain.NotFound {
		return seen
	}
	return outcome
}

// unsendable says why no call could carry the request, or returns nothing.
func unsendable(request processor.Request) string {
	opens := request.Type.Opens()
	switch {
	case opens && request.PaymentMethod == "" && request.Reference == "":
		return "payment_method_required"
	case request.Type == domain.OperationPayout:
		if err := checkDestination(request); err != nil {
			return describe(err)
		}
	case !opens && request.PaymentReference == "":
		return "payment_intent_unknown"
	case request.Type == domain.OperationVoid, request.Type == domain.OperationExpire:
		return ""
	}
	if _, err := toStripe(request.Amount, request.Currency); err != nil {
		return describe(err)
	}
	return ""
}

// keyed makes the operation's ID the idempotency key. Without one, the library would invent a key for each call.
func keyed(request processor.Request) sdk.Params {
	return sdk.Params{IdempotencyKey: new(request.Operation.String())}
}

// planOnIntent plans an operation that has no object of its own, and so is read from its payment's intent.
func (a *Adapter) planOnIntent(
	ctx context.Context, request processor.Request,
	read func(request processor.Request, intent *sdk.PaymentIntent, received domain.Amount) domain.Outcome,
	write func(*sdk.PaymentIntent) (*sdk.PaymentIntent, error),
) (plan, error) {
	if request.PaymentReference == "" {
		return plan{outcome: notFound}, nil
	}
	judge := func(intent *sdk.PaymentIntent, err error) (domain.Outcome, error) {
		if err != nil {
			return domain.Outcome{}, err
		}
		received, err := fromStripe(intent.AmountReceived, intent.Currency)
		return read(request, intent, received), err
	}
	intent, err := a.intent(ctx, request.PaymentReference)
	outcome, err := judge(intent, err)
	return plan{outcome: outcome, write: func() (domain.Outcome, error) {
		outcome, err := judge(write(intent))
		if err == nil && outcome.Verdict == domain.NotFound {
			return unsure("Stripe accepted the call but shows no effect"), nil
		}
		return outcome, err
	}}, err
}
