package reports_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/projections/webhooks"
	"daybook/queries"
	"daybook/test/rig"
)

// The history crosses several spans and an export's pages, with rare values and clocks that disagree.
func TestALongHistory(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		s, start := openShop(t, in), time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)
		s.Must(rig.Open("seller"))
		sales := make([]pastSale, 1100)
		for i := range sales {
			sales[i] = pastSale{start.Add(time.Duration(i-i%7*2) * time.Minute), domain.CreatePayment{Amount: domain.Amount(i + 10), Currency: "USD"}}
			if i%300 == 7 {
				sales[i].Currency = "KWD"
			} else if i%170 == 3 {
				sales[i].Splits = domain.Splits{{Account: "seller", Amount: 5}}
			}
		}
		s.backdate(sales...)
		entries, payments := s.Entries(""), s.Payments("")
		require.Len(t, s.table("/v1/entries?limit=1"), len(entries))

		for _, minutes := range []int{-100, 252, 511, 770, 2000} {
			at := start.Add(time.Duration(minutes) * time.Minute)
			s.checkPast(entries, at)
			later := where(payments, func(p domain.Payment) bool { return !p.CreatedAt.Before(at) })
			assert.Equal(t, later, s.Payments("account=main&limit=400&from="+stamp(at)))
			assert.Equal(t, where(later, func(p domain.Payment) bool { return p.Currency == "KWD" }), s.Payments("currency=KWD&limit=1&from="+stamp(at)))
			s.checkStatement("seller", "&from="+stamp(at))
		}
		s.checkStatement("main", "&currency=KWD")
		assert.Equal(t, where(entries, func(e queries.Entry) bool { return e.Credit == "seller" }), s.Entries("account=seller&limit=2"))
		assert.Len(t, s.Events("actor=the+importer&type=payment.captured"), len(sales))

		live := s.summaries()
		in.Run(t, "rebuild", "summaries")
		assert.Equal(t, live, s.summaries())
	})
}

func (s *shop) checkPast(entries []queries.Entry, at time.Time) {
	s.t.Helper()
	want, got := map[string]int64{}, map[string]int64{}
	for _, e := range where(entries, func(e queries.Entry) bool { return !e.PostedAt.After(at) }) {
		want[string(e.Debit)+string(e.Currency)] += int64(e.Amount)
		want[string(e.Credit)+string(e.Currency)] += int64(e.Amount)
	}
	for _, b := range s.Balances("as_of=" + stamp(at)) {
		got[string(b.Account)+string(b.Currency)] = b.Balance.Int64()
	}
	assert.Equal(s.t, want, got, at)
}

func (s *shop) summaries() (rows []string) {
	conn := connect(s.t, s.in.DatabaseURL)
	for _, table := range []string{"summaries", "totals", "activity"} {
		rows = append(rows, column(s.t, conn, "SELECT t::text FROM daybook_read."+table+" t ORDER BY 1")...)
	}
	return rows
}

func where[T any](items []T, keep func(T) bool) []T {
	return append([]T(nil), slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })...)
}

func TestFollowingOneThing(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		s := openShop(t, in).trade()
		entries := s.Entries("")
		assert.Equal(t, where(entries, func(e queries.Entry) bool { return e.Payment == s.payment.ID }), s.Entries("limit=1&payment_id="+s.payment.ID.String()))
		for _, operation := range s.Operations("") {
			assert.Equal(t, where(entries, func(e queries.Entry) bool { return e.Operation == operation.ID }), s.Entries("operation_id="+operation.ID.String()))
		}
		assert.Equal(t, []string{"0.70", "0.30"}, s.table("/v1/entries?debit_id="+s.hold.String(), "amount"))
		assert.Equal(t, []string{"capture", "hold"}, s.table("/v1/operations?debit_id="+s.hold.String(), "type"))
		assert.Equal(t, []string{"hold.placed", "hold.captured"}, s.table(rig.HoldPath(s.hold)+"/events", "type"))
		assert.Len(t, rig.List[rig.Event](s.Client, rig.HoldPath(s.hold)+"/events?limit=1"), 2)
		assert.Equal(t, []string{"payout.paid"}, s.table("/v1/payouts/"+s.payout.String()+"/events", "type"))
	})
}

func TestSearch(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		s := openShop(t, in).trade()
		other := s.neighbour()
		for text, want := range map[string][]string{
			s.payment.ID.String():           {"payment id"},
			s.transfer.String():             {"transfer id"},
			s.hold.String():                 {"hold id"},
			s.payout.String():               {"payout id"},
			s.Operations("")[0].ID.String(): {"operation id"},
			s.Disputes("")[0].ID.String():   {"dispute id"},
			s.Events("")[0].ID.String():     {"event id"},
			s.receiveWebhook("evt_1"):       {"event id"},
			"evt_1":                         {"event webhook_id"},
			"order-1":                       {"payment reference"},
			"ch_1":                          {"operation processor_reference"},
			"dp_1":                          {"operation processor_reference", "dispute processor_reference"},
			"rent":                          {"operation idempotency_key", "account name"},
			"fees:external":                 {"account name"},
			"order":                         nil,
		} {
			assert.Equal(t, want, s.table("/v1/search?q="+text, "type", "matched"), text)
			assert.Len(t, rig.Read[queries.List[queries.Hit]](s.Client, "/v1/search?q="+text).Data, len(want), text)
			assert.Empty(t, other.table("/v1/search?q="+text), text)
		}
	})
}

func TestSearchFindsOutboundWebhooks(t *testing.T) {
	t.Parallel()
	s := openShop(t, rig.Install(t, rig.Postgres))
	receiver := s.Subscribe("payment.captured")
	s.Must(rig.Sale("order-1", 100))
	delivery := s.AwaitDeliveries(receiver, webhooks.Succeeded, 1)[0]
	assert.Equal(t, []string{"event", "webhook_delivery"}, s.table("/v1/search?q="+delivery.Event.String(), "type"))
	assert.Equal(t, []string{"webhook_delivery"}, s.table("/v1/search?q="+delivery.ID.String(), "type"))
	assert.Equal(t, []string{"webhook_endpoint"}, s.table("/v1/search?q="+receiver.ID.String(), "type"))
	assert.Equal(t, []string{delivery.ID.String()}, s.table("/v1/webhook-deliveries", "id"))
	assert.Equal(t, []string{receiver.ID.String()}, s.table("/v1/webhook-endpoints", "id"))
}

// receiveWebhook logs an inbound webhook, and returns its subject.
func (s *shop) receiveWebhook(id string) string {
	tenant := s.Events("")[0].Tenant
	subject := domain.ExternalProcessor.Webhook(tenant, id)
	s.append(s.openLog(), domain.Record(
		domain.Header{ID: subject.Stream, Tenant: tenant, Subject: subject, Time: domain.Instant(time.Now()), Actor: "processor:external"},
		&domain.WebhookReceived{Processor: domain.ExternalProcessor, Notice: domain.Notice{WebhookID: id, Kind: domain.NoticePayment, Object: "x"}},
	)[0])
	return subject.String()
}
