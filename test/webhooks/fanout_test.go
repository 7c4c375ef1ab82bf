package webhooks_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/projections/webhooks"
	"daybook/test/rig"
)

func TestCopiesAndForgeriesAreNotDelivered(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		in.NATSURL = rig.StartNATS(t).URL()
		s, js := newShop(t, in, start(t, in)), rig.JetStream(t, in.NATSURL)
		r := s.Subscribe()
		s.sell(1)
		event, forgedID := r.Await(t, 1)[0], uuid.NewString()
		publish := func(id string, body []byte) *jetstream.PubAck {
			ack, err := js.Publish(t.Context(), "daybook."+s.tenant.Name+"."+string(captured), body, jetstream.WithMsgID(id))
			require.NoError(t, err)
			return ack
		}
		// NATS tells an operator who publishes an event again that it was dropped, until its window has passed.
		rig.Await(t, "the duplicate window to pass", func() bool { return !publish(event.ID.String(), event.Raw).Duplicate })
		awaitConsumer(t, js, "the copy to be taken", drained)
		publish(forgedID, bytes.ReplaceAll(event.Raw, []byte(event.ID.String()), []byte(forgedID)))
		awaitConsumer(t, js, "the forgery to be taken", drained)

		s.sell(1)
		s.CheckWebhooks(r)
		assert.Len(t, r.Calls(), 2)
	})
}

func TestRolledBackAppendSendsNothing(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	in.NATSURL = rig.StartNATS(t).URL()
	s := newShop(t, in, start(t, in))
	r := s.Subscribe()
	_, err := s.database().Exec(t.Context(), `
		CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE EXCEPTION ''refused at commit''; END';
		CREATE CONSTRAINT TRIGGER doom AFTER INSERT ON daybook.events INITIALLY DEFERRED
		FOR EACH ROW WHEN (position('doomed' IN NEW.data) > 0) EXECUTE FUNCTION refuse()`)
	require.NoError(t, err)

	doomed := s.Once(rig.Create("order", domain.CreatePayment{Amount: 1000, Reference: "doomed"}))
	require.Equal(t, http.StatusServiceUnavailable, doomed.Status)
	s.sell(1)
	s.CheckWebhooks(r)
	s.CheckStream(in.NATSURL)
	assert.Len(t, r.Calls(), 1)
	assert.NotContains(t, rig.Published(t, in.NATSURL), "doomed")
}

func payoutsWebhooksAreAsOfTheirEvents(t *testing.T, s shop) {
	bank := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"status": "succeeded", "amount": 400, "currency": "USD", "reference": "po_1"}`)
	}))
	t.Cleanup(bank.Close)
	s.in.Run(t, "processors", "add", "bank", "--tenant", s.tenant.Name, "--kind", "http", "--url", bank.URL)
	s.sell(1)
	r := s.Subscribe("payout.accepted", "payout.paid")
	r.Answer(rig.Status(http.StatusInternalServerError))
	s.Race(rig.Post("week-1", "/v1/payouts", domain.Payout{Account: "main", Amount: 400, Currency: "USD", Processor: "bank", Destination: "ba_1"}))
	s.AwaitDeliveries(r, webhooks.Failed, 2)
	r.Answer(rig.Status(http.StatusOK))
	s.post(r.Path()+"/replays", everything)

	statuses := map[domain.EventType]domain.OperationStatus{"payout.accepted": domain.Pending, "payout.paid": domain.Succeeded}
	for _, call := range r.Await(t, 2*4) {
		assert.Equal(t, s.Events("type=" + string(call.Type))[0], call.Event)
		assert.Equal(t, statuses[call.Type], call.Data.Operation.Status)
	}
}
