package main

import (
	"bytes"
	"context"
	"net/http"
	"slices"

	"daybook/commands/client"
	"daybook/commands/settlement"
	"daybook/domain"
)

// settle imports the sandbox's file of all that is in no earlier one.
func (s *shop) settle(ctx context.Context) error {
	file, err := exchange(ctx, http.MethodPost, s.sandboxURL+"/controls/settlements", http.Header{"Authorization": {"Bearer " + s.sandboxSecret}}, []byte(`{"fee": 85}`))
	if err != nil || bytes.Count(file, []byte("\n")) < 2 {
		return err
	}
	_, err = s.Reconcile(ctx, bytes.NewReader(file), client.Import{Processor: sandbox})
	return err
}

// disagree imports a file that is short on one payment, and has another that the ledger lacks.
func (s *shop) disagree(ctx context.Context) error {
	made, err := s.Create(ctx, keyOf("invoice-90"), domain.CreatePayment{Amount: 42_000, Currency: "GBP", Processor: domain.ExternalProcessor, Reference: "INV-90"})
	if err != nil {
		return err
	}
	lines := []domain.Line{
		{ID: "demo-line-1", Kind: domain.LinePayment, Operation: made.Operation.ID, Gross: 40_200, Fee: 120},
		{ID: "demo-line-2", Kind: domain.LinePayment, Reference: "TERMINAL-5531", Gross: 7_500, Fee: 45},
		{ID: "demo-line-3", Kind: domain.LineFee, Gross: -2_500},
	}
	for i, line := range lines {
		lines[i].Net, lines[i].Currency, lines[i].Batch, lines[i].EffectiveAt = line.Gross-line.Fee, "GBP", "WEEK-1", made.Payment.CreatedAt
	}
	var file bytes.Buffer
	if err := settlement.Write(&file, slices.Values(lines)); err != nil {
		return err
	}
	_, err = s.Reconcile(ctx, &file, client.Import{Processor: domain.ExternalProcessor})
	return err
}
