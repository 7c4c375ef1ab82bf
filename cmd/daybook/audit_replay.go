package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/go-json-experiment/json"

	"daybook/domain"
	"daybook/queries"
	"daybook/queries/audit"
)

type auditReplayCommand struct {
	exportFile
	AsOf    string           `placeholder:"TIME" help:"Count only what was posted by this RFC 3339 time, or by the end of this date. All events are checked either way."`
	TZ      string           `default:"UTC" help:"The time zone of a date."`
	Compare string           `placeholder:"FILE|URL" help:"Hold the result against a saved answer of /v1/balances, in JSON or CSV, or against this server."`
	APIKey  domain.KeySecret `placeholder:"KEY" help:"An API key for that server."`
}

func (c *auditReplayCommand) Run(ctx context.Context) error {
	before, err := c.before()
	if err != nil {
		return err
	}
	// A live ledger moves on, so it is asked first.
	reported, err := c.reported(ctx, before)
	if err != nil {
		return fmt.Errorf("--compare: %w", err)
	}
	var books audit.Books
	err = c.read("replaying", func(export io.Reader, trust audit.Trust) (err error) {
		books, err = audit.Replay(ctx, export, trust, before, nil)
		return err
	})
	if err != nil {
		return err
	}
	if err := printTrialBalance(books); err != nil {
		return err
	}
	fmt.Printf("\nReplayed %d events of %s, and none breaks the ledger's rules. Amounts are minor units.\n%s\n", books.Checkpoint.N, books.Checkpoint.Tenant, c.caveat())
	if c.Compare == "" {
		return nil
	}
	return printDifferences(books.Compare(reported))
}

// before returns the first instant that does not count, or zero if all do.
func (c *auditReplayCommand) before() (time.Time, error) {
	zone, err := time.LoadLocation(c.TZ)
	if err != nil || c.AsOf == "" {
		return time.Time{}, err
	}
	if day := new(queries.Day); day.UnmarshalText([]byte(c.AsOf)) == nil {
		return day.Next().Start(zone), nil
	}
	instant, err := time.Parse(time.RFC3339, c.AsOf)
	if err != nil {
		return time.Time{}, errors.New("--as-of must be like 2027-01-31 or 2027-01-31T12:00:00Z")
	}
	return domain.Instant(instant).Add(time.Microsecond), nil
}

func (c *auditReplayCommand) reported(ctx context.Context, before time.Time) ([]queries.Balance, error) {
	if c.Compare == "" {
		return nil, nil
	} else if strings.HasPrefix(c.Compare, "http://") || strings.HasPrefix(c.Compare, "https://") {
		return c.liveBalances(ctx, before)
	}
	file, err := os.Open(c.Compare)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	balances, next, err := audit.ReadBalances(file)
	if err == nil && next != "" {
		err = errors.New("the file ends with a page that has a next one; add the further pages to it, or save the list as CSV")
	}
	return balances, err
}

func (c *auditReplayCommand) liveBalances(ctx context.Context, before time.Time) (all []queries.Balance, err error) {
	query := url.Values{"limit": {fmt.Sprint(queries.MaxLimit)}}
	if !before.IsZero() {
		query.Set("as_of", before.Add(-time.Microsecond).Format(time.RFC3339Nano))
	}
	for range audit.MaxBalances / queries.MaxLimit {
		response, err := fetchQuery(ctx, c.Compare, c.APIKey, "/v1/balances?"+query.Encode())
		if err != nil {
			return nil, err
		}
		page, next, err := audit.ReadBalances(response.Body)
		response.Body.Close()
		if all = append(all, page...); err != nil || next == "" {
			return all, err
		}
		query.Set("cursor", next)
	}
	return nil, audit.ErrTooManyBalances
}

func printTrialBalance(books audit.Books) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ACCOUNT\tCURRENCY\tDEBITS\tCREDITS\tBALANCE")
	for _, b := range slices.Concat(books.Balances, books.Totals()) {
		if b.Account == "" {
			b.Account = "(total)"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\n", b.Account, b.Currency, &b.Debits.Int, &b.Credits.Int, &b.Balance.Int)
	}
	return table.Flush()
}

func printDifferences(differences []string) error {
	if len(differences) == 0 {
		_, err := fmt.Println("The reported balances agree with the history.")
		return err
	}
	fmt.Println("\n" + strings.Join(differences, "\n"))
	return fmt.Errorf("%d of the reported balances differ from the history; if the ledger has moved on since the export, give --as-of", len(differences))
}

type auditActionsCommand struct{ exportFile }

// Run prints nothing until the whole export has passed.
func (c *auditActionsCommand) Run(ctx context.Context) error {
	var lines bytes.Buffer
	err := c.read("reading", func(export io.Reader, trust audit.Trust) error {
		_, err := audit.Replay(ctx, export, trust, time.Time{}, func(event domain.Event) (err error) {
			if action, ok := audit.ActionOf(event); ok {
				err = json.MarshalWrite(&lines, action, json.Deterministic(true))
				lines.WriteByte('\n')
			}
			return err
		})
		return err
	})
	if err == nil {
		_, err = lines.WriteTo(os.Stdout)
	}
	return err
}
