package model

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"daybook/domain"
)

const (
	resendWindow = keyLife / 2
	// callLife is how long after its send-by time the network may still deliver a call.
	callLife = keyLife / 4
)

var policy = domain.RecoveryPolicy{CallTimeout: 15 * time.Second, FirstDelay: time.Second, Budget: 5}

// world is one payment's history, its acquirer, and the network between them.
type world struct {
	t        *rapid.T
	number   byte
	ids      uint32
	now      time.Time
	id       domain.PaymentID
	history  domain.History
	acquirer acquirer

	// calls and news are under way, and arrive in any order, any number of times.
	calls []call
	news  []domain.Command

	operations []domain.OperationID
	// books has each account's debits less its credits.
	books   map[domain.Account]domain.Amount
	commits []commit
}

type call struct {
	order
	domain.Attempt
	// arrived is set once a copy has reached the acquirer.
	arrived bool
}

// commit is a command's events, and the history that they leave.
type commit struct {
	events  []domain.Event
	history domain.History
}

// newID is the same on every run, because the backoff's jitter follows from it.
func (w *world) newID() (id [16]byte) {
	w.ids, id[0] = w.ids+1, w.number
	binary.BigEndian.PutUint32(id[1:], w.ids)
	return id
}

// run decides on a command, as a node that may have room to call the acquirer.
func (w *world) run(command domain.Command, mayCall bool) {
	at := domain.Occasion{ID: w.newID(), Now: w.now, Processor: domain.ProcessorSetup{Kind: domain.KindHTTP}, Policy: policy}
	if w.history.Length == 0 {
		w.id = domain.PaymentID(at.ID)
	}
	if mayCall {
		at.Attempt = w.newID()
	}
	facts, err := w.history.Decide(command, at)
	if !errors.Is(err, domain.ErrInProgress) && !errors.Is(err, domain.ErrNothingToExpire) {
		require.NoError(w.t, err)
	}
	header := domain.Header{ID: domain.EventID(at.ID), Tenant: domain.TenantID{1}, Subject: w.id.Subject(), Revision: w.history.Length, Time: w.now}
	events := domain.Record(header, facts...)
	for i, fact := range facts {
		w.history.Evolve(events[i].Header, fact)
		w.note(fact)
	}
	if started := w.history.Operation(at.ID); started != nil && started.Recovery != nil {
		w.operations = append(w.operations, at.ID)
	}
	if len(events) > 0 {
		w.commits = append(w.commits, commit{events, w.history.Clone()})
	}
	w.checkInvariants()
}

func (w *world) note(fact domain.MoneyFact) {
	for _, p := range fact.Common().Postings {
		w.books[p.Debit] += p.Amount
		w.books[p.Credit] -= p.Amount
	}
	switch fact := fact.(type) {
	case *domain.OperationAttempted:
		o := fact.Operation
		w.calls = append(w.calls, call{order: order{id: o.ID, kind: o.Type, amount: o.Amount}, Attempt: fact.Attempt})
	case *domain.DiscrepancyRaised:
		require.Equal(w.t, domain.DisputeExceeds, fact.Discrepancy.Kind, "the acquirer is honest: %s", fact.Discrepancy.Detail)
	}
}

func (w *world) checkInvariants() {
	p, open := w.history.Payment, map[domain.OperationType]domain.Amount{}
	for _, id := range w.operations {
		if o := w.history.Operation(id); o.Status.Open() {
			open[o.Type] += o.Amount
		}
	}
	require.GreaterOrEqual(w.t, min(p.Captured, p.Capturable, p.Refunded, p.Refundable), domain.Amount(0))
	require.LessOrEqual(w.t, p.Captured+p.Capturable+open["capture"], p.Amount)
	require.LessOrEqual(w.t, p.Refunded+p.Refundable+open["refund"], p.Captured)
	require.Equal(w.t, open["refund"], -w.books[domain.PendingRefunds])
}

// deliver lets a call arrive, unless it is too old, and sends back the answer.
func (w *world) deliver(c *call, state domain.Verdict) {
	if w.now.Before(c.SendBy.Add(callLife)) {
		w.acquirer.take(c.order, w.now, state)
		c.arrived = true
		w.answer(*c, w.acquirer.outcome(c.id))
	}
}

func (w *world) answer(c call, outcome domain.Outcome) {
	w.news = append(w.news, domain.Report{Operation: c.id, Evidence: domain.Evidence{Source: domain.FromAttempt, Outcome: outcome, Attempt: c.ID}})
}

func (w *world) tell(id domain.OperationID, source domain.Source, outcome domain.Outcome) {
	w.news = append(w.news, domain.Report{Operation: id, Evidence: domain.Evidence{Source: source, Outcome: outcome}, ResendWindow: resendWindow})
}

// recover takes up what is due, and gets its answers from ask.
func (w *world) recover(ask func(domain.OperationID) domain.Outcome) {
	for _, id := range w.operations {
		if o := w.history.Operation(id); o.Due(w.now) && o.Unsent() {
			w.run(domain.Send{Operation: id}, true)
		} else if o.Due(w.now) {
			w.tell(id, domain.FromRecovery, ask(id))
		}
	}
}

// hear lets one piece of news reach the ledger. Only recovery offers to call again.
func (w *world) hear(news domain.Command) {
	report, _ := news.(domain.Report)
	w.run(news, report.Evidence.Source == domain.FromRecovery)
}

// drain delivers all that is under way, and lets the acquirer finish its work.
func (w *world) drain() {
	for i := range w.calls {
		w.deliver(&w.calls[i], domain.Done)
	}
	for _, o := range w.acquirer.orders {
		if o.open() {
			w.acquirer.move(o, domain.Done)
		}
	}
	news := w.news
	w.calls, w.news = nil, nil
	for _, n := range news {
		w.hear(n)
	}
}

// heal ends the faults. What recovery may no longer send, an operator fails.
func (w *world) heal() {
	for range 2 * policy.Budget {
		w.drain()
		w.now = w.now.Add(10 * time.Minute)
		w.recover(w.acquirer.outcome)
	}
	for _, id := range w.operations {
		w.tell(id, domain.FromWebhook, w.acquirer.outcome(id))
	}
	w.news = append(w.news, w.acquirer.dispute())
	w.drain()
	for _, id := range w.operations {
		if o := w.history.Operation(id); o.Status.Open() {
			require.True(w.t, o.NeedsOperator, "an open operation is in the queue")
			seen := domain.Sighting{Outcome: w.acquirer.outcome(id), Attempts: o.Attempts}
			w.run(domain.Resolve{Target: id, Outcome: domain.Failed, Sighting: seen}, false)
		}
	}
}
