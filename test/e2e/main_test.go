// Package e2e_test uses the real program as its users do: through HTTP, NATS and the command line.
package e2e_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// shop is a tenant, and a client that holds its admin key.
type shop struct {
	*rig.Client
	tenant rig.Tenant
	node   *rig.Node
	in     *rig.Installation
}

func newShop(t *testing.T, in *rig.Installation, node *rig.Node) shop {
	t.Helper()
	return shop{tenant: in.NewTenant(t), in: in}.on(t, node)
}

// on returns the same tenant as another node serves it.
func (s shop) on(t *testing.T, node *rig.Node) shop {
	s.Client, s.node = node.Client(t, s.tenant.Key), node
	return s
}

// neighbour returns a new tenant of the same node.
func (s shop) neighbour(t *testing.T) shop {
	t.Helper()
	return newShop(t, s.in, s.node)
}

// scenarios inject no fault, so they can share a node.
type scenarios map[string]func(*testing.T, shop)

// run gives each scenario a tenant of its own in each store, and then checks that tenant's books and messages.
func (all scenarios) run(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		in.NATSURL = rig.StartNATS(t).URL()
		node := in.Start(t, "--log-level", "debug")
		for name, scenario := range all {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				s := newShop(t, in, node)
				scenario(t, s)
				s.CheckBooks()
				s.CheckStream(in.NATSURL)
			})
		}
	})
}

func requireProblem(t *testing.T, answer rig.Answer, status int, code string) {
	t.Helper()
	require.Equal(t, fmt.Sprint(status, " ", code), fmt.Sprint(answer.Status, " ", answer.Code), answer.Body)
}

func requireRefusal(t *testing.T, answer rig.Answer, code domain.RefusalCode) {
	t.Helper()
	requireProblem(t, answer, http.StatusUnprocessableEntity, string(code))
	require.Equal(t, domain.Refused, answer.Operation.Status)
}

// requireRepeat requires an answer to show what an earlier one stored.
func requireRepeat(t *testing.T, first, repeat rig.Answer) {
	t.Helper()
	require.Equal(t, first.Status, repeat.Status, repeat.Body)
	require.Equal(t, first.Operation, repeat.Operation)
	require.True(t, repeat.Replayed, "the answer is not marked as a repeat")
}

// numbered makes n requests, and offers each a key of its own.
func numbered(prefix string, n int, request func(key string) rig.Request) []rig.Request {
	requests := make([]rig.Request, n)
	for i := range requests {
		requests[i] = request(fmt.Sprint(prefix, "-", i))
	}
	return requests
}

// outcomes counts answers by their problem's code, or as "new" or "repeat".
type outcomes map[string]int

func tally(answers []rig.Answer) outcomes {
	counts := outcomes{}
	for _, answer := range answers {
		switch {
		case answer.Code != "":
			counts[answer.Code]++
		case answer.Replayed:
			counts["repeat"]++
		default:
			counts["new"]++
		}
	}
	return counts
}

func pluck[Item, Field any](items []Item, field func(Item) Field) []Field {
	var fields []Field
	for _, item := range items {
		fields = append(fields, field(item))
	}
	return fields
}

func typesOf(events []rig.Event) []domain.EventType {
	return pluck(events, func(e rig.Event) domain.EventType { return e.Type })
}

func timeline(s shop, id domain.PaymentID) []rig.Event {
	return rig.List[rig.Event](s.Client, rig.PaymentPath(id)+"/events")
}
