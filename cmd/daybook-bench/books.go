package main

import (
	"context"
	"errors"
	"fmt"
)

func expect(what string, got, want int64) error {
	if got != want {
		return fmt.Errorf("the books are wrong: %s is %d and should be %d", what, got, want)
	}
	return nil
}

func (b *bench) checkTextbook(ctx context.Context, sold int64) error {
	var payments, balance int64
	err := b.pool.QueryRow(ctx, "SELECT (SELECT count(*) FROM textbook.payments), balance FROM textbook.balances").Scan(&payments, &balance)
	if err != nil {
		return err
	}
	return errors.Join(expect("the textbook's payments", payments, sold), expect("the textbook's balance", balance, sold*saleAmount))
}

// checkBooks holds the balances, the journal and NATS against what was acknowledged.
func (w *workloads) checkBooks(ctx context.Context) error {
	var balances struct {
		Data []struct {
			Balance int64 `json:"balance"`
		} `json:"data"`
	}
	if err := get(ctx, w.daybook, "/v1/balances?account=main", &balances); err != nil {
		return err
	}
	main := balances.Data[0].Balance
	var net, entries int64
	err := w.pool.QueryRow(ctx, "SELECT (SELECT sum(debits - credits) FROM daybook_read.balances), count(*) FROM daybook_read.entries").Scan(&net, &entries)
	if err != nil {
		return err
	}
	captures, captureErr := w.daybook.published(ctx, "payment.captured")
	refunds, refundErr := w.daybook.published(ctx, "payment.refunded")

	w.report.note("The books agree with the %d movements acknowledged: balances, journal, NATS and any sandbox.", entries)
	return errors.Join(captureErr, refundErr,
		expect("debits less credits", net, 0),
		expect("the balance of main", main, w.sold*saleAmount+w.captured-w.refunded),
		expect("the number of entries", entries, w.sold+w.captured+w.refunded+w.otherEntries),
		expect("the number of captures in NATS", captures, w.sold+w.captured),
		expect("the number of refunds in NATS", refunds, w.refunded),
	)
}
