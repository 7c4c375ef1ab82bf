package reports_test

import (
	"encoding/csv"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/eventstore/esdb"
	"daybook/eventstore/postgres"
	"daybook/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// shop is a tenant on a running node.
type shop struct {
	*rig.Client
	t      *testing.T
	in     *rig.Installation
	node   *rig.Node
	tenant rig.Tenant

	payment                domain.Payment
	transfer, hold, payout domain.Subject
}

func openShop(t *testing.T, in *rig.Installation) *shop {
	t.Helper()
	return (&shop{t: t, in: in, node: in.Start(t, rig.AllowLoopback)}).neighbour()
}

// neighbour is a new tenant on the same node.
func (s *shop) neighbour() *shop {
	tenant := s.in.NewTenant(s.t)
	return &shop{Client: s.node.Client(s.t, tenant.Key), t: s.t, in: s.in, node: s.node, tenant: tenant}
}

// trade moves money in every way, and in currencies of 0, 2 and 3 digits.
func (s *shop) trade() *shop {
	s.t.Helper()
	s.Must(rig.Open("seller"))
	s.Must(rig.Post("rent", "/v1/accounts", domain.OpenAccount{Name: "rent", Type: domain.Expense}))
	s.Must(rig.Create("yen", domain.CreatePayment{Amount: 80, Currency: "JPY"}))
	s.Must(rig.Create("dinar", domain.CreatePayment{Amount: 1234, Currency: "KWD"}))
	s.payment = s.Must(rig.Create("dollar", domain.CreatePayment{
		Amount: 1234, Reference: "order-1", ProcessorReference: "ch_1", Splits: domain.Splits{{Account: "seller", Amount: 205}},
	})).Payment
	s.Must(rig.Refund("return", s.payment.ID, 34))
	s.Must(rig.Post("dispute", rig.PaymentPath(s.payment.ID)+"/disputes", domain.DisputeReport{
		Reference: "dp_1", Status: domain.DisputeOpen, Movements: []domain.Movement{{ID: "m1", Amount: -100, Fee: 15}},
	}))
	s.transfer = s.Must(rig.Transfer("transfer", "main", "seller", 50)).Operation.Debit
	s.hold = s.Must(rig.Hold("hold", "main", "seller", 70)).Operation.Debit
	s.Must(rig.CaptureHold("take", s.hold, 30))
	s.payout = s.Must(rig.Payout("payout", "seller", 60)).Operation.Debit
	s.adjust("rent", "seller", 900, nil)
	return s
}

func (s *shop) adjust(debit, credit domain.Account, amount domain.Amount, effective *time.Time) {
	s.t.Helper()
	s.Must(rig.Post(uuid.NewString(), "/v1/adjustments", domain.Adjust{
		Reason: "a correction", EffectiveAt: effective, Postings: []domain.Posting{{Debit: debit, Credit: credit, Amount: amount, Currency: "USD"}},
	}))
}

// pastSale is a payment that was made at some time.
type pastSale struct {
	at time.Time
	domain.CreatePayment
}

func soldAt(t *testing.T, at string, amount domain.Amount) pastSale {
	t.Helper()
	parsed, err := time.Parse(time.RFC3339, at)
	require.NoError(t, err)
	return pastSale{parsed, domain.CreatePayment{Amount: amount, Currency: "USD"}}
}

// backdate writes sales straight to the log, as an import would.
func (s *shop) backdate(sales ...pastSale) {
	s.t.Helper()
	store, tenant := s.openLog(), s.Events("")[0].Tenant
	for _, sale := range sales {
		id := domain.PaymentID(uuid.New())
		sale.Processor = domain.ExternalProcessor
		at := domain.Occasion{ID: domain.OperationID(id), Now: sale.at, Processor: domain.ProcessorSetup{Kind: domain.KindExternal}}
		facts, err := new(domain.History).Decide(sale.CreatePayment, at)
		require.NoError(s.t, err)
		header := domain.Header{ID: domain.EventID(id), Tenant: tenant, Subject: id.Subject(), Time: domain.Instant(sale.at), Actor: "the importer"}
		s.append(store, domain.Record(header, facts...)[0])
	}
}

// append starts a stream.
func (s *shop) append(store eventstore.Store, event domain.Event) {
	s.t.Helper()
	data, err := event.Encode()
	require.NoError(s.t, err)
	require.NoError(s.t, store.Append(s.t.Context(), eventstore.Append{
		Stream: event.Subject.Stream, Expected: -1, Events: []eventstore.Event{{ID: eventstore.ID(event.ID), Data: data}},
	}))
}

func (s *shop) openLog() eventstore.Store {
	if s.in.EventStoreURL != "" {
		store, err := esdb.Open(s.t.Context(), s.in.EventStoreURL)
		require.NoError(s.t, err)
		s.t.Cleanup(store.Close)
		return store
	}
	pool, err := database.Open(s.t.Context(), s.in.DatabaseURL, 4)
	require.NoError(s.t, err)
	s.t.Cleanup(pool.Close)
	store, err := postgres.Open(s.t.Context(), pool)
	require.NoError(s.t, err)
	s.t.Cleanup(store.Close)
	return store
}

func asCSV(path string) rig.Request {
	request := rig.Get(path)
	request.Header = http.Header{"Accept": {"text/csv"}}
	return request
}

// table returns some columns of a list's CSV, each row joined by spaces.
func (s *shop) table(path string, columns ...string) (rows []string) {
	s.t.Helper()
	records, err := csv.NewReader(strings.NewReader(s.Must(asCSV(path)).Body)).ReadAll()
	require.NoError(s.t, err)
	require.Subset(s.t, records[0], columns, path)
	for _, record := range records[1:] {
		cells := make([]string, len(columns))
		for i, column := range columns {
			cells[i] = record[slices.Index(records[0], column)]
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	return rows
}

func stamp(t time.Time) string { return url.QueryEscape(t.Format(time.RFC3339Nano)) }
