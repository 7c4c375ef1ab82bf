package chaos_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/esdb"
	"daybook/eventstore/postgres"
	"daybook/test/chaos/checker"
	"daybook/test/rig"
)

const (
	scanSize = 2000
	// stillness outlasts the sandbox's late behaviours and the operator's round.
	stillness = 700 * time.Millisecond
)

// follower feeds the checker from the store itself, past every read model. It does so while the faults
// strike, so an event that was once readable and then lost shows as a difference from the export.
type follower struct {
	store   eventstore.Store
	through eventstore.Position
	ledger  *checker.Ledger
	tenant  checker.ID
}

func newFollower(c *campaign) *follower {
	f := &follower{store: c.openStore(), ledger: checker.NewLedger(c.verdict)}
	first, err := f.store.Scan(c.t.Context(), 0, scanSize)
	require.NoError(c.t, err)
	f.tenant = checker.ID(first.Records[0].ID)
	return f
}

// dump keeps as much of the log as can be read.
func (f *follower) dump(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	ctx, cancel := context.WithTimeout(context.Background(), rig.Patience)
	defer cancel()
	lines := bufio.NewWriter(file)
	defer lines.Flush()
	_, err = scan(ctx, f.store, 0, func(event []byte) { fmt.Fprintf(lines, "%s\n", event) })
	return err
}

func (w *world) openStore() eventstore.Store {
	if w.leader != nil {
		store, err := esdb.Open(w.t.Context(), w.direct.EventStoreURL)
		require.NoError(w.t, err)
		w.t.Cleanup(store.Close)
		return store
	}
	store, err := postgres.Open(w.t.Context(), w.database)
	require.NoError(w.t, err)
	w.t.Cleanup(store.Close)
	return store
}

func (f *follower) run(stopping context.Context) {
	for pause(stopping, 200*time.Millisecond) {
		_, _ = f.catchUp(stopping) // it fails on faults, and goes on from where it was
	}
}

func (f *follower) catchUp(ctx context.Context) (moved bool, err error) {
	before := f.ledger.Events()
	f.through, err = scan(ctx, f.store, f.through, f.ledger.Apply)
	return f.ledger.Events() > before, err
}

// signed reports whether the last event is a checkpoint of all the others, after which no more is due.
func (f *follower) signed(ctx context.Context) bool {
	_, err := f.store.Get(ctx, domain.CheckpointSubject(domain.TenantID(f.tenant), int64(f.ledger.Events()-1)).Stream)
	return err == nil
}

// scan visits the events from a position to the head, and returns how far it got.
func scan(ctx context.Context, store eventstore.Store, after eventstore.Position, visit func([]byte)) (eventstore.Position, error) {
	head, err := store.Head(ctx)
	for err == nil && after < head {
		var page eventstore.Page
		if page, err = store.Scan(ctx, after, scanSize); err == nil {
			for _, record := range page.Records {
				visit(record.Data)
			}
			after = page.Through
		}
	}
	return after, err
}

// awaitStillness returns once the log shows no work left, and has stopped growing.
func (c *campaign) awaitStillness() {
	began, looked, still := time.Now(), time.Now(), time.Duration(0)
	c.await("the log to stand still", func() bool {
		waiting, cancel := context.WithTimeout(c.t.Context(), retryPause)
		defer cancel()
		hushed := c.sandbox.AwaitWebhooks(waiting) == nil
		moved, err := c.follower.catchUp(c.t.Context())
		left := c.follower.ledger.Unfinished(time.Now().Add(time.Hour))
		// A stall counts for little, since nothing could happen during it.
		still, looked = still+min(time.Since(looked), retryPause), time.Now()
		if moved || err != nil || !hushed || len(left) > 0 || !c.follower.signed(c.t.Context()) {
			still = 0
		}
		if time.Since(began) > rig.Patience*3/4 {
			for _, work := range left {
				c.verdict.Violate(checker.Ended, "%s is left over", work)
			}
		}
		return still > stillness
	})
}

func (c *campaign) judge() {
	ledger := c.follower.ledger
	ledger.JudgeCommands(c.commands())
	ledger.JudgeProcessor(c.processorBooks())

	var reading sync.WaitGroup
	defer reading.Wait()
	reading.Go(func() {
		ledger.JudgeReadModels(func(path string) ([]byte, error) { return c.fetch(c.nodes[0], request{path: path}) })
	})
	c.judgeExport()
	reading.Wait()
	c.judgeConsumers()

	if moved, err := c.follower.catchUp(c.t.Context()); moved || err != nil {
		c.verdict.Violate(checker.Ended, "the log went on after all work had seemed to end (%v)", err)
	}
}

func (c *campaign) judgeExport() {
	n, path := c.nodes[1], filepath.Join(c.evidence, "export.jsonl")
	key, err := c.fetch(n, request{path: "/v1/audit/key"})
	require.NoError(c.t, err)
	file, err := os.Create(path)
	require.NoError(c.t, err)
	defer file.Close()
	export, err := c.open(c.t.Context(), n, request{path: "/v1/audit/export"})
	require.NoError(c.t, err)
	defer export.Body.Close()
	require.Equal(c.t, http.StatusOK, export.StatusCode, "the export")
	c.follower.ledger.JudgeExport(io.TeeReader(export.Body, file))

	// A replay verifies the file too.
	replay := c.direct.Spawn(c.t, "audit", "replay", path, "--verifier-key", strings.TrimSpace(string(key)),
		"--since", c.save("checkpoint", c.office.checkpoint), "--compare", "http://"+n.Addr, "--api-key", string(c.tenant.Key))
	if replay.Wait(c.t) != 0 {
		c.verdict.Violate(checker.Provable, "daybook audit replay: %s", strings.TrimSpace(replay.Stderr()))
	}
}

func (c *campaign) judgeConsumers() {
	ledger := c.follower.ledger
	for _, name := range []string{single, bulk} {
		c.awaitProgress("the consumer "+name, int64(ledger.Events()), func() int64 { return c.consumers.drained(name) })
	}
	if held := c.consumers.drained(bulk); held != int64(ledger.Events()) {
		c.verdict.Violate(checker.Once, "NATS holds %d messages for %d events", held, ledger.Events())
	}
	c.awaitProgress("webhooks", int64(ledger.Count(webhookTypes...)), c.receiver.count)
	c.await("deliveries to end", func() bool { return len(c.list("/v1/webhook-deliveries?limit=1&status=pending")) == 0 })
	for _, delivery := range c.list("/v1/webhook-deliveries?status=failed") {
		c.verdict.Violate(checker.Ended, "the delivery %s was given up", delivery.ID)
	}

	ledger.JudgeConsumer("the consumer "+single, c.consumers.effects(single), singleType)
	ledger.JudgeConsumer("the consumer "+bulk, c.consumers.effects(bulk))
	ledger.JudgeConsumer("the webhook receiver", c.receiver.effects(), webhookTypes...)
}
