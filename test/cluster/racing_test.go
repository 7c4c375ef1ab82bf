package cluster_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"daybook/domain"
	"daybook/test/rig"
)

// raceAcross sends the requests at once, to each node in turn, and counts the answers by status.
func raceAcross(t *testing.T, a, b member, requests []rig.Request) (answers []rig.Answer, statuses map[int]int) {
	t.Helper()
	answers, start := make([]rig.Answer, len(requests)), make(chan struct{})
	var racers errgroup.Group
	for i, request := range requests {
		racers.Go(func() (err error) {
			<-start
			answers[i], err = []member{a, b}[i%2].shop.Persist(request)
			return err
		})
	}
	close(start)
	require.NoError(t, racers.Wait())
	statuses = map[int]int{}
	for _, answer := range answers {
		statuses[answer.Status]++
	}
	return answers, statuses
}

func TestRacingCommandsHaveOneEffect(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		const rounds, rivals = 5, 20
		a, b := startPair(t, in)
		duplicates := func(request rig.Request) domain.PaymentID {
			answers, statuses := raceAcross(t, a, b, slices.Repeat([]rig.Request{request}, rivals))
			require.Equal(t, map[int]int{http.StatusCreated: rivals}, statuses)
			for _, answer := range answers {
				require.Equal(t, answers[0].Operation, answer.Operation)
			}
			return answers[0].Payment.ID
		}

		for round := range rounds {
			key := fmt.Sprint("order-", round)
			payment := duplicates(rig.Sale(key, 10_000))
			duplicates(rig.Refund(key, payment, 1000))

			refunds := make([]rig.Request, rivals)
			for i := range refunds {
				refunds[i] = rig.Refund(fmt.Sprint(key, "-", i), payment, 6000)
			}
			_, statuses := raceAcross(t, a, b, refunds)
			require.Equal(t, map[int]int{http.StatusCreated: 1, http.StatusUnprocessableEntity: rivals - 1}, statuses)
		}

		require.EqualValues(t, rounds*3000, b.shop.Balance("main"))
		a.check(in.NATSURL)
	})
}

func TestOneKeyRacedOntoTwoPaymentsRefundsOne(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		const rounds = 10
		a, b := startPair(t, in)
		first, second := a.shop.Must(rig.Sale("first", 1000)).Payment.ID, b.shop.Must(rig.Sale("second", 1000)).Payment.ID

		for round := range rounds {
			key := fmt.Sprint("return-", round)
			_, statuses := raceAcross(t, a, b, []rig.Request{rig.Refund(key, first, 1), rig.Refund(key, second, 1)})
			require.Equal(t, map[int]int{http.StatusCreated: 1, http.StatusConflict: 1}, statuses)
		}

		require.EqualValues(t, 2000-rounds, b.shop.Balance("main"))
		a.check(in.NATSURL)
	})
}

func TestReadShowsTheOtherNodesWrite(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		writer, reader := startPair(t, in)
		for n := range 40 {
			payment := writer.shop.Must(rig.Sale(fmt.Sprint("order-", n), 1)).Payment
			require.EqualValues(t, n+1, reader.shop.Balance("main"))
			require.Equal(t, payment, reader.shop.Payment(payment.ID))
			writer, reader = reader, writer
		}
	})
}

func TestNodesStartTogetherOnAnEmptyDatabase(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		in.NATSURL = rig.StartNATS(t).URL()
		nodes := make([]member, 3)
		var starting sync.WaitGroup
		for i := range nodes {
			starting.Go(func() { nodes[i].Node = in.Start(t) })
		}
		starting.Wait()
		require.False(t, t.Failed())

		tenant := in.NewTenant(t)
		for i, node := range nodes {
			nodes[i].shop = node.Client(t, tenant.Key)
		}
		startTraffic(t, nodes...).finish()
		nodes[0].check(in.NATSURL)
	})
}
