package accounts_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

func holdIsCapturedInParts(t *testing.T, m *market) {
	m.open("ann", "commission")
	m.expect(created, rig.Sale("order", 1500))
	id := m.expect(created, rig.Hold("booking", "main", "ann", 1000, split("commission", 100))).Hold.ID
	m.expect(short, rig.Transfer("what is held", "main", "ann", 501))

	assert.EqualValues(t, "partially_captured", m.expect(created, rig.CaptureHold("first", id, 400)).Hold.Status)
	m.requireBalances(balances{outside: 1500, "main": 500, "held:main": 600, "ann": 360, "commission": 40})
	m.expect("422 capture_exceeds_authorized", rig.CaptureHold("too much", id, 601))
	last := m.expect(created, rig.Post("last", rig.HoldPath(id)+"/captures", domain.CaptureHold{Amount: 100, Final: true})).Hold
	assert.EqualValues(t, "captured", last.Status)
	assert.Equal(t, *last, rig.Read[domain.Debit](m.peer, rig.HoldPath(id)))
	m.expect("422 invalid_state", rig.CaptureHold("after the last", id, 1))
	m.expect("422 invalid_state", rig.VoidHold("nothing left", id))

	id = m.expect(created, rig.Hold("what was released", "main", "ann", 1000)).Hold.ID
	requireRepeat(t, m.expect(created, rig.VoidHold("cancel", id)), m.peer.Send(rig.VoidHold("cancel", id)))
	m.expect("422 already_voided", rig.VoidHold("cancel again", id))
	m.expect("422 invalid_state", rig.CaptureHold("after the void", id, 1))
	m.requireBalances(balances{outside: 1500, "main": 1000, "ann": 450, "commission": 50})
}

func holdExpires(t *testing.T, m *market) {
	m.open("ann")
	m.expect(created, rig.Sale("order", 1000))
	var (
		request rig.Request
		placed  rig.Answer
	)
	rig.Await(t, "a hold to arrive within its short life", func() bool {
		request = rig.Post("booking", "/v1/holds", domain.Hold{
			Transfer: domain.Transfer{From: "main", To: "ann", Amount: 1000, Currency: "USD"}, ExpiresAt: new(time.Now().Add(500 * time.Millisecond)),
		})
		placed = m.Send(request)
		return placed.Field != "expires_at"
	})
	require.Equal(t, created, outcome(placed), placed.Body)

	rig.Await(t, "the hold to expire", func() bool { return len(m.Holds("status=expired")) == 1 })
	m.expect("422 authorization_expired", rig.CaptureHold("late", placed.Hold.ID, 1))
	repeat := m.peer.Send(request)
	requireRepeat(t, placed, repeat)
	assert.EqualValues(t, "expired", repeat.Hold.Status)
	m.expect(created, rig.Transfer("what came back", "main", "ann", 1000))
	assert.Len(t, m.Events("type=hold.expired"), 1, "both nodes look for it")
}
