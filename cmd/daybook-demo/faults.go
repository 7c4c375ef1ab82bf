package main

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"daybook/domain"
)

// mishaps are payments on which the sandbox misbehaves. Those with a refund have the fault in it.
var mishaps = []struct {
	behaviour, story string
	amount, refund   domain.Amount
}{
	{"lose_reply", "The processor takes the money, and its answer is lost", 12_900, 0},
	{"lose_request", "The request is lost, and is sent again", 8_450, 0},
	{"502_after,webhook_twice", "The processor acts, answers 502, and sends its webhook twice", 21_000, 0},
	{"unknowable", "The processor takes the money, and only its settlement file says so", 18_750, 0},
	{"unknowable,lose_request", "The processor does nothing, and will not say so", 6_400, 0},
	{"unknowable,lose_request", "The processor does nothing, and will not say so", 23_100, 0},
	{"wrong_amount", "The processor states another amount", 15_000, 0},
	{"requires_action", "The customer has yet to approve", 9_900, 0},
	{"pending=3s", "The processor takes its time", 5_600, 0},
	{"lose_reply@refund", "The answer to the refund is lost", 14_200, 4_200},
	{"refund_fails_late=2s", "The refund comes back", 7_300, 7_300},
	{"dispute=3s", "The customer disputes the payment", 16_800, 0},
	{"dispute=9s", "The customer disputes the payment", 9_200, 0},
}

func (s *shop) faults(ctx context.Context) error {
	var group errgroup.Group
	for i, mishap := range mishaps {
		group.Go(func() error {
			sale := domain.CreatePayment{
				Amount: mishap.amount, Currency: "USD", Processor: sandbox, PaymentMethod: mishap.behaviour,
				Reference: fmt.Sprint("FAULT-", i+1), Description: mishap.story,
			}
			if mishap.refund == 0 {
				return staged(s.hasty.Create(ctx, keyOf("fault-%d", i+1), sale))
			}
			made, err := s.Create(ctx, keyOf("fault-%d", i+1), sale)
			if err != nil {
				return err
			}
			return staged(s.Refund(ctx, keyOf("fault-%d-refund", i+1), made.Payment.ID, domain.Refund{Amount: mishap.refund, Reason: "Wrong size"}))
		})
	}
	return group.Wait()
}

// repeats is a careless client: it sends one sale many times, reuses the key, and refunds too much.
func (s *shop) repeats(ctx context.Context) error {
	sale := domain.CreatePayment{Amount: 32_500, Currency: "KWD", Processor: sandbox, Reference: "REPEATED", Description: "Sent eight times, and paid once"}
	var payment domain.PaymentID
	for range 8 {
		made, err := s.Create(ctx, keyOf("repeated"), sale)
		if err != nil {
			return err
		}
		payment = made.Payment.ID
	}
	sale.Amount *= 2
	if err := staged(s.Create(ctx, keyOf("repeated"), sale)); err != nil {
		return err
	}
	return staged(s.Refund(ctx, keyOf("repeated-refund"), payment, domain.Refund{Amount: sale.Amount, Reason: "Typed twice over"}))
}

// disputes records one that is won, on a payment that was made elsewhere.
func (s *shop) disputes(ctx context.Context) error {
	made, err := s.Create(ctx, keyOf("invoice-88"), domain.CreatePayment{Amount: 26_000, Currency: "EUR", Processor: domain.ExternalProcessor, Reference: "INV-88"})
	if err != nil {
		return err
	}
	for _, report := range []domain.DisputeReport{
		{Reference: "CB-4471", Status: domain.DisputeOpen, Movements: []domain.Movement{{ID: "withdrawal", Amount: -26_000, Fee: 1500}}},
		{Reference: "CB-4471", Status: domain.DisputeWon, Movements: []domain.Movement{{ID: "return", Amount: 26_000}}},
	} {
		path := "/v1/payments/" + made.Payment.ID.String() + "/disputes"
		if _, err := s.command(ctx, keyOf("dispute-%s", report.Status), path, domain.RecordDispute{DisputeReport: report}); err != nil {
			return err
		}
	}
	return nil
}
