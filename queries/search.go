package queries

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"daybook/domain"
	"daybook/projections"
)

// Hit is something that a search has found.
type Hit struct {
	Type string `json:"type"`
	ID   string `json:"id"`
	// Matched names what was equal to the search's text.
	Matched string `json:"matched"`
	// Object is as its own route gives it.
	Object any `json:"object" csv:"-"`
	// within tells apart lines, whose IDs are each processor's own.
	within domain.EventID
}

func (h Hit) same(other Hit) bool {
	return h.ID == other.ID && h.Type == other.Type && h.within == other.within
}

// search gathers hits, each once, and keeps the first failure.
type search struct {
	hits []Hit
	err  error
}

var searchedModels = []projections.Name{
	projections.Payments, projections.Operations, projections.Debits, projections.Disputes,
	projections.Discrepancies, projections.Accounts, projections.Balances, projections.Events, projections.Endpoints,
	projections.Lines, projections.Settlements,
}

// Search finds whatever is known by exactly this text, on one page: up to DefaultLimit for each way of matching.
func (r *Reader) Search(ctx context.Context, view View, text string) (List[Hit], error) {
	view.pin = nil // one page needs none
	view, err := r.settle(ctx, view, searchedModels...)
	if err != nil {
		return List[Hit]{}, err
	}
	var s search
	s.one("id")(r.byID(ctx, view, text))
	if key := domain.IdempotencyKey(text); key.Validate() == nil {
		s.all("idempotency_key")(r.Operations(ctx, view, OperationFilter{Key: key}, Page{}))
	}
	s.all("reference")(r.Payments(ctx, view, PaymentFilter{Reference: text}, Page{}))
	s.all("reference")(r.Debits(ctx, view, DebitFilter{Reference: text}, Page{}))
	s.all("processor_reference")(r.Operations(ctx, view, OperationFilter{ProcessorReference: text}, Page{}))
	s.all("processor_reference")(disputeShape.page(ctx, r, of(view).equal("reference", text), Page{}))
	s.all("id")(r.linesByID(ctx, view, text))
	s.all("processor_reference")(lineShape.page(ctx, r, of(view).equal("reference", text), Page{}))
	s.all("webhook_id")(r.aliased(ctx, view, text))
	if event := new(domain.EventID); event.UnmarshalText([]byte(text)) == nil && *event != (domain.EventID{}) {
		s.all("webhook_id")(r.Deliveries(ctx, view, DeliveryFilter{Event: *event}, Page{}))
	}
	s.one("name")(r.byName(ctx, view, domain.Account(text)))
	return List[Hit]{Data: s.hits}, s.err
}

// byID finds the one thing that an ID of any kind names.
func (r *Reader) byID(ctx context.Context, view View, text string) (any, error) {
	var (
		event    domain.EventID
		subject  domain.Subject
		delivery domain.DeliveryID
	)
	if delivery.UnmarshalText([]byte(text)) == nil {
		return r.Delivery(ctx, view, delivery)
	}
	if event.UnmarshalText([]byte(text)) != nil && subject.UnmarshalText([]byte(text)) != nil {
		return nil, ErrNotFound
	}
	switch id := subject.Stream; {
	case subject.IsPayment():
		return r.Payment(ctx, view, id)
	case subject.IsDebit():
		return r.Debit(ctx, view, subject)
	case subject == domain.OperationID(id).Subject():
		return r.Operation(ctx, view, id)
	case subject == domain.DisputeID(id).Subject():
		return r.Dispute(ctx, view, id)
	case subject == domain.DiscrepancyID(id).Subject():
		return r.Discrepancy(ctx, view, id)
	case subject == domain.EndpointID(id).Subject():
		return r.Endpoint(ctx, view, id)
	case subject == domain.Subject{}:
		record, err := r.event(ctx, view, event)
		return jsontext.Value(record.Data), err
	default:
		return r.firstEventOf(ctx, view, subject)
	}
}

// firstEventOf stands for a subject that has no read model, such as an inbound webhook.
func (r *Reader) firstEventOf(ctx context.Context, view View, subject domain.Subject) (jsontext.Value, error) {
	records, err := r.store.Read(ctx, subject.Stream, 0, 1)
	if err != nil {
		return nil, unavailable(err)
	}
	for _, record := range records {
		if event, err := domain.Decode(record.Data); err != nil || (event.Tenant == view.Tenant && event.Subject == subject) {
			return record.Data, err
		}
	}
	return nil, ErrNotFound
}

// ownAccount is one of the ledger's own accounts, which have postings and no settings.
type ownAccount struct {
	Name domain.Account `json:"name"`
}

func (r *Reader) byName(ctx context.Context, view View, name domain.Account) (any, error) {
	if !name.Reserved() {
		return r.Account(ctx, view, name)
	}
	balances, err := r.Balances(ctx, view, BalanceFilter{Account: name}, Page{Limit: 1})
	if err == nil && len(balances.Data) == 0 {
		err = ErrNotFound
	}
	return ownAccount{name}, err
}

func (s *search) one(matched string) func(any, error) {
	return func(object any, err error) {
		var hit Hit
		if err == nil {
			hit, err = hitOn(object)
		}
		if hit.Matched = matched; err == nil && !slices.ContainsFunc(s.hits, hit.same) {
			s.hits = append(s.hits, hit)
		} else if !errors.Is(err, ErrNotFound) {
			s.err = cmp.Or(s.err, err)
		}
	}
}

func (s *search) all(matched string) func(Paged, error) {
	return func(found Paged, err error) {
		s.err = cmp.Or(s.err, err)
		for item := range found.Items() {
			s.one(matched)(item, nil)
		}
	}
}

func hitOn(object any) (Hit, error) {
	hit := Hit{Object: object}
	switch found := object.(type) {
	case domain.Payment:
		hit.Type, hit.ID = "payment", found.ID.String()
	case domain.Operation:
		hit.Type, hit.ID = "operation", found.ID.String()
	case domain.Debit:
		hit.Type, hit.ID = debitKind(found), found.ID.String()
	case Dispute:
		hit.Type, hit.ID = "dispute", found.ID.String()
	case Discrepancy:
		hit.Type, hit.ID = "discrepancy", found.ID.String()
	case SettlementLine:
		hit.Type, hit.ID, hit.within = "settlement_line", found.ID, found.event
	case domain.Endpoint:
		hit.Type, hit.ID = "webhook_endpoint", found.ID.String()
	case Delivery:
		hit.Type, hit.ID = "webhook_delivery", found.ID.String()
	case domain.AccountSetup:
		hit.Type, hit.ID = "account", string(found.Name)
	case ownAccount:
		hit.Type, hit.ID = "account", string(found.Name)
	case jsontext.Value:
		event, err := domain.Decode(found)
		hit.Type, hit.ID = "event", event.ID.String()
		return hit, err
	}
	return hit, nil
}

func debitKind(debit domain.Debit) string {
	switch ref := debit.Ref(); {
	case ref.Hold != nil:
		return "hold"
	case ref.Payout != nil:
		return "payout"
	default:
		return "transfer"
	}
}
