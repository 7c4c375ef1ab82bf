package domain

import (
	"cmp"
	"time"
)

// AuthorizationLife is how long an authorization lasts unless its request or its processor says otherwise.
const AuthorizationLife = 7 * 24 * time.Hour

func (c CreatePayment) decide(_ *History, at Occasion) ([]MoneyFact, error) {
	terms, err := c.terms(at)
	if err != nil {
		return nil, err
	}
	created := &History{Payment: Payment{Currency: c.Currency.Canonical(), Terms: *terms}}
	operation := created.operation(at, OperationSale, c.Amount, c.ProcessorReference)
	if terms.Capture == CaptureManual {
		operation.Type = OperationAuthorize
	} else {
		operation.Splits = c.Splits
	}

	var facts []MoneyFact
	switch {
	case terms.Remote:
		operation = created.pending(operation, at)
		facts = append([]MoneyFact{&PaymentCreated{Step{Operation: operation}, c.PaymentMethod != ""}}, attempt(operation, at)...)
	case operation.Type == OperationAuthorize:
		facts = []MoneyFact{&PaymentCreated{Step: Step{Operation: operation}}, created.succeed(operation, nil)}
	default:
		facts = []MoneyFact{created.succeed(operation, nil)}
	}
	facts[0].Common().Terms, facts[0].Common().Reference = terms, c.Reference
	return facts, nil
}

func (c CreatePayment) terms(at Occasion) (*Terms, error) {
	terms := &Terms{
		Processor: c.Processor, Remote: at.Processor.Remote(),
		Account: cmp.Or(c.Account, MainAccount), Splits: c.Splits, Capture: cmp.Or(c.Capture, CaptureAutomatic),
		Customer: c.Customer, ReturnURL: c.ReturnURL, Description: c.Description, Metadata: c.Metadata,
	}
	var err error
	if c.ExpiresAt != nil || terms.Capture == CaptureManual || terms.Remote {
		terms.ExpiresAt, err = expiry(c.ExpiresAt, at.Now)
	}
	return terms, cmp.Or(
		err,
		c.Currency.checkInUse(),
		at.Processor.checkUsable(),
		Route{Remote: terms.Remote}.checkReference(c.ProcessorReference),
		at.Processor.stripeOnly("customer", c.Customer),
		at.Processor.stripeOnly("return_url", c.ReturnURL),
	)
}

// expiry is when an authorization or a hold lapses.
func expiry(given *time.Time, now time.Time) (time.Time, error) {
	if given == nil {
		return now.Add(AuthorizationLife), nil
	}
	if !Instant(*given).After(now) {
		return time.Time{}, Invalid("expires_at", "must be in the future")
	}
	return Instant(*given), nil
}

func (s ProcessorSetup) checkUsable() error {
	switch {
	case s.Kind == "":
		return Invalid("processor", "is not one of this tenant's processors")
	case s.Disabled:
		return Invalid("processor", "is disabled")
	}
	return nil
}

func (s ProcessorSetup) stripeOnly(field, value string) error {
	if value != "" && s.Kind != KindStripe {
		return Invalid(field, "is only for a processor of kind stripe")
	}
	return nil
}

func (r Route) checkReference(processorReference string) error {
	if r.Remote && processorReference != "" {
		return Invalid("processor_reference", "is only for a processor of kind external; others give their own")
	}
	return nil
}

func (c Capture) decide(h *History, at Occasion) ([]MoneyFact, error) {
	p, operation := h.Payment, h.operation(at, OperationCapture, c.Amount, c.ProcessorReference)
	operation.Final = c.Final || c.Amount == p.Capturable
	switch err := h.Route().checkReference(c.ProcessorReference); {
	case err != nil:
		return nil, err
	case h.full():
		return refuseAsTooMany(operation)
	case p.Status == StatusExpired || (p.Capturable > 0 && p.lapsed(at.Now)):
		return refuse(operation, AuthorizationExpired, "the authorization expired at %s", p.ExpiresAt.Format(time.RFC3339))
	case p.Busy || h.Opening().Status.Open():
		return nil, ErrInProgress
	case p.Capturable == 0 && p.Captured < p.Amount:
		return refuse(operation, InvalidState, "the payment is %s and has nothing left to capture", p.Status)
	case c.Amount > p.Capturable:
		return refuse(operation, CaptureExceedsAuthorized, "cannot capture %d when %d is capturable", c.Amount, p.Capturable)
	case h.capturesOnce && !operation.Final:
		return refuse(operation, CaptureMustBeFinal, "the processor cannot capture this payment twice; set final to release the rest")
	}
	var fits bool
	if operation.Splits, fits = h.captureSplits(c, p.Splits, p.Amount, p.Account); !fits {
		return nil, errTooManyAccounts
	}
	return h.begin(operation, at), nil
}

func (c Void) decide(h *History, at Occasion) ([]MoneyFact, error) {
	p, operation := h.Payment, h.operation(at, OperationVoid, h.releasable(), c.ProcessorReference)
	switch err := h.Route().checkReference(c.ProcessorReference); {
	case err != nil:
		return nil, err
	case h.full():
		return refuseAsTooMany(operation)
	case p.Busy || p.Status == StatusPending || p.Status == StatusUnknown:
		return nil, ErrInProgress
	case p.Status == StatusVoided:
		return refuse(operation, AlreadyVoided, "the payment is already voided")
	case operation.Amount == 0:
		return refuse(operation, InvalidState, "the payment is %s and has nothing left to release", p.Status)
	}
	return h.begin(operation, at), nil
}

// An expiry is never stored as refused, which would use up the one key that it has.
func (Expire) decide(h *History, at Occasion) ([]MoneyFact, error) {
	if h.Debit.Exists() {
		return h.expireHold(at)
	}
	if !h.Payment.Expirable() || !h.Payment.lapsed(at.Now) {
		return nil, ErrNothingToExpire
	}
	return h.begin(h.operation(at, OperationExpire, h.releasable(), ""), at), nil
}

func (h *History) releasable() Amount {
	if h.Payment.Status == StatusRequiresAction {
		return h.Payment.Amount
	}
	return h.Payment.Capturable
}

func (c Refund) decide(h *History, at Occasion) ([]MoneyFact, error) {
	p, operation := h.Payment, h.operation(at, OperationRefund, c.Amount, c.ProcessorReference)
	operation.Reason = c.Reason
	switch err := h.Route().checkReference(c.ProcessorReference); {
	case err != nil:
		return nil, err
	case h.full():
		return refuseAsTooMany(operation)
	case c.Amount <= p.Refundable:
		return h.refund(operation, c.Splits, at)
	case c.Amount <= p.Refundable+h.incoming():
		return nil, ErrInProgress
	}
	return refuse(operation, RefundExceedsCaptured, "cannot refund %d when %d is refundable", c.Amount, p.Refundable)
}

// refund takes from no account more than it has left, so that a full refund nets each to zero.
func (h *History) refund(operation Progress, splits Splits, at Occasion) ([]MoneyFact, error) {
	left := h.refundable()
	if len(splits) == 0 {
		splits = left.share(operation.Amount)
	}
	if part, over := splits.spelledOut(operation.Amount, h.Payment.Account).exceeds(left); over {
		return refuse(operation, RefundExceedsCaptured, "cannot take %d from %s when it has %d of the payment left", part.Amount, part.Account, left.of(part.Account))
	}
	operation.Splits = splits
	return h.begin(operation, at), nil
}

// incoming is what an open sale or capture may yet bring in.
func (h *History) incoming() (total Amount) {
	for _, operation := range h.operations {
		if operation.Status.Open() && (operation.Type == OperationSale || operation.Type == OperationCapture) {
			total += operation.Amount
		}
	}
	return total
}
