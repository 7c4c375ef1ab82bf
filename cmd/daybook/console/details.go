package console

import (
	"net/http"
	"net/url"
	"strings"

	"daybook/domain"
	"daybook/domain/merkle"
	"daybook/queries"
)

// history is what has happened to a payment or a debit.
type history struct {
	Story queries.List[queries.Moment]
	// Operations are its latest.
	Operations queries.List[domain.Operation]
}

// Open returns the operations whose outcome is still to come.
func (h history) Open() (open []domain.Operation) {
	for _, operation := range h.Operations.Data {
		if operation.Status.Open() {
			open = append(open, operation)
		}
	}
	return open
}

func (h *history) reads(v *visit, subject domain.Subject, filter string) []func() error {
	return []func() error{
		reading(v, "/v1/operations", url.Values{filter: {subject.String()}}, &h.Operations),
		func() (err error) {
			ctx, cancel := v.bounded()
			defer cancel()
			h.Story, err = v.console.Reader.Story(ctx, v.view(), subject, queries.Page{Cursor: queries.Cursor(v.Value("cursor"))})
			return err
		},
	}
}

func showPayment(v *visit) (err error) {
	var p struct {
		history
		Payment       domain.Payment
		Discrepancies queries.List[queries.Discrepancy]
	}
	if p.Payment, err = fetch[domain.Payment](v, "/v1/payments/"); err != nil {
		return err
	}
	open := url.Values{"payment_id": {p.Payment.ID.String()}, "status": {string(domain.DiscrepancyOpen)}, "limit": {"10"}}
	if err := together(append(p.reads(v, p.Payment.ID.Subject(), "payment_id"), reading(v, "/v1/discrepancies", open, &p.Discrepancies))...); err != nil {
		return err
	}
	return show(v, "payment", &p)
}

func showDebit(collection string) handler {
	return func(v *visit) (err error) {
		var d struct {
			history
			Debit domain.Debit
		}
		if d.Debit, err = fetch[domain.Debit](v, collection); err != nil {
			return err
		}
		if err := together(d.reads(v, d.Debit.ID, "debit_id")...); err != nil {
			return err
		}
		return show(v, "debit", &d)
	}
}

func showOperation(v *visit) (err error) {
	var o struct {
		Operation domain.Operation
		Entries   queries.List[queries.Entry]
	}
	if o.Operation, err = fetch[domain.Operation](v, "/v1/operations/"); err != nil {
		return err
	}
	if err := reading(v, "/v1/entries", v.paged(url.Values{"operation_id": {o.Operation.ID.String()}}), &o.Entries)(); err != nil {
		return err
	}
	return show(v, "operation", &o)
}

func showDiscrepancy(v *visit) error {
	discrepancy, err := fetch[queries.Discrepancy](v, "/v1/discrepancies/")
	if err != nil {
		return err
	}
	return show(v, "discrepancy", &discrepancy)
}

// addressed is a delivery with the endpoint that it goes to.
type addressed struct {
	queries.Delivery
	To domain.Endpoint
}

func fetchDelivery(v *visit) (d addressed, err error) {
	if d.Delivery, err = fetch[queries.Delivery](v, "/v1/webhook-deliveries/"); err == nil {
		err = ask(v, call{path: "/v1/webhook-endpoints/" + d.Endpoint.String()}, &d.To)
	}
	return d, err
}

func showDelivery(v *visit) error {
	delivery, err := fetchDelivery(v)
	if err != nil {
		return err
	}
	return show(v, "delivery", &delivery)
}

// showAudit opens the checkpoint with its key, as an auditor would, and shows what that yields.
func showAudit(v *visit) error {
	if v.Value("format") == "text" {
		_, err := v.send(call{path: "/v1/audit/checkpoint", filename: "checkpoint.txt"})
		return err
	}
	note, err := v.send(call{path: "/v1/audit/checkpoint"})
	if err != nil {
		return err
	}
	key, err := v.send(call{path: "/v1/audit/key"})
	if err != nil {
		return err
	}
	checkpoint, err := merkle.Open(note.body.String(), strings.TrimSpace(key.body.String()))
	if err != nil {
		return &problem{Status: http.StatusServiceUnavailable, Detail: "the checkpoint does not open with the verifier key, which may just have been replaced"}
	}
	return show(v, "audit", &checkpoint)
}
