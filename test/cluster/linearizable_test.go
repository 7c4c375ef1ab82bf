package cluster_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"daybook/domain"
	"daybook/queries"
	"daybook/test/rig"
)

const (
	authorized = 1000
	// keys is small enough that many commands are repeats.
	keys = 120
)

// ledgerModel is one authorization in a ledger that does one thing at a time.
type ledgerModel struct {
	captured, refunded domain.Amount
	answered           [keys]int // each key's status, or 0
}

// call is something that a client can ask, of the real ledger and of the model.
type call interface {
	perform(*rig.Client, domain.PaymentID) (outcome any, err error)
	predict(*ledgerModel) (outcome any)
}

// command is a capture or a refund, as its key decides.
type command struct{ key int }

func (c command) isCapture() bool       { return c.key%2 == 0 }
func (c command) amount() domain.Amount { return domain.Amount(1 + c.key*7%50) }

func (c command) perform(shop *rig.Client, payment domain.PaymentID) (any, error) {
	request := rig.Refund
	if c.isCapture() {
		request = rig.Capture
	}
	answer, err := shop.Persist(request(fmt.Sprint(c.key), payment, c.amount()))
	return answer.Status, err
}

func (c command) predict(m *ledgerModel) any {
	total, limit := &m.refunded, m.captured
	if c.isCapture() {
		total, limit = &m.captured, authorized
	}
	switch {
	case m.answered[c.key] != 0:
	case *total+c.amount() > limit:
		m.answered[c.key] = http.StatusUnprocessableEntity
	default:
		m.answered[c.key], *total = http.StatusCreated, *total+c.amount()
	}
	return m.answered[c.key]
}

type readPayment struct{}

func (readPayment) perform(shop *rig.Client, id domain.PaymentID) (any, error) {
	payment, err := fetch[domain.Payment](shop, rig.PaymentPath(id))
	return [2]domain.Amount{payment.Captured, payment.Refunded}, err
}

func (readPayment) predict(m *ledgerModel) any { return [2]domain.Amount{m.captured, m.refunded} }

type readBalance struct{}

func (readBalance) perform(shop *rig.Client, _ domain.PaymentID) (any, error) {
	balances, err := fetch[queries.List[queries.Balance]](shop, "/v1/balances?account=main")
	if len(balances.Data) == 0 {
		return domain.Amount(0), err
	}
	return domain.Amount(balances.Data[0].Balance.Int64()), err
}

func (readBalance) predict(m *ledgerModel) any { return m.captured - m.refunded }

func fetch[T any](shop *rig.Client, path string) (result T, err error) {
	answer, err := shop.Persist(rig.Get(path))
	if err != nil {
		return result, err
	}
	if answer.Status != http.StatusOK {
		return result, fmt.Errorf("GET %s: %s", path, answer.Body)
	}
	return result, json.Unmarshal([]byte(answer.Body), &result)
}

func linearizable(history []porcupine.Operation) porcupine.CheckResult {
	return porcupine.CheckOperationsTimeout(porcupine.Model{
		Init: func() any { return ledgerModel{} },
		Step: func(state, input, output any) (bool, any) {
			m := state.(ledgerModel)
			predicted := input.(call).predict(&m)
			return predicted == output, m
		},
	}, history, rig.Patience)
}

func TestHistoryIsLinearizable(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		const clients, calls = 6, 70
		a, b := startPair(t, in)
		payment := a.shop.Must(rig.Authorize("order", authorized)).Payment.ID

		history, began := make([]porcupine.Operation, clients*calls), time.Now()
		var running errgroup.Group
		for client := range clients {
			share, random := history[client*calls:][:calls], rand.New(rand.NewPCG(1, uint64(client)))
			running.Go(func() error {
				for i := range share {
					c := []call{command{random.IntN(keys)}, command{random.IntN(keys)}, readPayment{}, readBalance{}}[random.IntN(4)]
					called := time.Since(began)
					outcome, err := c.perform([]member{a, b}[random.IntN(2)].shop, payment)
					if err != nil {
						return err
					}
					share[i] = porcupine.Operation{Input: c, Call: int64(called), Output: outcome, Return: int64(time.Since(began))}
				}
				return nil
			})
		}
		require.NoError(t, running.Wait())

		require.Equal(t, porcupine.Ok, linearizable(history), "%+v", history)
		now := int64(time.Since(began))
		stale := porcupine.Operation{Input: readPayment{}, Call: now, Output: [2]domain.Amount{}, Return: now + 1}
		require.Equal(t, porcupine.Illegal, linearizable(slices.Concat(history, []porcupine.Operation{stale})), "the model allows a stale read")
		b.check(in.NATSURL)
	})
}
