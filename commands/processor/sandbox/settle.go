package sandbox

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"daybook/commands/processor/gateway"
	"daybook/commands/settlement"
	"daybook/domain"
)

// Settle closes a batch: every movement that is in no earlier one, with a fee on each
// sale and capture, and then a bank payout of the balance in each currency.
func (s *Sandbox) Settle(fee domain.Amount) (lines []domain.Line, err error) {
	if fee < 0 || fee > domain.MaxAmount {
		return nil, fmt.Errorf("%w: fee is out of range", ErrInvalid)
	}
	err = s.update(func() error {
		for _, id := range slices.Sorted(maps.Keys(s.state.operations)) {
			o := s.state.operations[id]
			if due := o.lines(fee); len(due) > o.Settled {
				lines, o.Settled = append(lines, due[o.Settled:]...), len(due)
				s.state.touch(o)
				_ = s.state.commit() // update reports a broken file
			}
		}
		for _, id := range slices.Sorted(maps.Keys(s.state.disputes)) {
			if d := s.state.disputes[id]; len(d.Movements) > d.Settled {
				lines, d.Settled = append(lines, d.lines()[d.Settled:]...), len(d.Movements)
				s.state.changed.Payment, s.state.changed.Dispute = s.state.payments[d.PaymentID], d
				_ = s.state.commit()
			}
		}
		return s.state.broken
	})
	return closeBatch(lines), err
}

func closeBatch(lines []domain.Line) []domain.Line {
	balances := map[domain.Currency]domain.Amount{}
	for _, line := range lines {
		balances[line.Currency] += line.Gross - line.Fee
	}
	for _, currency := range slices.Sorted(maps.Keys(balances)) {
		payout := domain.Line{ID: newID("po_"), Kind: domain.LineBankPayout, Gross: -balances[currency], Currency: currency}
		if payout.Gross > 0 {
			payout.Kind = domain.LineBankPayoutReversal
		}
		if payout.Gross != 0 {
			lines = append(lines, payout)
		}
	}
	batch, now := newID("batch_"), time.Now().UTC()
	for i, line := range lines {
		lines[i].Net, lines[i].Batch, lines[i].EffectiveAt = line.Gross-line.Fee, batch, now
	}
	return lines
}

// lines are all the movements that the operation has made so far.
func (o *operation) lines(fee domain.Amount) []domain.Line {
	went := domain.Line{ID: o.Reference, Reference: o.Reference, Gross: -o.Amount, Currency: o.Currency}
	if went.Operation.UnmarshalText([]byte(o.ID)) != nil {
		went.Operation, went.Reference = openerOf(o.Payment), o.ID // made here, without Daybook
	}
	back := went
	back.ID, back.Gross = went.ID+"_back", o.Amount
	switch o.Type {
	case gateway.Sale, gateway.Capture:
		went.Kind, went.Gross, went.Fee = domain.LinePayment, o.Amount, fee
	case gateway.Refund:
		went.Kind, back.Kind = domain.LineRefund, domain.LineRefundReversal
	case gateway.Payout:
		went.Kind, back.Kind = domain.LinePayout, domain.LinePayoutReversal
	default:
		return nil
	}
	return map[gateway.Status][]domain.Line{gateway.Succeeded: {went}, gateway.Reversed: {went, back}}[o.Status]
}

func (d *dispute) lines() (lines []domain.Line) {
	for _, m := range d.Movements {
		lines = append(lines, domain.Line{
			ID: m.ID, Kind: domain.LineDispute, Operation: openerOf(d.PaymentID), Reference: d.ID, Gross: m.Amount, Fee: m.Fee, Currency: d.Currency,
		})
	}
	return lines
}

// openerOf is zero for a payment whose ID is not Daybook's.
func openerOf(paymentID string) domain.OperationID {
	var id domain.PaymentID
	if id.UnmarshalText([]byte(paymentID)) != nil {
		return domain.OperationID{}
	}
	return domain.OperationID(id)
}

func (s *Sandbox) controlSettle(w http.ResponseWriter, r *http.Request) error {
	var terms struct {
		Fee domain.Amount `json:"fee"`
	}
	if err := readJSON(w, r, &terms, json.RejectUnknownMembers(true)); err != nil {
		return err
	}
	lines, err := s.Settle(terms.Fee)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/csv")
	return settlement.Write(w, slices.Values(lines))
}
