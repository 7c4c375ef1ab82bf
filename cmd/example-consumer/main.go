// Example-consumer shows how to act once on each of Daybook's events. It keeps what each
// tenant has captured, less refunds, in the table example_totals. Beside `make run`:
//
//	go run ./cmd/example-consumer \
//		--nats-url "$(cat daybook-data/nats.url)" --database-url "$(cat daybook-data/database.url)"
//
// Stop it, start it again or run several at once, and the totals stay right.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"daybook/projections/inbox"
)

// name is the consumer's, in JetStream and in the inbox.
const name = "example-totals"

type flags struct {
	NATSURL     string `name:"nats-url" required:"" placeholder:"URL" help:"The NATS to which Daybook publishes."`
	DatabaseURL string `required:"" placeholder:"URL" help:"The PostgreSQL database for the totals. It need not be Daybook's."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var f flags
	command := kong.Parse(&f, kong.Description("Keep a total for each tenant and currency from Daybook's events."), kong.DefaultEnvars("DAYBOOK"))
	command.FatalIfErrorf(run(ctx, f, os.Stdout))
}

func run(ctx context.Context, f flags, out io.Writer) error {
	pool, err := pgxpool.New(ctx, f.DatabaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	box, err := inbox.Open(ctx, pool, name)
	if err != nil {
		return err
	}
	if _, err := pool.Exec(ctx, createTotals); err != nil {
		return fmt.Errorf("create the table of totals: %w", err)
	}

	conn, err := nats.Connect(f.NATSURL, nats.MaxReconnects(-1))
	if _, malformed := errors.AsType[*url.Error](err); malformed {
		return errors.New("--nats-url is not a valid URL") // the parser's message would quote the password
	} else if err != nil {
		return fmt.Errorf("connect to NATS: %w", err)
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	consumer, err := js.CreateOrUpdateConsumer(ctx, "DAYBOOK", jetstream.ConsumerConfig{Durable: name})
	if err != nil {
		return fmt.Errorf("subscribe to the stream DAYBOOK: %w", err)
	}
	return box.Consume(ctx, consumer, keepTotals(out), slog.Default())
}
