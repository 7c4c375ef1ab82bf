package checker

import (
	"cmp"
	"time"
)

type holding struct {
	Account  string `json:"account"`
	Currency string `json:"currency"`
}

type turnover struct {
	Debits  int64 `json:"debits"`
	Credits int64 `json:"credits"`
}

func (t turnover) funds() int64 { return t.Credits - t.Debits }

type entry struct {
	Event ID  `json:"event_id"`
	Leg   int `json:"leg"`
	posting
}

func (l *Ledger) post(e *event) {
	for leg, p := range e.Data.Postings {
		if p.Amount <= 0 || p.Debit == p.Credit {
			l.verdict.Violate(Balanced, "%s has the posting %+v", e, p)
		}
		from, to := holding{p.Debit, p.Currency}, holding{p.Credit, p.Currency}
		l.balances[from] = turnover{l.balances[from].Debits + p.Amount, l.balances[from].Credits}
		l.balances[to] = turnover{l.balances[to].Debits, l.balances[to].Credits + p.Amount}
		extend(&l.entries, entry{e.ID, leg, p})
	}
}

// requirePosted holds what an event credits to an account, less what it debits, to the money that moved.
func (l *Ledger) requirePosted(e *event, account string, want int64) {
	var got int64
	for _, p := range e.Data.Postings {
		got += p.Amount * (count(p.Credit == account) - count(p.Debit == account))
	}
	if got != want {
		l.verdict.Violate(Balanced, "%s credits %s with %d, and not %d", e, account, got, want)
	}
}

// debit is a transfer, a hold or a payout.
type debit struct {
	ID         ID     `json:"id"`
	Status     string `json:"status"`
	Amount     int64  `json:"amount"`
	Captured   int64  `json:"captured"`
	Capturable int64  `json:"capturable"`
}

type statedDebit struct {
	debit
	Currency  string    `json:"currency"`
	From      string    `json:"from"`
	Account   string    `json:"account"`
	Processor string    `json:"processor"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (l *Ledger) applyToDebit(e *event, stated statedDebit, s step) {
	d, o := l.debits[stated.ID], e.Data.Operation
	if d == nil {
		d = &debit{ID: stated.ID, Amount: o.Amount}
		l.debits[d.ID] = d
		l.guard(e, holding{cmp.Or(stated.From, stated.Account), stated.Currency})
	}
	d.Status = stated.Status
	switch {
	case e.Type == "settlement.line_imported":
	case e.Data.Hold != nil:
		l.applyToHold(e, d, s)
	case o.Type == "transfer":
		l.requirePosted(e, stated.From, -s.done()*d.Amount)
	case o.Type == "payout":
		l.requirePosted(e, stated.Account, -(s.open()+s.done())*d.Amount)
		l.requirePosted(e, "processor:"+stated.Processor, s.done()*d.Amount)
		l.requirePosted(e, "pending:payouts", s.open()*d.Amount)
	}
}

// guard judges an account after a guarded debit. It is exact only for an account
// that nothing else debits, and the campaign spends from no other.
func (l *Ledger) guard(e *event, from holding) {
	settings, opened := l.accounts[from.Account]
	if !opened || settings.Frozen {
		l.verdict.Violate(NeverOver, "%s debits %s, which is frozen or not open", e, from.Account)
	}
	if funds := l.balances[from].funds(); funds < -int64(settings.Overdraft) {
		l.verdict.Violate(NeverOver, "%s takes %s to %d, with an overdraft of %d", e, from.Account, funds, settings.Overdraft)
	}
}

func (l *Ledger) applyToHold(e *event, hold *debit, s step) {
	o, before := e.Data.Operation, hold.Capturable
	switch moved := s.done() * o.Amount; o.Type {
	case "hold":
		hold.Capturable += moved
	case "capture":
		hold.Captured, hold.Capturable = hold.Captured+moved, hold.Capturable-moved
	}
	if hold.Capturable < 0 {
		l.verdict.Violate(NeverOver, "%s captures %d of a hold with %d left", e, o.Amount, before)
	}
	if s.done() > 0 && releases(o) {
		hold.Capturable = 0
	}
	l.requirePosted(e, "held:"+e.Data.Hold.From, hold.Capturable-before)
	if delete(l.expiries, hold.ID); hold.Capturable > 0 {
		l.expiries[hold.ID] = e.Data.Hold.ExpiresAt
	}
}
