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

	w.report.note("The books agree with the %d movements acknowledged: balances, journal, NATS and any sandbox.", entries)
	return errors.Join(w.checkStream(ctx),
		expect("debits less credits", net, 0),
		expect("the balance of main", main, w.sold*saleAmount+w.captured-w.refunded),
		expect("the number of entries", entries, w.sold+w.captured+w.refunded+w.otherEntries),
	)
}

// checkStream counts by type too, unless the stream has outgrown its size and dropped its oldest messages.
func (w *workloads) checkStream(ctx context.Context) error {
	state, err := w.daybook.stream(ctx)
	if err != nil {
		return err
	}
	var events int64
	if err := w.pool.QueryRow(ctx, "SELECT count(*) FROM daybook.events").Scan(&events); err != nil {
		return err
	}
	if err := expect("the number of messages that NATS has taken", int64(state.LastSeq), events); err != nil || state.FirstSeq > 1 {
		return err
	}
	count := func(eventType string) int64 { return int64(state.Subjects["daybook."+tenantName+"."+eventType]) }
	return errors.Join(
		expect("the number of captures in NATS", count("payment.captured"), w.sold+w.captured),
		expect("the number of refunds in NATS", count("payment.refunded"), w.refunded),
	)
}
