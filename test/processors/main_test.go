// Package processors_test carries payments through the real program and an outside processor, under every fault.
// Each scenario ends by comparing the two sets of books, and each installation with a search for secrets.
package processors_test

import (
	"flag"
	"slices"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"daybook/test/rig"
)

func TestMain(m *testing.M) {
	// These tests mostly wait for timers, so the number of cores is too low a limit.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	rig.Main(m)
}

// budget is the number of inconclusive calls after which an operator is needed.
const budget = "5"

// world is an installation, with all that it has been told in confidence and all that it has shown.
type world struct {
	*rig.Installation
	database *pgxpool.Pool

	mu        sync.Mutex
	secrets   []string
	processes []*rig.Process
	logs      []string
}

// eachWorld runs a test in each store, and then searches for leaks.
func eachWorld(t *testing.T, test func(*testing.T, *world)) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		in.NATSURL = rig.StartNATS(t).URL()
		in.Env = []string{
			"DAYBOOK_LOG_LEVEL=debug", "DAYBOOK_PROCESSOR_TIMEOUT=45s", "DAYBOOK_RECOVERY_DELAY=20ms", "DAYBOOK_RECOVERY_BUDGET=" + budget,
		}
		database, err := pgxpool.New(t.Context(), in.DatabaseURL)
		require.NoError(t, err)
		t.Cleanup(database.Close)

		w := &world{Installation: in, database: database, secrets: []string{token, in.Secret}}
		test(t, w)
		w.searchForLeaks(t)
	})
}

// scenarios inject no fault into Daybook itself, so they can share a node.
type scenarios map[string]func(*testing.T, *shop)

// run gives each scenario a tenant and a sandbox of its own in each store.
func (all scenarios) run(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		node := w.start(t)

		// The search for leaks needs its landmarks, whichever scenarios are chosen.
		first := w.newShop(t, node)
		first.succeed(sale("order", "succeed"))
		first.check()

		t.Run("shared", func(t *testing.T) { // returns only once its parallel tests have
			for name, scenario := range all {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					s := w.newShop(t, node)
					scenario(t, s)
					s.check()
				})
			}
		})
	})
}

func (w *world) start(t *testing.T, flags ...string) *rig.Node {
	t.Helper()
	node := w.Start(t, flags...)
	w.watch(node.Process)
	return node
}

func (w *world) watch(process *rig.Process) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.processes = append(w.processes, process)
}

func (w *world) confide(secrets ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.secrets = append(w.secrets, secrets...)
}

func (w *world) keepLog(events []rig.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.logs = slices.Concat(w.logs, pluck(events, func(e rig.Event) string { return string(e.Raw) }))
}

func pluck[Item, Field any](items []Item, field func(Item) Field) []Field {
	var fields []Field
	for _, item := range items {
		fields = append(fields, field(item))
	}
	return fields
}

func only[T any](t *testing.T, items []T) T {
	t.Helper()
	require.Len(t, items, 1)
	return items[0]
}
