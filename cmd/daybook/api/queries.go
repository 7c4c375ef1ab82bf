package api

import (
	"cmp"
	"context"
	"encoding"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/gorilla/mux"

	"daybook/domain"
	"daybook/queries"
	"daybook/queries/export"
)

const queryTimeout = 15 * time.Second

// question is a query as it arrives.
type question struct {
	*parameters
	view queries.View
	path map[string]string
	// export is set if the whole of a list is wanted.
	export *queries.Page
}

// textual is a pointer to an ID that can be read from text.
type textual[ID any] interface {
	*ID
	encoding.TextUnmarshaler
}

// pathID reads the ID in the path. What is not an ID of the right kind names nothing.
func pathID[ID any, Pointer textual[ID]](path map[string]string) (id ID, err error) {
	if Pointer(&id).UnmarshalText([]byte(path["id"])) != nil {
		return id, queries.ErrNotFound
	}
	return id, nil
}

// reading fetches the answer to a question whose parameters have all been accepted.
type reading[T any] func(context.Context) (T, error)

func (read reading[T]) within(ctx context.Context) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	return read(ctx)
}

func ask(r *http.Request, key domain.Key) question {
	p := readParameters(r)
	view := queries.View{Tenant: key.Tenant, Eventual: oneOf(p, "consistency", "fresh", "eventual") == "eventual"}
	return question{parameters: p, view: view, path: mux.Vars(r)}
}

// query makes a handler of a function that reads a question's parameters. Any list can also be had whole, as CSV.
func query[T any](plan func(question) reading[T]) handler {
	_, paged := any(*new(T)).(queries.Paged)
	return func(w http.ResponseWriter, r *http.Request, key domain.Key) error {
		if paged && wantsCSV(r) {
			return stream(w, r, key, new(export.CSV), plan)
		}
		q := ask(r, key)
		read := plan(q)
		if err := q.finish(); err != nil {
			return err
		}
		result, err := read.within(r.Context())
		if err == nil {
			writeJSON(w, http.StatusOK, &result)
		}
		return err
	}
}

// paging returns the page to read. An export moves it on between readings, and has no use for limit.
func (q question) paging() *queries.Page {
	page := q.page()
	if q.export == nil {
		return &page
	}
	q.export.Cursor = page.Cursor
	return q.export
}

// list reads a page of whatever passes a filter.
func list[Filter, Item any](
	q question, filter Filter, fetch func(context.Context, queries.View, Filter, queries.Page) (queries.List[Item], error),
) reading[queries.List[Item]] {
	page := q.paging()
	return func(ctx context.Context) (queries.List[Item], error) { return fetch(ctx, q.view, filter, *page) }
}

// byID makes a handler that reads the one thing whose ID is in the path.
func byID[ID any, Pointer textual[ID], T any](fetch func(context.Context, queries.View, ID) (T, error)) handler {
	return query(func(q question) reading[T] {
		return func(ctx context.Context) (none T, err error) {
			id, err := pathID[ID, Pointer](q.path)
			if err != nil {
				return none, err
			}
			return fetch(ctx, q.view, id)
		}
	})
}

func (s *server) operation(ctx context.Context, view queries.View, id domain.OperationID) (domain.Operation, error) {
	operation, err := s.Reader.Operation(ctx, view, id)
	if err == nil {
		err = s.Ledger.Reveal(ctx, &operation)
	}
	return operation, err
}

func (s *server) operations(ctx context.Context, view queries.View, filter queries.OperationFilter, page queries.Page) (queries.List[domain.Operation], error) {
	operations, err := s.Reader.Operations(ctx, view, filter, page)
	for i := 0; err == nil && i < len(operations.Data); i++ {
		err = s.Ledger.Reveal(ctx, &operations.Data[i])
	}
	return operations, err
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

func listTimeline[ID subjectID, Pointer textual[ID]](reader *queries.Reader) handler {
	return query(func(q question) reading[queries.List[jsontext.Value]] {
		id, err := pathID[ID, Pointer](q.path)
		read := list(q, id.Subject(), reader.Timeline)
		q.err = cmp.Or(q.err, err)
		return read
	})
}

func (s *server) listOperations(q question) reading[queries.List[domain.Operation]] {
	return list(q, queries.OperationFilter{
		Status:             oneOf(q.parameters, "status", domain.OperationStatuses...),
		Type:               oneOf(q.parameters, "type", domain.OperationTypes...),
		NeedsOperator:      q.flag("needs_operator"),
		Settled:            q.flag("settled"),
		ProcessorReference: q.text("processor_reference"),
		Key:                q.key("idempotency_key"),
		Payment:            filterID[domain.PaymentID](q.parameters, "payment_id"),
		Debit:              q.debit(),
	}, s.operations)
}

func (s *server) listEntries(q question) reading[queries.List[queries.Entry]] {
	return list(q, queries.EntryFilter{
		Account:   domain.Account(q.text("account")),
		Currency:  q.currency(),
		Posted:    q.period(),
		Payment:   filterID[domain.PaymentID](q.parameters, "payment_id"),
		Operation: filterID[domain.OperationID](q.parameters, "operation_id"),
		Debit:     q.debit(),
	}, s.Reader.Entries)
}

func (s *server) listBalances(q question) reading[queries.List[queries.Balance]] {
	return list(q, queries.BalanceFilter{
		Account:  domain.Account(q.text("account")),
		Prefix:   q.text("prefix"),
		Currency: q.currency(),
		Negative: q.flag("negative"),
		Before:   q.asOf(),
	}, s.Reader.Balances)
}

func (s *server) listEvents(q question) reading[queries.List[jsontext.Value]] {
	return list(q, queries.EventFilter{
		Type:  oneOf(q.parameters, "type", domain.EventTypes()...),
		Actor: domain.Actor(q.text("actor")),
	}, s.Reader.Events)
}

func (s *server) listDisputes(q question) reading[queries.List[queries.Dispute]] {
	return list(q, queries.DisputeFilter{
		Status:  oneOf(q.parameters, "status", domain.DisputeStatuses...),
		Payment: filterID[domain.PaymentID](q.parameters, "payment_id"),
	}, s.Reader.Disputes)
}

func (s *server) listDiscrepancies(q question) reading[queries.List[queries.Discrepancy]] {
	return list(q, queries.DiscrepancyFilter{
		Kind:      oneOf(q.parameters, "kind", domain.DiscrepancyKinds...),
		Status:    oneOf(q.parameters, "status", domain.DiscrepancyOpen, domain.DiscrepancyClosed),
		Processor: domain.Processor(q.text("processor")),
		Payment:   filterID[domain.PaymentID](q.parameters, "payment_id"),
	}, s.Reader.Discrepancies)
}
