// Daybook-bench drives Daybook over HTTP and, in the same run and on the same PostgreSQL,
// a ledger of the textbook design. It prints their rates and latencies, and checks the books.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type cli struct {
	Compare  compareCommand  `cmd:"" default:"withargs" help:"Measure both ledgers."`
	Textbook textbookCommand `cmd:"" hidden:"" help:"Serve the textbook ledger."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	command := kong.Parse(new(cli), kong.Name("daybook-bench"), kong.Vars{"loads": loadNames()}, kong.BindTo(ctx, (*context.Context)(nil)))
	command.FatalIfErrorf(command.Run())
}
