package api

import (
	"context"
	"encoding"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/gorilla/mux"

	"daybook/domain"
	"daybook/queries"
)

const queryTimeout = 15 * time.Second

// question is a query as it arrives.
type question struct {
	*parameters
	view    queries.View
	request *http.Request
}

// pathID reads the ID in the path. What is not an ID of the right kind names nothing.
func (q question) pathID(into encoding.TextUnmarshaler) {
	if into.UnmarshalText([]byte(mux.Vars(q.request)["id"])) != nil && q.err == nil {
		q.err = queries.ErrNotFound
	}
}

// reading fetches the answer to a question whose parameters have all been accepted.
type reading[T any] func(context.Context) (T, error)

// query makes a handler of a function that reads a question's parameters.
func query[T any](plan func(question) reading[T]) handler {
	return func(w http.ResponseWriter, r *http.Request, key domain.Key) error {
		p := readParameters(r)
		view := queries.View{Tenant: key.Tenant, Eventual: oneOf(p, "consistency", "fresh", "eventual") == "eventual"}
		read := plan(question{p, view, r})
		if err := p.finish(); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(r.Context(), queryTimeout)
		defer cancel()
		result, err := read(ctx)
		if err == nil {
			writeJSON(w, http.StatusOK, &result)
		}
		return err
	}
}

// list reads a page of whatever passes a filter.
func list[Filter, Item any](
	q question, filter Filter, fetch func(context.Context, queries.View, Filter, queries.Page) (queries.List[Item], error),
) reading[queries.List[Item]] {
	page := q.page()
	return func(ctx context.Context) (queries.List[Item], error) { return fetch(ctx, q.view, filter, page) }
}

func (s *server) getPayment(q question) reading[domain.Payment] {
	var id domain.PaymentID
	q.pathID(&id)
	return func(ctx context.Context) (domain.Payment, error) { return s.Reader.Payment(ctx, q.view, id) }
}

func (s *server) getOperation(q question) reading[domain.Operation] {
	var id domain.OperationID
	q.pathID(&id)
	return func(ctx context.Context) (domain.Operation, error) { return s.Reader.Operation(ctx, q.view, id) }
}

func (s *server) listPayments(q question) reading[queries.List[domain.Payment]] {
	return list(q, queries.PaymentFilter{
		Status:    oneOf(q.parameters, "status", domain.PaymentStatuses...),
		Reference: q.text("reference"),
		Currency:  q.currency(),
		Account:   domain.Account(q.text("account")),
		Created:   q.period(),
		Metadata:  q.metadata(),
	}, s.Reader.Payments)
}

func (s *server) listTimeline(q question) reading[queries.List[jsontext.Value]] {
	var id domain.PaymentID
	q.pathID(&id)
	return list(q, id, s.Reader.Timeline)
}

func (s *server) listOperations(q question) reading[queries.List[domain.Operation]] {
	return list(q, queries.OperationFilter{
		Status:             oneOf(q.parameters, "status", domain.OperationStatuses...),
		Type:               oneOf(q.parameters, "type", domain.OperationTypes...),
		ProcessorReference: q.text("processor_reference"),
		Key:                q.key("idempotency_key"),
		Payment:            filterID[domain.PaymentID](q.parameters, "payment_id"),
	}, s.Reader.Operations)
}

func (s *server) listEntries(q question) reading[queries.List[queries.Entry]] {
	return list(q, queries.EntryFilter{
		Account:  domain.Account(q.text("account")),
		Currency: q.currency(),
		Posted:   q.period(),
	}, s.Reader.Entries)
}

func (s *server) listBalances(q question) reading[queries.List[queries.Balance]] {
	return list(q, queries.BalanceFilter{
		Account:  domain.Account(q.text("account")),
		Prefix:   q.text("prefix"),
		Currency: q.currency(),
		Negative: q.flag("negative"),
	}, s.Reader.Balances)
}

func (s *server) listEvents(q question) reading[queries.List[jsontext.Value]] {
	return list(q, queries.EventFilter{
		Type:  oneOf(q.parameters, "type", domain.EventTypes()...),
		Actor: domain.Actor(q.text("actor")),
	}, s.Reader.Events)
}
