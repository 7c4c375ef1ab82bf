package checker

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// Ledger is what one tenant's log comes to. While nothing is applied, it can be read concurrently.
type Ledger struct {
	verdict *Verdict

	events    map[ID]trace
	bytes     sequence
	entries   sequence
	revisions map[ID]int
	// commanded holds the operations that a client began.
	commanded     []ID
	operations    map[ID]*operation
	payments      map[ID]*payment
	debits        map[ID]*debit
	accounts      map[string]account
	balances      map[holding]turnover
	disputes      map[ID]dispute
	movements     map[movementID]bool
	discrepancies map[ID]discrepancy
	lines         map[string]Line

	// agenda holds the operations and webhooks that Daybook has yet to see to.
	agenda map[ID]string
	// expiries holds the authorizations and holds that are not used up or released.
	expiries map[ID]time.Time
}

// trace is what is remembered of an event.
type trace struct {
	kind   string
	digest Digest
}

type operation struct {
	Operation
	// about is its payment, transfer, hold or payout, if it has one.
	about ID
}

func (o *operation) String() string {
	return fmt.Sprintf("a %s of %d on %s that is %s", o.Type, o.Amount, o.about, o.Status)
}

// NewLedger returns the ledger of an empty log.
func NewLedger(verdict *Verdict) *Ledger {
	return &Ledger{
		verdict: verdict, events: map[ID]trace{}, revisions: map[ID]int{}, operations: map[ID]*operation{},
		payments: map[ID]*payment{}, debits: map[ID]*debit{}, accounts: map[string]account{"main": {Name: "main"}},
		balances: map[holding]turnover{}, disputes: map[ID]dispute{}, movements: map[movementID]bool{},
		discrepancies: map[ID]discrepancy{}, lines: map[string]Line{}, agenda: map[ID]string{}, expiries: map[ID]time.Time{},
	}
}

// Events counts those applied.
func (l *Ledger) Events() int { return l.bytes.Length }

// Apply judges the log's next event.
func (l *Ledger) Apply(data []byte) {
	var e event
	if err := json.Unmarshal(data, &e); err != nil {
		l.verdict.Violate(Kept, "an event is unreadable: %v: %s", err, data)
		return
	}
	l.enter(&e, DigestOf(data))
	l.post(&e)
	step := l.advance(&e)
	switch stated := cmp.Or(e.Data.Transfer, e.Data.Hold, e.Data.Payout); {
	case e.Type == "settlement.line_imported":
		l.importLine(*e.Data.Line)
	case stated != nil:
		l.applyToDebit(&e, *stated, step)
	case e.Data.PaymentStatus == "" && e.Type != "adjustment.posted" && len(e.Data.Postings) > 0:
		l.verdict.Violate(Balanced, "%s has postings", &e)
	}
	if e.Data.PaymentStatus != "" {
		l.applyToPayment(&e, step)
	}
	l.note(&e)
}

func (e *event) String() string { return fmt.Sprintf("%s %s of %s", e.Type, e.ID, e.Stream) }

func (l *Ledger) enter(e *event, digest Digest) {
	if _, seen := l.events[e.ID]; seen {
		l.verdict.Violate(Once, "%s is in the log twice", e)
	}
	if want := l.revisions[e.Stream]; e.Revision != want {
		l.verdict.Violate(Kept, "%s has revision %d, and %d was next", e, e.Revision, want)
	}
	l.events[e.ID], l.revisions[e.Stream] = trace{e.Type, digest}, e.Revision+1
	extend(&l.bytes, digest)
	if e.Fingerprint != "" && e.Actor != "system" && e.Data.Line == nil {
		l.commanded = append(l.commanded, e.ID)
	}
}

// step is what an event does to its operation's status.
type step struct{ from, to Status }

// open is 1 if the operation begins to reserve its amount, and -1 if it ceases to.
func (s step) open() int64 { return count(s.to.Open()) - count(s.from.Open()) }

// done is 1 if the operation succeeds, and -1 if it is reversed.
func (s step) done() int64 { return count(s.to == Succeeded) - count(s.from == Succeeded) }

func count(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

func (l *Ledger) advance(e *event) step {
	stated := e.Data.Operation
	if stated.Status == "" {
		return step{}
	}
	o := l.operations[stated.ID]
	if o == nil {
		o = &operation{about: e.Stream}
		l.operations[stated.ID] = o
	}
	s := step{o.Status, stated.Status}
	if !s.from.leadsTo(s.to) {
		l.verdict.Violate(Once, "%s makes operation %s %s after it was %s", e, stated.ID, s.to, s.from)
	}
	o.Operation = stated.Operation
	if delete(l.agenda, o.ID); s.to.Open() || !stated.NextAttemptAt.IsZero() {
		l.agenda[o.ID] = string(s.to) + " " + o.Type
	}
	return s
}

// note follows whatever moves no money.
func (l *Ledger) note(e *event) {
	switch data := e.Data; {
	case strings.HasPrefix(e.Type, "account."):
		l.accounts[data.Account.Name] = *data.Account
	case e.Type == "discrepancy.raised":
		l.raise(e)
	case e.Type == "discrepancy.resolved":
		l.resolve(e)
	case e.Type == "processor_webhook.received":
		l.agenda[e.Stream] = "processor's webhook"
	case e.Type == "processor_webhook.handled":
		if delete(l.agenda, e.Stream); data.Failure != "" {
			l.verdict.Violate(Ended, "%s gives up: %s", e, data.Failure)
		}
	}
}

// Unfinished lists the work that Daybook has yet to do, with the expiries that fall before a time.
func (l *Ledger) Unfinished(before time.Time) (work []string) {
	for id, what := range l.agenda {
		work = append(work, fmt.Sprintf("the %s %s", what, id))
	}
	for id, at := range l.expiries {
		if at.Before(before) {
			work = append(work, fmt.Sprintf("the expiry of %s at %s", id, at))
		}
	}
	return work
}
