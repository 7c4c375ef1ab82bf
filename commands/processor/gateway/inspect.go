package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"daybook/commands/processor"
	"daybook/domain"
)

// Inspect implements processor.Adapter.
func (a *Adapter) Inspect(ctx context.Context, notice domain.Notice) (processor.Finding, error) {
	finding, err := a.inspect(ctx, notice)
	if errors.Is(err, errNotFound) || errors.Is(err, errBadID) {
		return processor.Finding{}, processor.ErrIrrelevant
	}
	return finding, err
}

func (a *Adapter) inspect(ctx context.Context, notice domain.Notice) (processor.Finding, error) {
	switch notice.Kind {
	case domain.NoticeOperation:
		return processor.OwnOperation(notice.Object)
	case domain.NoticeRefund:
		return a.inspectRefund(ctx, notice.Object)
	case domain.NoticeDispute:
		return a.inspectDispute(ctx, notice.Object)
	default:
		return processor.Finding{}, processor.ErrIrrelevant
	}
}

func (a *Adapter) inspectRefund(ctx context.Context, id string) (processor.Finding, error) {
	answer, err := a.getOperation(ctx, id)
	if err != nil {
		return processor.Finding{}, err
	}
	payment, err := ourPayment(answer.PaymentID)
	if err = errors.Join(err, answer.checkOutsideRefund()); err != nil {
		return processor.Finding{}, err
	}
	refund := processor.OutsideRefund{ID: id, Outcome: answer.outcome(Refund)}
	return processor.Finding{Payment: payment, Refund: &refund}, nil
}

// checkOutsideRefund takes a missing field for a fault to be asked about again, so that no refund is dropped unseen.
func (a Answer) checkOutsideRefund() error {
	switch {
	case a.Type == "":
		return fmt.Errorf("%w: it has no type", errUnreadable)
	case a.Type != Refund:
		return processor.ErrIrrelevant
	case !a.statesMoney():
		return errNoMoney
	}
	return a.check(Refund)
}

func (a *Adapter) inspectDispute(ctx context.Context, id string) (processor.Finding, error) {
	if !isID(id) {
		return processor.Finding{}, errBadID
	}
	var dispute Dispute
	if err := a.call(ctx, http.MethodGet, disputePath(id), nil, &dispute); err != nil {
		return processor.Finding{}, err
	}
	payment, err := ourPayment(dispute.PaymentID)
	if err = errors.Join(err, dispute.check()); err != nil {
		return processor.Finding{}, err
	}
	return processor.Finding{Payment: payment, Dispute: dispute.report(id)}, nil
}

func (d Dispute) check() error {
	switch {
	case !slices.Contains(domain.DisputeStatuses, d.Status):
		return errNoStatus
	case !isCurrency(d.Currency) && (d.Currency != "" || len(d.Movements) > 0):
		return errNoMoney
	case len(d.Movements) > domain.MaxMovements:
		return fmt.Errorf("%w: it has over %d movements", errUnreadable, domain.MaxMovements)
	}
	seen := make(map[string]bool, len(d.Movements))
	for _, movement := range d.Movements {
		if !isID(movement.ID) || seen[movement.ID] || !inRange(movement.Amount) || !inRange(movement.Fee) {
			return fmt.Errorf("%w: a movement needs an ID of its own and amounts in range", errUnreadable)
		}
		seen[movement.ID] = true
	}
	return nil
}

func inRange(amount domain.Amount) bool {
	return amount >= -domain.MaxAmount && amount <= domain.MaxAmount
}

func (d Dispute) report(id string) *domain.DisputeReport {
	report := domain.DisputeReport{Reference: id, Status: d.Status, Currency: d.Currency.Canonical()}
	for _, m := range d.Movements {
		report.Movements = append(report.Movements, domain.Movement{ID: m.ID, Amount: m.Amount, Fee: m.Fee})
	}
	return &report
}

// ourPayment fails with ErrIrrelevant for a payment that did not come through Daybook.
func ourPayment(id string) (payment domain.PaymentID, err error) {
	switch {
	case id == "":
		return payment, fmt.Errorf("%w: it has no payment_id", errUnreadable)
	case payment.UnmarshalText([]byte(id)) != nil:
		return payment, processor.ErrIrrelevant
	}
	return payment, nil
}
