package model

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"daybook/domain"
)

// worlds are payments that have lived through faults, and then been left to heal. Those of different numbers share no IDs.
func worlds(number int) *rapid.Generator[*world] {
	return rapid.Custom(func(t *rapid.T) *world { return live(t, byte(number)) })
}

func live(t *rapid.T, number byte) *world {
	w := &world{t: t, number: number, now: timeOf(0), books: map[domain.Account]domain.Amount{}}
	mode := pick(t, domain.CaptureAutomatic, domain.CaptureManual)
	w.run(domain.CreatePayment{Amount: 10, Currency: "USD", Processor: "acquirer", Capture: mode, ExpiresAt: new(timeOf(1))}, !oneIn(t, 4, "no room"))
	for range 150 {
		pick(t, w.carryNews, w.carryCall, w.request, w.ask, w.carryNews, w.wait, w.work)()
	}
	w.heal()
	return w
}

func pick[T any](t *rapid.T, choices ...T) T { return choices[index(t, choices)] }

func index[T any](t *rapid.T, items []T) int {
	return rapid.IntRange(0, len(items)-1).Draw(t, "choice")
}

func (w *world) request() {
	amount := pick[domain.Amount](w.t, 2, 3, 5, 10)
	w.run(pick[domain.Command](w.t,
		domain.Refund{Amount: amount}, domain.Capture{Amount: amount}, domain.Expire{}, domain.Capture{Amount: amount, Final: true}, domain.Void{},
	), !oneIn(w.t, 4, "no room"))
}

func (w *world) wait() {
	w.now = w.now.Add(pick(w.t, time.Second, 20*time.Second, 10*time.Minute, keyLife))
}

// ask may get no answer, or one from a search that lags.
func (w *world) ask() {
	w.recover(func(id domain.OperationID) domain.Outcome {
		return pick(w.t, w.acquirer.outcome(id), domain.Outcome{Verdict: domain.NotFound}, domain.Outcome{Verdict: domain.Unsure})
	})
}

func (w *world) carryCall() {
	if len(w.calls) == 0 {
		return
	}
	i := index(w.t, w.calls)
	switch c := &w.calls[i]; pick(w.t, "deliver", "time out", "turn away", "lose") {
	case "deliver":
		w.deliver(c, pick(w.t, domain.Done, domain.Done, domain.InProgress, domain.AwaitsCustomer, domain.Declined))
		return // and a copy may arrive later
	case "time out":
		w.answer(*c, domain.Outcome{Verdict: domain.Unsure})
		return
	case "turn away":
		if !c.arrived {
			w.answer(*c, domain.Outcome{Verdict: domain.NotExecuted})
		}
	}
	w.calls = slices.Delete(w.calls, i, i+1)
}

func (w *world) carryNews() {
	if len(w.news) == 0 {
		return
	}
	i := index(w.t, w.news)
	news, fate := w.news[i], pick(w.t, "deliver", "duplicate", "lose")
	if fate != "duplicate" {
		w.news = slices.Delete(w.news, i, i+1)
	}
	if fate != "lose" {
		w.hear(news)
	}
}

// work lets the acquirer act unasked, and send a webhook about it.
func (w *world) work() {
	if len(w.acquirer.orders) == 0 {
		return
	}
	switch o := pick(w.t, w.acquirer.orders...); {
	case oneIn(w.t, 8, "dispute"):
		w.acquirer.escalate()
		w.news = append(w.news, w.acquirer.dispute())
	case o.open():
		w.acquirer.move(o, pick(w.t, domain.Done, domain.Declined))
		w.tell(o.id, domain.FromWebhook, w.acquirer.outcome(o.id))
	default:
		w.acquirer.bounce(o)
		w.tell(o.id, domain.FromWebhook, w.acquirer.outcome(o.id))
	}
}

func TestMoneyMovesOnceWhateverTheNetworkDoes(t *testing.T) {
	t.Parallel()
	met := map[domain.EventType]bool{}
	rapid.Check(t, func(t *rapid.T) {
		for _, w := range rapid.SliceOfN(worlds(0), 10, 10).Draw(t, "worlds") {
			for _, o := range w.acquirer.orders {
				require.LessOrEqual(t, o.effects, 1)
			}
			for _, id := range w.operations {
				o := w.history.Operation(id)
				require.False(t, o.Status.Open())
				// An authorization that a void has overtaken reads as cancelled, and holds nothing on either side.
				if o.Type != domain.OperationAuthorize || o.Failure != "the payment was cancelled" {
					require.Equal(t, w.acquirer.outcome(id).Verdict == domain.Done, o.Status == domain.Succeeded, "%+v", o.Progress)
				}
			}
			require.Equal(t, w.acquirer.balance, w.books["processor:acquirer"])
			require.Zero(t, w.books[domain.PendingRefunds])
			for _, c := range w.commits {
				met[c.events[len(c.events)-1].Fact.Type()] = true
			}
		}
	})
	for _, kind := range []domain.EventType{
		"payment.captured", "payment.declined", "payment.voided", "payment.expired", "payment.refunded", "refund.failed", "refund.reversed",
		"operation.unknown", "operation.needs_operator", "operation.failed", "dispute.won", "discrepancy.raised",
	} {
		assert.True(t, met[kind], "no world met %s", kind)
	}
}

// GoString keeps rapid from printing a whole world.
func (w *world) GoString() string { return w.id.String() }
