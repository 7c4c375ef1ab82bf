// Daybook-demo fills the demo tenant with varied traffic through the sandbox, faults included.
// Every command has a fixed key, so a second run is all repeats, and moves no money.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type cli struct {
	Listen   string        `default:"127.0.0.1:8080" env:"DAYBOOK_LISTEN" help:"Host and port of the server."`
	DataDir  string        `default:"daybook-data" env:"DAYBOOK_DATA_DIR" placeholder:"DIR" help:"The server's data directory, which holds the demo tenant's key."`
	Daybook  string        `placeholder:"PROGRAM" help:"If no server is running, start this one, and keep it running until interrupted."`
	Orders   int           `default:"240" help:"How many ordinary orders to make, beside the faults."`
	Duration time.Duration `default:"20s" help:"The time over which to spread them."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	var flags cli
	command := kong.Parse(&flags, kong.Name("daybook-demo"), kong.Description("Fill the demo tenant with varied traffic through the sandbox."))
	command.FatalIfErrorf(flags.run(ctx))
}

func (c *cli) Validate() error {
	if c.Orders < waves || c.Orders > 100_000 || c.Duration < 0 {
		return fmt.Errorf("--orders must be from %d to 100000, and --duration not negative", waves)
	}
	return nil
}

func (c *cli) url() string { return "http://" + c.Listen }

func (c *cli) run(ctx context.Context) error {
	own, err := c.findServer(ctx)
	if err != nil {
		return err
	}
	defer own.stop()
	s, err := c.openShop()
	if err != nil {
		return err
	}
	hooks, err := s.subscribe(ctx)
	if err != nil {
		return err
	}
	defer hooks.close(ctx)

	fmt.Println("Filling the demo tenant…")
	if err := s.trade(ctx, c.Orders, c.Duration); err != nil {
		return err
	}
	if err := hooks.mend(ctx); err != nil {
		return err
	}
	fmt.Printf("\nThe console is at %s/console/\nSign in with the key in %s\n", c.url(), filepath.Join(c.DataDir, keyFile))
	if own == nil {
		return nil
	}
	fmt.Println("\nPress Ctrl-C to stop the server. Its data is kept.")
	return own.await(ctx)
}
