package inbox_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/projections/inbox"
	"daybook/test/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

const patience, tick = time.Minute, 10 * time.Millisecond

var errHandler = errors.New("the handler failed")

// worker is a consumer whose effect is a row that holds the event's number.
type worker struct {
	*inbox.Inbox
	pool *pgxpool.Pool
}

func newWorker(t *testing.T) worker {
	t.Helper()
	pool := testdb.Pool(t)
	_, err := pool.Exec(t.Context(), "CREATE TABLE effects (event int)")
	require.NoError(t, err)
	box, err := inbox.Open(t.Context(), pool, "worker")
	require.NoError(t, err)
	return worker{box, pool}
}

func event(number byte) []byte {
	return fmt.Appendf(nil, `{"id":"%s","type":"newer.than.the.consumer","version":9}`, domain.EventID{number})
}

func record(ctx context.Context, tx pgx.Tx, message inbox.Message) error {
	_, err := tx.Exec(ctx, "INSERT INTO effects VALUES ($1)", int(message.ID[0]))
	return err
}

func (w worker) effects(t require.TestingT) (events []int) {
	require.NoError(t, w.pool.QueryRow(context.Background(), "SELECT array_agg(event ORDER BY event) FROM effects").Scan(&events))
	return events
}

func TestTwoWorkersHaveOneEffect(t *testing.T) {
	t.Parallel()
	for name, firstEnds := range map[string]error{"the first commits": nil, "the first fails": errHandler} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, second := newWorker(t), make(chan error, 1)
			err := w.Handle(t.Context(), event(1), func(ctx context.Context, tx pgx.Tx, message inbox.Message) error {
				go func() { second <- w.Handle(ctx, event(1), record) }()
				assert.Eventually(t, func() (waiting bool) {
					return w.pool.QueryRow(ctx, `SELECT true FROM pg_stat_activity
						WHERE datname = current_database() AND wait_event_type = 'Lock'`).Scan(&waiting) == nil
				}, patience, tick, "the second worker waits for the first")
				return errors.Join(record(ctx, tx, message), firstEnds)
			})
			require.ErrorIs(t, err, firstEnds)
			require.NoError(t, <-second)
			assert.Equal(t, []int{1}, w.effects(t))

			require.NoError(t, w.Handle(t.Context(), event(1), record))
			assert.Equal(t, []int{1}, w.effects(t), "a later delivery does nothing")
		})
	}
}

func TestEachConsumerHasItsOwnEffect(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	other, err := inbox.Open(t.Context(), w.pool, "other")
	require.NoError(t, err)
	require.NoError(t, w.Handle(t.Context(), event(1), record))
	require.NoError(t, other.Handle(t.Context(), event(1), record))
	assert.Equal(t, []int{1, 1}, w.effects(t))
}

func TestAMessageThatIsNoEvent(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	for _, body := range []string{"", "hello", "null", "{}", `{"id":"7","type":"a"}`, `{"id":"` + domain.EventID{1}.String() + `"}`} {
		require.ErrorIs(t, w.Handle(t.Context(), []byte(body), record), inbox.ErrNotAnEvent, body)
	}
	assert.Empty(t, w.effects(t))
}
