package main

import (
	"context"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/projections/inbox"
)

const (
	createTotals = `
		CREATE TABLE IF NOT EXISTS example_totals (
			tenant   text,
			currency text,
			total    numeric NOT NULL,
			PRIMARY KEY (tenant, currency)
		)`
	addToTotal = `
		INSERT INTO example_totals AS t VALUES ($1, $2, $3)
		ON CONFLICT (tenant, currency) DO UPDATE SET total = t.total + excluded.total
		RETURNING total::text`
)

// event is as much as this consumer needs, so that new types and fields do not disturb it.
type event struct {
	Tenant  string `json:"source"`
	Subject string `json:"subject"`
	Data    struct {
		Postings []domain.Posting `json:"postings"`
	} `json:"data"`
}

// keepTotals adds up the postings of the main account, which gives the same sum in any order.
// Only what goes through tx happens once: after a crash, a line may be printed again.
func keepTotals(out io.Writer) inbox.Handler {
	return func(ctx context.Context, tx pgx.Tx, message inbox.Message) error {
		var e event
		if err := json.Unmarshal(message.Body, &e); err != nil {
			return err
		}
		line := fmt.Sprintf("%-18s %s", message.Type, e.Subject)
		for _, posting := range e.Data.Postings {
			change := posting.Amount
			if posting.Debit == domain.MainAccount {
				change = -change
			} else if posting.Credit != domain.MainAccount {
				continue
			}
			var total string
			if err := tx.QueryRow(ctx, addToTotal, e.Tenant, posting.Currency, change).Scan(&total); err != nil {
				return err
			}
			line += fmt.Sprintf(" %+d %s, total %s", change, posting.Currency, total)
		}
		_, err := fmt.Fprintln(out, line)
		return err
	}
}
