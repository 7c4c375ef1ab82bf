package rig

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/domain"
)

// paymentReplay is a payment as its events so far leave it.
type paymentReplay struct {
	domain.Payment
	// held is authorized, and neither captured nor released.
	held domain.Amount
	// open holds the operations that have reserved an amount and not ended.
	open map[domain.OperationID]domain.Progress
	// shared is what the splits of captures and refunds have moved out of the payment's account.
	shared netCredits
}

// apply requires the event to overdraw nothing, and its postings to be exactly the money that it moved.
func (p *paymentReplay) apply(t testing.TB, event Event) {
	t.Helper()
	data := event.Data
	if event.Revision == 0 {
		require.NotNil(t, data.Terms, "the terms in event %s", event.ID)
		p.open, p.shared, p.Payment = map[domain.OperationID]domain.Progress{}, netCredits{}, domain.Payment{
			ID: event.Subject.Stream, Amount: data.Operation.Amount, Currency: data.Operation.Currency,
			Reference: data.Reference, Terms: *data.Terms, CreatedAt: event.Time,
		}
	}
	before := p.credits()
	p.count(t, event)
	if delete(p.open, data.Operation.ID); data.Operation.Status.Open() {
		p.open[data.Operation.ID] = data.Operation
	}

	kept := p.Captured - p.Refunded - p.reserved(domain.OperationRefund)
	p.Capturable, p.Refundable = p.held-p.reserved(domain.OperationCapture), max(0, kept-max(0, p.Disputed))
	if p.Status = data.PaymentStatus; !strings.HasPrefix(string(event.Type), "settlement.") {
		p.Revision = event.Revision
	}
	require.True(t, kept >= 0 && p.Capturable >= 0 && p.Captured <= p.Amount, "event %s overdraws %s", event.ID, p.ID)

	unposted := p.credits()
	for h, amount := range before {
		unposted[h] -= amount
	}
	for _, movement := range data.Movements {
		currency := data.Dispute.Currency
		unposted.post(p.Processor.Fees(), p.Processor.Account(), movement.Fee, currency)
		unposted.post(p.Processor.Account(), p.Account, movement.Amount, currency)
	}
	if !strings.HasPrefix(string(event.Type), "settlement.") && event.Type != "discrepancy.resolved" {
		unposted.requirePosted(t, event)
	}
}

func (p *paymentReplay) count(t testing.TB, event Event) {
	t.Helper()
	data, amount := event.Data, event.Data.Operation.Amount
	switch event.Type {
	case "payment.authorized":
		p.held, p.ExpiresAt = amount, data.ExpiresAt
	case "payment.captured":
		p.shared.split(p.Account, data.Operation.Splits, 1, p.Currency)
		if p.Captured += amount; data.Operation.Type == domain.OperationCapture {
			require.LessOrEqual(t, amount, p.held, "what event %s captured", event.ID)
			p.held -= amount
		}
		if data.Operation.Final {
			p.held = 0
		}
	case "payment.voided", "payment.expired":
		require.True(t, amount == p.held || (p.held == 0 && amount == p.Amount), "what event %s released", event.ID)
		p.held = 0
	case "payment.refunded":
		p.Refunded += amount
		p.shared.split(p.Account, data.Operation.Splits, -1, p.Currency)
	case "refund.reversed":
		p.Refunded -= amount
		p.shared.split(p.Account, data.Operation.Splits, 1, p.Currency)
	case "dispute.opened", "dispute.updated", "dispute.won", "dispute.lost":
		for _, movement := range data.Movements {
			if data.Dispute.Currency == p.Currency {
				p.Disputed -= movement.Amount
			}
		}
	case "payment.created", "payment.declined", "refund.failed", "discrepancy.raised",
		"discrepancy.resolved", "settlement.line_imported", "settlement.line_assigned",
		"operation.accepted", "operation.attempted", "operation.observed", "operation.unknown",
		"operation.needs_operator", "operation.failed", "operation.refused", "operation.recorded":
	default:
		require.FailNow(t, "the replay does not know "+string(event.Type))
	}
}

func (p *paymentReplay) reserved(kind domain.OperationType) (total domain.Amount) {
	for _, operation := range p.open {
		if operation.Type == kind {
			total += operation.Amount
		}
	}
	return total
}

// credits is what the payment's captures and refunds should have done to each account.
func (p *paymentReplay) credits() netCredits {
	net := maps.Clone(p.shared)
	for _, operation := range p.open {
		if operation.Type == domain.OperationRefund {
			net.split(p.Account, operation.Splits, -1, p.Currency)
		}
	}
	net.post(p.Processor.Account(), p.Account, p.Captured-p.Refunded, p.Currency)
	net.post(p.Account, "pending:refunds", p.reserved(domain.OperationRefund), p.Currency)
	return net
}

// netCredits are credits less debits.
type netCredits map[holding]domain.Amount

func (n netCredits) post(debit, credit domain.Account, amount domain.Amount, currency domain.Currency) {
	n[holding{debit, currency}] -= amount
	n[holding{credit, currency}] += amount
}

// split hands each split its part out of what the rest's account got, or with a sign of -1 takes it back.
func (n netCredits) split(rest domain.Account, splits domain.Splits, sign domain.Amount, currency domain.Currency) {
	for _, part := range splits {
		n.post(rest, part.Account, sign*part.Amount, currency)
	}
}

// requirePosted requires the event's postings to come to exactly these credits, which it uses up.
func (n netCredits) requirePosted(t testing.TB, event Event) {
	t.Helper()
	for _, posting := range event.Data.Postings {
		n.post(posting.Debit, posting.Credit, -posting.Amount, posting.Currency)
	}
	maps.DeleteFunc(n, func(_ holding, amount domain.Amount) bool { return amount == 0 })
	require.Empty(t, n, "money that event %s moved but did not post", event.ID)
}
