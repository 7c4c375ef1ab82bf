package checker

import "strings"

// Totals is the money of one payment, as both the ledger and a processor know it.
type Totals struct {
	Captured int64 `json:"captured"`
	Refunded int64 `json:"refunded"`
	Disputed int64 `json:"disputed"`
	Fees     int64 `json:"-"`
	// Held is authorized, and neither captured nor released.
	Held int64 `json:"-"`
}

// owed is what the processor owes for the payment.
func (t Totals) owed() int64 { return t.Captured - t.Refunded - t.Disputed - t.Fees }

type payment struct {
	Totals
	status, processor string
	amount            int64
	// revision leaves out the events of settlement lines, as the API's does.
	revision int
	// capturing and refunding are reserved by open operations.
	capturing, refunding int64
}

func (p *payment) capturable() int64 { return p.Held - p.capturing }

// kept is what no refund has taken or reserved.
func (p *payment) kept() int64 { return p.Captured - p.Refunded - p.refunding }

type dispute struct {
	ID        ID     `json:"id"`
	Status    string `json:"status"`
	Withdrawn int64  `json:"withdrawn"`
	Fees      int64  `json:"fees"`
}

type movementID struct {
	dispute ID
	name    string
}

func (l *Ledger) applyToPayment(e *event, s step) {
	if e.Data.Terms != nil && l.payments[e.Stream] == nil {
		l.payments[e.Stream] = &payment{amount: e.Data.Operation.Amount, processor: e.Data.Terms.Processor}
	}
	p := l.payments[e.Stream]
	if p == nil {
		l.verdict.Violate(Kept, "%s is about a payment that has not begun", e)
		return
	}
	before := *p
	p.status = e.Data.PaymentStatus
	l.limitPayment(e, p, s)
	if strings.HasPrefix(e.Type, "dispute.") {
		l.applyToDispute(e, p)
	}
	if !strings.HasPrefix(e.Type, "settlement.") {
		p.revision = e.Revision
		l.requirePosted(e, "processor:"+p.processor, before.owed()-p.owed())
		l.requirePosted(e, "pending:refunds", p.refunding-before.refunding)
	}
	// An expiry is sent to the processor once, and is over even if that declines it.
	if e.Type == "payment.authorized" {
		l.expiries[e.Stream] = e.Data.ExpiresAt
	} else if p.Held == 0 || e.Data.Operation.Type == "expire" {
		delete(l.expiries, e.Stream)
	}
}

func (l *Ledger) limitPayment(e *event, p *payment, s step) {
	o := e.Data.Operation
	reserved, moved := s.open()*o.Amount, s.done()*o.Amount
	switch o.Type {
	case "sale":
		p.Captured += moved
	case "authorize":
		p.Held += moved
	case "capture":
		p.capturing, p.Captured, p.Held = p.capturing+reserved, p.Captured+moved, p.Held-moved
	case "refund":
		p.refunding, p.Refunded = p.refunding+reserved, p.Refunded+moved
	}
	if p.capturable() < 0 || p.Captured > p.amount {
		l.verdict.Violate(NeverOver, "%s leaves %d captured and %d on its way, beyond what is authorized", e, p.Captured, p.capturing)
	}
	if o.Type == "refund" && p.kept() < 0 {
		l.verdict.Violate(NeverOver, "%s leaves %d refunded and %d on its way, of %d captured", e, p.Refunded, p.refunding, p.Captured)
	}
	if s.done() > 0 && releases(o) {
		p.Held = 0
	}
}

func releases(o progress) bool { return o.Final || o.Type == "void" || o.Type == "expire" }

// applyToDispute adds up the movements, and does not take the event's word for the totals.
func (l *Ledger) applyToDispute(e *event, p *payment) {
	d := l.disputes[e.Data.Dispute.ID]
	d.ID, d.Status = e.Data.Dispute.ID, e.Data.Dispute.Status
	for _, m := range e.Data.Movements {
		if l.movements[movementID{d.ID, m.ID}] {
			l.verdict.Violate(Once, "%s books the movement %s again", e, m.ID)
		}
		l.movements[movementID{d.ID, m.ID}] = true
		d.Withdrawn, d.Fees = d.Withdrawn-m.Amount, d.Fees+m.Fee
		p.Disputed, p.Fees = p.Disputed-m.Amount, p.Fees+m.Fee
	}
	l.disputes[d.ID] = d
}
