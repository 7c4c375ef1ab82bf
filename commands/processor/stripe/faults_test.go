package stripe_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor"
	"daybook/domain"
	"daybook/test/stripetest"
)

// writes prepare each kind of write, and give the books after it has taken effect once.
var writes = map[string]func(account) (processor.Request, stripetest.Books){
	"sale": func(account) (processor.Request, stripetest.Books) {
		return opening(domain.OperationSale, stripetest.Card), stripetest.Books{Intents: 1, Captured: 1000}
	},
	"authorization": func(account) (processor.Request, stripetest.Books) {
		return opening(domain.OperationAuthorize, stripetest.Card), stripetest.Books{Intents: 1, Held: 1000}
	},
	"second capture": func(a account) (processor.Request, stripetest.Books) {
		return a.partlyCaptured().capture(100, 100), stripetest.Books{Intents: 1, Held: 800, Captured: 200}
	},
	"release": func(a account) (processor.Request, stripetest.Books) {
		return a.partlyCaptured().void(100), stripetest.Books{Intents: 1, Captured: 100}
	},
	"cancel": func(a account) (processor.Request, stripetest.Books) {
		return a.open(domain.OperationAuthorize, stripetest.Card).void(0), stripetest.Books{Intents: 1}
	},
	"refund": func(a account) (processor.Request, stripetest.Books) {
		return a.open(domain.OperationSale, stripetest.Card).refund(300), stripetest.Books{Intents: 1, Captured: 1000, Refunded: 300}
	},
}

func (a account) partlyCaptured() payment {
	p := a.open(domain.OperationAuthorize, stripetest.CardMulticapture)
	a.send(p.capture(100, 0), domain.Done)
	return p
}

// forEachWrite runs a story for each kind of write, with search lagging. The story must end with one effect.
func forEachWrite(t *testing.T, story func(account, processor.Request)) {
	for name, prepare := range writes {
		t.Run(name, func(t *testing.T) {
			a := newAccount(t)
			a.LagSearch(30 * time.Hour)
			request, want := prepare(a)
			story(a, request)
			a.observe(request, domain.Done)
			require.Equal(t, want, a.Books(request.Payment.String()))
		})
	}
}

func TestActedButDidNotSaySo(t *testing.T) {
	for _, fault := range []stripetest.Fault{stripetest.LostReply, stripetest.BadGateway, stripetest.ErrorAfterActing} {
		t.Run(string(fault), func(t *testing.T) {
			forEachWrite(t, func(a account, request processor.Request) {
				a.observe(request, domain.NotFound) // leaves a used connection, on which net/http would like to retry
				before := a.Writes()
				a.Fail(fault)
				a.send(request, domain.Unsure)
				assert.Equal(a.t, before+1, a.Writes())
			})
		})
	}
}

func TestTurnedAway(t *testing.T) {
	forEachWrite(t, func(a account, request processor.Request) {
		a.Fail(stripetest.RateLimited, stripetest.LockTimeout, stripetest.LostRequest)
		a.send(request, domain.NotExecuted)
		a.send(request, domain.NotExecuted)
		a.send(request, domain.Unsure)
		a.observe(request, domain.NotFound)
		a.send(request, domain.Done)
	})
}

func TestWrongKey(t *testing.T) {
	forEachWrite(t, func(a account, request processor.Request) {
		stranger := account{a.Server, a.t, connect(a.t, a.URL, "sk_test_revoked")}
		stranger.send(request, domain.NotExecuted)
		stranger.observe(request, domain.Unsure)
		a.send(request, domain.Done)
	})
}

func TestSavedErrorStaysUnsure(t *testing.T) {
	forEachWrite(t, func(a account, request processor.Request) {
		a.Fail(stripetest.ErrorWithoutActing)
		a.send(request, domain.Unsure)
		a.observe(request, domain.NotFound)
		assert.Equal(a.t, "api_error (HTTP 500)", a.send(request, domain.Unsure).Reason)
		a.outliveKey(&request)
		a.send(request, domain.Done)
	})
}

func TestActedAfterNotFound(t *testing.T) {
	for fault, reason := range map[stripetest.Fault]string{
		stripetest.StillRunning:    "idempotency_key_in_use (HTTP 409)",
		stripetest.ErrorThenActing: "api_error (HTTP 500)",
	} {
		t.Run(string(fault), func(t *testing.T) {
			forEachWrite(t, func(a account, request processor.Request) {
				a.Fail(fault)
				a.send(request, domain.Unsure)
				a.observe(request, domain.NotFound)
				assert.Equal(a.t, reason, a.send(request, domain.Unsure).Reason)
				a.Finish()
			})
		})
	}
}

func TestExpiredKeyRepeatsNothing(t *testing.T) {
	forEachWrite(t, func(a account, request processor.Request) {
		assert.LessOrEqual(a.t, a.adapter.Traits().ResendWindow, 12*time.Hour)
		a.Fail(stripetest.LostReply)
		a.send(request, domain.Unsure)
		a.outliveKey(&request)
		a.FailReads(true)
		a.send(request, domain.NotExecuted)
		a.observe(request, domain.Unsure)
		a.FailReads(false)
		a.send(request, domain.Done)
	})
}

// The test above means something only if the fake does forget.
func TestFakeForgetsKeys(t *testing.T) {
	a := newAccount(t)
	sale := opening(domain.OperationSale, stripetest.Card)
	a.send(sale, domain.Done)
	a.Advance(24 * time.Hour) // behind the adapter's back
	a.send(sale, domain.Done)
	assert.Equal(t, 2, a.Books(sale.Payment.String()).Intents)
}

func TestChangedParametersAreUnsure(t *testing.T) {
	a := newAccount(t)
	sale := opening(domain.OperationSale, stripetest.Card)
	a.send(sale, domain.Done)
	sale.Amount++
	assert.Equal(t, "idempotency_error (HTTP 400)", a.send(sale, domain.Unsure).Reason)
	a.requireBooks(sale.Payment, 0, 1000, 0)
}

func TestAnySequenceHasOneEffect(t *testing.T) {
	faults := []stripetest.Fault{
		stripetest.ErrorWithoutActing, stripetest.ErrorAfterActing, stripetest.ErrorThenActing, stripetest.StillRunning,
		stripetest.LostReply, stripetest.LostRequest, stripetest.BadGateway, stripetest.RateLimited,
	}
	for seed := range uint64(20) {
		forEachWrite(t, func(a account, request processor.Request) {
			a.t.Log("seed", seed)
			random := rand.New(rand.NewPCG(seed, 0))
			const rounds = 4
			for range rounds {
				a.Fail(faults[random.IntN(len(faults))])
			}
			for range rounds + 1 {
				for range 1 + random.IntN(3) {
					assert.NotEqual(a.t, domain.Declined, a.adapter.Send(a.t.Context(), request).Verdict)
					assert.NotEqual(a.t, domain.Declined, a.adapter.Observe(a.t.Context(), request).Verdict)
				}
				a.Finish()
				a.outliveKey(&request)
			}
		})
	}
}
