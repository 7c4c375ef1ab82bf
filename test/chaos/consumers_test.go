package chaos_test

import (
	"context"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/projections/inbox"
	"daybook/test/chaos/checker"
	"daybook/test/netfault"
	"daybook/test/rig"
)

const (
	// The consumer "single" has a transaction for each event of one type, and "bulk" one for each batch of all types.
	single, singleType = "single", "hold.captured"
	bulk, bulkSize     = "bulk", 500
)

var webhookTypes = []string{"payment.refunded", "refund.reversed", "transfer.posted", "hold.expired", "payout.paid", "dispute.opened"}

// consumers are NATS consumers with an inbox. An effect is a row in a table that would take the same one twice.
type consumers struct {
	*campaign
	toDatabase *netfault.Proxy
	pool       *pgxpool.Pool
	js         jetstream.JetStream
	stop       func()
}

func newConsumers(c *campaign) *consumers {
	_, err := c.database.Exec(c.t.Context(), "CREATE TABLE public.effects (consumer text, event uuid, body bigint)")
	require.NoError(c.t, err)
	proxy, url := netfault.Postgres(c.t, c.direct.DatabaseURL)
	pool, err := pgxpool.New(c.t.Context(), url)
	require.NoError(c.t, err)
	c.t.Cleanup(pool.Close)
	js := rig.JetStream(c.t, c.nats.URL(), nats.MaxReconnects(-1), nats.ReconnectWait(retryPause), nats.ReconnectBufSize(-1))
	return &consumers{campaign: c, toDatabase: proxy, pool: pool, js: js}
}

// start runs the consumers as a supervisor would, and two workers for one of them.
func (c *consumers) start() {
	supervise := func(name, types string, consume func(context.Context, *inbox.Inbox, jetstream.Consumer) error) func(context.Context) {
		return func(stopping context.Context) {
			for pause(stopping, retryPause) {
				if box, from, err := c.subscribe(stopping, name, types); err == nil {
					_ = consume(stopping, box, from) // it fails on faults, and the checker sees what that has left undone
				}
			}
		}
	}
	c.stop = c.background(supervise(single, singleType, consumeSingly), supervise(single, singleType, consumeSingly), supervise(bulk, ">", c.consumeInBulk))
}

func (c *consumers) subscribe(ctx context.Context, name, types string) (*inbox.Inbox, jetstream.Consumer, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	box, err := inbox.Open(ctx, c.pool, name)
	if err != nil {
		return nil, nil, err
	}
	from, err := c.js.CreateOrUpdateConsumer(ctx, rig.StreamName, jetstream.ConsumerConfig{
		Durable: name, FilterSubject: "daybook." + c.tenant.Name + "." + types, AckWait: 2 * time.Second, MaxAckPending: 10 * bulkSize,
	})
	return box, from, err
}

func consumeSingly(ctx context.Context, box *inbox.Inbox, from jetstream.Consumer) error {
	return box.Consume(ctx, from, func(ctx context.Context, tx pgx.Tx, message inbox.Message) error {
		_, err := tx.Exec(ctx, "INSERT INTO public.effects VALUES ($1, $2, $3)", single, [16]byte(message.ID), int64(checker.DigestOf(message.Body)))
		return err
	}, slog.New(slog.DiscardHandler))
}

func (c *consumers) consumeInBulk(ctx context.Context, box *inbox.Inbox, from jetstream.Consumer) error {
	for ctx.Err() == nil {
		fetched, err := from.Fetch(bulkSize, jetstream.FetchMaxWait(200*time.Millisecond))
		if err != nil {
			return err
		}
		var messages []jetstream.Msg
		for message := range fetched.Messages() {
			messages = append(messages, message)
		}
		if len(messages) == 0 && fetched.Error() != nil {
			return fetched.Error()
		}
		if err := pgx.BeginFunc(ctx, c.pool, func(tx pgx.Tx) error { return admit(ctx, box, tx, messages) }); err != nil {
			return err
		}
		for _, message := range messages {
			_ = message.Ack() // if that is lost the message comes again
		}
	}
	return nil
}

func admit(ctx context.Context, box *inbox.Inbox, tx pgx.Tx, messages []jetstream.Msg) error {
	ids, bodies := make([]domain.EventID, len(messages)), map[domain.EventID][]byte{}
	for i, message := range messages {
		if err := ids[i].UnmarshalText([]byte(message.Headers().Get(jetstream.MsgIDHeader))); err != nil {
			return err
		}
		bodies[ids[i]] = message.Data()
	}
	admitted, err := box.Admit(ctx, tx, ids)
	if err != nil {
		return err
	}
	var rows [][]any
	for id := range admitted {
		rows = append(rows, []any{bulk, [16]byte(id), int64(checker.DigestOf(bodies[id]))})
	}
	_, err = tx.CopyFrom(ctx, pgx.Identifier{"public", "effects"}, []string{"consumer", "event", "body"}, pgx.CopyFromRows(rows))
	return err
}

// drained counts the stream's messages that a consumer has no more to do with.
func (c *consumers) drained(name string) int64 {
	stream, err := c.js.Stream(c.t.Context(), rig.StreamName)
	if err != nil {
		return 0
	}
	consumer, err := stream.Consumer(c.t.Context(), name)
	if err != nil {
		return 0
	}
	info := consumer.CachedInfo()
	return int64(stream.CachedInfo().State.Msgs) - int64(info.NumPending) - int64(info.NumAckPending)
}

func (c *consumers) effects(name string) map[checker.ID]checker.Effect {
	var (
		effects = map[checker.ID]checker.Effect{}
		id      [16]byte
		body    int64
	)
	rows, _ := c.database.Query(c.t.Context(), "SELECT event, body FROM public.effects WHERE consumer = $1", name)
	_, err := pgx.ForEachRow(rows, []any{&id, &body}, func() error {
		effects[id] = checker.Effect{Times: effects[id].Times + 1, Body: checker.Digest(body)}
		return nil
	})
	require.NoError(c.t, err)
	return effects
}

// receiver is a webhook endpoint that passes over a Webhook-Id which it has, as the manual asks.
type receiver struct {
	url string
	// While refusing it does nothing and says so. While mute it acts and hangs up.
	refusing, mute atomic.Bool
	spoilt         atomic.Int64

	mu  sync.Mutex
	got map[checker.ID]checker.Effect
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{got: map[checker.ID]checker.Effect{}}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, call *http.Request) {
	var id checker.ID
	body, err := io.ReadAll(call.Body)
	if err != nil || id.UnmarshalText([]byte(call.Header.Get("Webhook-Id"))) != nil || r.refusing.Load() {
		r.spoilt.Add(1)
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	r.take(id, checker.DigestOf(body))
	if r.mute.Load() {
		r.spoilt.Add(1)
		panic(http.ErrAbortHandler)
	}
}

// take counts other bytes under a known ID as a further effect.
func (r *receiver) take(id checker.ID, body checker.Digest) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if before := r.got[id]; before.Body != body {
		r.got[id] = checker.Effect{Times: before.Times + 1, Body: body}
	}
}

func (r *receiver) count() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return int64(len(r.got))
}

func (r *receiver) effects() map[checker.ID]checker.Effect {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.got)
}
