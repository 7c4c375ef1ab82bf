package checker

import (
	"net/url"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// API returns the body of the answer to a query, and is safe for concurrent use.
type API func(path string) ([]byte, error)

// JudgeReadModels reads every row of the API's lists, which must be those that the log gives.
func (l *Ledger) JudgeReadModels(api API) {
	r := reader{api, l.verdict}
	var lists sync.WaitGroup
	lists.Go(func() {
		compare(r, l.balances, func(row balanceRow) holding { return row.holding }, newBalanceRow, "/v1/balances")
		compare(r, l.accounts, func(a account) string { return a.Name }, asItIs, "/v1/accounts")
		compare(r, l.disputes, func(d dispute) ID { return d.ID }, asItIs, "/v1/disputes")
		compare(r, l.discrepancies, func(d discrepancy) ID { return d.ID }, asItIs, "/v1/discrepancies")
		compare(r, l.lines, func(line Line) string { return line.ID }, asItIs, "/v1/settlements/lines")
		compare(r, l.debits, func(d debit) ID { return d.ID }, func(_ ID, d *debit) debit { return *d }, "/v1/transfers", "/v1/holds", "/v1/payouts")
	})
	lists.Go(func() {
		compare(r, l.payments, func(row paymentRow) ID { return row.ID }, newPaymentRow, "/v1/payments")
	})
	lists.Go(func() {
		compare(r, l.operations, func(o Operation) ID { return o.ID }, func(_ ID, o *operation) Operation { return o.Operation }, "/v1/operations")
	})
	lists.Go(func() { compareInOrder(r, l.entries, func(e entry) entry { return e }, "/v1/entries") })
	lists.Go(func() { compareInOrder(r, l.bytes, func(e jsontext.Value) Digest { return DigestOf(e) }, "/v1/events") })
	lists.Wait()
}

func asItIs[Key, Row any](_ Key, row Row) Row { return row }

type balanceRow struct {
	holding
	turnover
	Balance int64 `json:"balance"`
}

// newBalanceRow takes every opened account for a liability, as the campaign's are.
func newBalanceRow(h holding, t turnover) balanceRow {
	switch prefix, _, _ := strings.Cut(h.Account, ":"); prefix {
	case "processor", "fees", "bank", "fx":
		return balanceRow{h, t, -t.funds()}
	default:
		return balanceRow{h, t, t.funds()}
	}
}

type paymentRow struct {
	ID     ID     `json:"id"`
	Status string `json:"status"`
	Amount int64  `json:"amount"`
	Totals
	Capturable int64 `json:"capturable"`
	Refundable int64 `json:"refundable"`
	Revision   int   `json:"revision"`
}

func newPaymentRow(id ID, p *payment) paymentRow {
	return paymentRow{
		ID: id, Status: p.status, Amount: p.amount, Totals: Totals{Captured: p.Captured, Refunded: p.Refunded, Disputed: p.Disputed},
		Capturable: p.capturable(), Refundable: max(0, p.kept()-max(0, p.Disputed)), Revision: p.revision,
	}
}

type reader struct {
	api     API
	verdict *Verdict
}

// compare requires the lists to have, between them, one right row for each thing that the log holds.
func compare[Key, Row comparable, Thing any](r reader, logged map[Key]Thing, keyOf func(Row) Key, rowOf func(Key, Thing) Row, lists ...string) {
	listed := make(map[Key]bool, len(logged))
	for _, list := range lists {
		whole := eachRow(r, list, func(got Row) {
			key := keyOf(got)
			if thing, known := logged[key]; !known || listed[key] {
				r.verdict.Violate(Derived, "%s has a row too many: %+v", list, got)
			} else if want := rowOf(key, thing); got != want {
				r.verdict.Violate(Derived, "%s has %+v, and the log gives %+v", list, got, want)
			}
			listed[key] = true
		})
		if !whole {
			return
		}
	}
	for key := range logged {
		if !listed[key] {
			r.verdict.Violate(Derived, "%v is missing from %s", key, lists)
		}
	}
}

func compareInOrder[Row any, Item comparable](r reader, logged sequence, itemOf func(Row) Item, list string) {
	var listed sequence
	if eachRow(r, list, func(row Row) { extend(&listed, itemOf(row)) }) && listed != logged {
		r.verdict.Violate(Derived, "the %d rows of %s are not the log's %d", listed.Length, list, logged.Length)
	}
}

// eachRow reports whether it got to the end of the list.
func eachRow[Row any](r reader, list string, visit func(Row)) bool {
	for query := (url.Values{"limit": {"1000"}}); ; {
		var page struct {
			Data []Row  `json:"data"`
			Next string `json:"next"`
		}
		body, err := r.api(list + "?" + query.Encode())
		if err == nil {
			err = json.Unmarshal(body, &page)
		}
		if err != nil {
			r.verdict.Violate(Derived, "%s cannot be read: %v", list, err)
			return false
		}
		for _, row := range page.Data {
			visit(row)
		}
		if query.Set("cursor", page.Next); page.Next == "" {
			return true
		}
	}
}
