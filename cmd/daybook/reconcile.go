package main

import (
	"context"
	"fmt"
	"io"
	"math/big"
	"os"
	"text/tabwriter"
	"time"

	"github.com/schollz/progressbar/v3"

	"daybook/commands/client"
	"daybook/commands/settlement"
	"daybook/domain"
)

type reconcileCommand struct {
	File      string           `arg:"" type:"existingfile" help:"A report from Stripe, Adyen or PayPal, or a plain CSV."`
	Processor domain.Processor `required:"" placeholder:"NAME" help:"The processor whose file it is."`
	URL       string           `default:"http://127.0.0.1:8080" help:"The server's address."`
	APIKey    domain.KeySecret `name:"api-key" required:"" placeholder:"KEY" help:"A key with the role write or admin."`
	DryRun    bool             `help:"Show what would happen, and store nothing."`

	Decimal settlement.DecimalMark `group:"If the file is ambiguous" placeholder:"point|comma" help:"The decimal mark of amounts such as 1.234."`
	Dates   settlement.DateOrder   `group:"If the file is ambiguous" placeholder:"dmy|mdy" help:"The order of dates such as 01/02/2027."`
	TZ      string                 `group:"If the file is ambiguous" name:"tz" placeholder:"ZONE" help:"The zone of times that name none, such as Europe/Berlin. The default is UTC."`
}

func (c *reconcileCommand) Run(ctx context.Context) error {
	daybook, err := client.New(client.Config{URL: c.URL, APIKey: c.APIKey})
	if err != nil {
		return err
	}
	in := client.Import{Processor: c.Processor, DryRun: c.DryRun, Options: settlement.Options{Decimal: c.Decimal, Dates: c.Dates}}
	if c.TZ != "" {
		if in.Zone, err = time.LoadLocation(c.TZ); err != nil {
			return fmt.Errorf("--tz: %w", err)
		}
	}
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()

	bar := progress("sending and checking", 0, progressbar.OptionSetRenderBlankState(true))
	in.Progress = func(done, lines int) {
		bar.Describe("reconciling")
		bar.ChangeMax(lines + 1) // never full, or it would stop drawing
		_ = bar.Set(done)        // only the terminal can fail
	}
	summary, err := daybook.Reconcile(ctx, file, in)
	_ = bar.Finish()
	if err != nil {
		return err
	}
	return printSummary(os.Stdout, summary)
}

func printSummary(w io.Writer, s *settlement.Summary) error {
	fmt.Fprintf(w, "Processor %s, %s format\n\n", s.Processor, s.Format)
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "\tlines\t")
	for _, totals := range s.Totals {
		fmt.Fprintf(table, "net %s\t", totals.Currency)
	}
	row := func(heading string, lines int, net func(*settlement.Totals) *big.Int) {
		fmt.Fprintf(table, "\n%-16s\t%d\t", heading, lines)
		for _, totals := range s.Totals {
			fmt.Fprint(table, totals.Currency.Decimal(net(totals)), "\t")
		}
	}
	row("matched", s.Matched, func(t *settlement.Totals) *big.Int { return &t.Matched })
	row("booked", s.Booked, func(t *settlement.Totals) *big.Int { return &t.Booked })
	row("already imported", s.AlreadyImported, func(t *settlement.Totals) *big.Int { return &t.AlreadyImported })
	row("discrepancies", s.Discrepancies, func(t *settlement.Totals) *big.Int { return &t.Discrepancies })
	row("file", s.Lines, func(t *settlement.Totals) *big.Int { return &t.Net })
	fmt.Fprintln(table)
	printNotes(table, s)
	return table.Flush()
}

func printNotes(w io.Writer, s *settlement.Summary) {
	if s.Completeness == settlement.Unconfirmed {
		fmt.Fprintln(w, "\nThe file does not end in the count FF, so it could not be checked to be whole. If it was cut off, load it again.")
	}
	if s.Explained > 0 {
		fmt.Fprintf(w, "\nLines that were missing in the ledger and have now been found: %d\n", s.Explained)
	}
	if s.DoubledFees > 0 {
		fmt.Fprintf(w, "\nFee lines that may be a dispute's fee which you have recorded too: %d\n", s.DoubledFees)
	}
	if s.DryRun {
		fmt.Fprintln(w, "\nThis was a dry run. Nothing was stored.")
	} else if s.Discrepancies+s.DoubledFees+s.Explained > 0 {
		fmt.Fprintf(w, "\nSee what disagrees at /v1/discrepancies?status=open&processor=%s\n", s.Processor)
	}
}
