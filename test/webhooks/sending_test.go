package webhooks_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/projections/webhooks"
	"daybook/queries"
	"daybook/test/rig"
)

var everything = object{"from": "2000-01-01T00:00:00Z", "to": "3000-01-01T00:00:00Z", "reason": "the receiver is mended"}

func TestSending(t *testing.T) {
	scenarios{
		"signatures follow a rotation":                      signaturesFollowARotation,
		"an event meets the endpoints of its moment":        eventMeetsEndpointsOfItsMoment,
		"failures run out, and are replayed":                failuresRunOutAndAreReplayed,
		"Retry-After puts a retry off":                      retryAfterPutsOff,
		"410 disables":                                      goneDisables,
		"a backlog waits for its endpoint, or ends with it": backlogFollowsItsEndpoint,
		"a hanging endpoint holds up no other":              hangingHoldsUpNoOther,
		"a payout's webhooks are as of their events":        payoutsWebhooksAreAsOfTheirEvents,
	}.run(t)
}

func signaturesFollowARotation(t *testing.T, s shop) {
	r := s.Subscribe(captured)
	secrets := []domain.SigningSecret{r.Secret}
	accepted := func() (by []bool) {
		n := len(r.Calls())
		s.sell(1)
		call := r.Await(t, n+1)[n]
		for _, secret := range secrets {
			by = append(by, call.SignedWith(secret))
		}
		return by
	}
	assert.Equal(t, []bool{true}, accepted(), "before")

	secrets = append(secrets, s.post(r.Path()+"/rotations", nil).Secret)
	assert.Equal(t, []bool{true, true}, accepted(), "during")

	brief := s.post(r.Path()+"/rotations", object{"overlap_seconds": 1})
	secrets = append(secrets, brief.Secret)
	rig.Await(t, "the overlap to end", func() bool { return time.Now().After(brief.Endpoint.OverlapEndsAt) })
	assert.Equal(t, []bool{false, false, true}, accepted(), "after")
}

func eventMeetsEndpointsOfItsMoment(t *testing.T, s shop) {
	s.sell(1)
	all, some := s.Subscribe(), s.Subscribe(captured)
	payment := s.Must(rig.Sale("wanted", 1000)).Payment
	s.Must(rig.Refund("unwanted", payment.ID, 1))
	s.post(some.Path()+"/changes", object{"types": []string{"payment.refunded"}, "disabled": true})
	s.Must(rig.Refund("disabled", payment.ID, 1))
	s.post(some.Path()+"/changes", object{"disabled": false})
	s.sell(1)
	refund := s.Must(rig.Refund("wanted", payment.ID, 1)).Operation

	s.CheckWebhooks(all)
	s.AwaitDeliveries(some, webhooks.Succeeded, 2)
	deliveries := s.Deliveries(some, "limit=1")
	require.Len(t, deliveries, 2)
	assert.Equal(t, []domain.EventID{domain.EventID(refund.ID), domain.EventID(payment.ID)}, []domain.EventID{deliveries[0].Event, deliveries[1].Event})
	assert.Len(t, rig.List[queries.Delivery](s.Client, "/v1/webhook-deliveries?limit=1&event_id="+deliveries[0].Event.String()), 2)
}

func failuresRunOutAndAreReplayed(t *testing.T, s shop) {
	r := s.Subscribe()
	r.Answer(rig.Status(http.StatusInternalServerError))
	s.sell(3)
	failed := s.AwaitDeliveries(r, webhooks.Failed, 3)
	require.Len(t, failed[0].Attempts, 3)
	assert.Equal(t, http.StatusInternalServerError, failed[0].Attempts[2].Status)
	assert.GreaterOrEqual(t, failed[0].Attempts[2].At.Sub(failed[0].Attempts[1].At), 20*time.Millisecond)
	assert.Zero(t, failed[0].NextAttemptAt)

	r.Answer(rig.Status(http.StatusNoContent))
	one := rig.Post("again", "/v1/webhook-deliveries/"+failed[0].ID.String()+"/replays", object{"reason": "a ticket"})
	asked := s.Operation(s.Must(one).Operation.ID)
	assert.Equal(t, []any{domain.OperationReplayWebhooks, "a ticket", domain.Actor("admin")}, []any{asked.Type, asked.Reason, asked.Actor})
	s.AwaitDeliveries(r, webhooks.Succeeded, 1)
	assert.True(t, s.Must(one).Replayed)

	s.post(r.Path()+"/replays", object{"from": failed[1].OccurredAt, "to": everything["to"], "reason": "a range"})
	s.AwaitDeliveries(r, webhooks.Succeeded, 2)
	assert.Equal(t, failed[2:], s.Deliveries(r, "status=failed"))

	s.post(r.Path()+"/replays", everything)
	s.CheckWebhooks(r)
	assert.Len(t, r.Calls(), 3*3+3)
}

// busy asks for a pause.
func busy(seconds string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", seconds)
		w.WriteHeader(http.StatusTooManyRequests)
	}
}

// awaitAttempt returns a receiver's newest delivery, once that has been tried.
func (s shop) awaitAttempt(r *rig.Receiver) (delivery queries.Delivery) {
	s.t.Helper()
	rig.Await(s.t, "an attempt", func() bool {
		if all := s.Deliveries(r, ""); len(all) > 0 {
			delivery = all[0]
		}
		return len(delivery.Attempts) > 0
	})
	return delivery
}

func retryAfterPutsOff(t *testing.T, s shop) {
	r := s.Subscribe()
	r.Answer(busy("3600"))
	s.sell(1)
	delivery := s.awaitAttempt(r)
	assert.Equal(t, webhooks.Pending, delivery.Status)
	assert.WithinRange(t, delivery.NextAttemptAt, delivery.Attempts[0].At.Add(time.Hour), time.Now().Add(67*time.Minute))
}

func goneDisables(t *testing.T, s shop) {
	gone, owner := s.Subscribe(captured), s.Subscribe("webhook_endpoint.changed")
	gone.Answer(rig.Status(http.StatusGone))
	s.sell(1)
	assert.Len(t, s.AwaitDeliveries(gone, webhooks.Failed, 1)[0].Attempts, 1)
	news := owner.Await(t, 1)[0]
	assert.Equal(t, domain.SystemActor, news.Actor)
	assert.Equal(t, domain.Disabled, news.Data.Endpoint.Status)
	assert.Equal(t, *news.Data.Endpoint, rig.Read[domain.Endpoint](s.Client, gone.Path()))
}

func backlogFollowsItsEndpoint(t *testing.T, s shop) {
	paused, deleted, release := s.Subscribe(captured), s.Subscribe(captured), make(chan struct{})
	for _, r := range []*rig.Receiver{paused, deleted} {
		r.Answer(func(w http.ResponseWriter, request *http.Request) {
			select {
			case <-release:
			case <-request.Context().Done():
			}
			busy("1")(w, request)
		})
	}
	s.sell(1)
	paused.Await(t, 1)
	deleted.Await(t, 1)
	s.post(paused.Path()+"/changes", object{"disabled": true})
	s.post(deleted.Path()+"/deletions", nil)
	require.Len(t, rig.List[domain.Endpoint](s.Client, endpoints), 1)
	close(release)

	s.AwaitDeliveries(deleted, webhooks.Canceled, 1)
	assert.Len(t, deleted.Calls(), 1)
	assert.Len(t, paused.Calls(), 1)
	moved := rig.NewReceiver(t)
	s.post(paused.Path()+"/changes", object{"disabled": false, "url": moved.URL})
	assert.True(t, moved.Await(t, 1)[0].SignedWith(paused.Secret))
}

func hang(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }

func hangingHoldsUpNoOther(t *testing.T, s shop) {
	hanging := s.Subscribe(captured)
	hanging.Answer(hang)
	healthy := s.Subscribe()
	s.sell(3 * webhooks.MaxCalls)
	s.CheckWebhooks(healthy)

	calls, open := hanging.Await(t, 1), 0
	for _, call := range calls {
		if call.Request.Context().Err() == nil {
			open++
		}
	}
	assert.LessOrEqual(t, open, webhooks.MaxCalls)
	assert.Len(t, s.Deliveries(hanging, "status=pending"), 3*webhooks.MaxCalls)
	s.post(hanging.Path()+"/deletions", nil)
}

func TestLoopbackIsRefusedUnlessAllowed(t *testing.T) {
	t.Parallel()
	in, proxy := rig.Install(t, rig.Postgres), rig.NewReceiver(t)
	in.Env = []string{"HTTP_PROXY=" + proxy.URL, "NO_PROXY=", "no_proxy="}
	s := newShop(t, in, in.Start(t))
	r := s.Subscribe()
	s.sell(1)
	delivery := s.awaitAttempt(r)
	assert.Equal(t, webhooks.AddressRefused, delivery.Attempts[0].Fault)
	assert.GreaterOrEqual(t, delivery.NextAttemptAt.Sub(delivery.Attempts[0].At), 5*time.Second, "the default schedule")
	assert.Empty(t, append(r.Calls(), proxy.Calls()...))
}

func TestNoDispatchLeavesDeliveriesToAnotherNode(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	s := newShop(t, in, start(t, in, "--no-dispatch"))
	r := s.Subscribe()
	for n := range 3 {
		s.sell(1)
		s.AwaitDeliveries(r, webhooks.Pending, n+1)
	}
	assert.Empty(t, r.Calls())
	start(t, in)
	s.CheckWebhooks(r)
}
