package commands_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"daybook/domain"
)

// onePass is a read model that finds its payments due once, and a lease that is always held.
type onePass struct {
	due  []domain.Lapsed
	stop context.CancelFunc
}

func (p *onePass) Lapsed(context.Context, time.Time, int) (due []domain.Lapsed, _ error) {
	if due, p.due = p.due, nil; due == nil {
		p.stop()
	}
	return due, nil
}

func (*onePass) Hold(context.Context, string) (bool, error) { return true, nil }
func (*onePass) Release(context.Context)                    {}

func (n node) runExpiry(t *testing.T, payments ...domain.PaymentID) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	pass := &onePass{stop: stop}
	for _, payment := range payments {
		pass.due = append(pass.due, domain.Lapsed{Tenant: tenant, Subject: payment.Subject(), Processor: "external"})
	}
	var complaints strings.Builder
	n.Expiry(pass).Repeat(ctx, "expiry", pass, slog.New(slog.NewTextHandler(&complaints, nil)))
	assert.Empty(t, complaints.String())
}

func TestExpiryIsRecordedOnceAndNeverEarly(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	payment := n.create(t, "k", authorize)
	n.runExpiry(t, payment)
	assert.Len(t, n.events(t, payment), 2)
	n.advance(domain.AuthorizationLife)
	n.runExpiry(t, payment, payment, payment)
	assert.Equal(t, []domain.EventType{"payment.expired"}, n.events(t, payment)[2:])
}

func TestAnExpiryOvertakesACapture(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	payment := n.create(t, "k", authorize)
	slow := n.peer(beforeFirst(func() { n.advance(domain.AuthorizationLife); n.runExpiry(t, payment) }))
	assert.Equal(t, domain.AuthorizationExpired, slow.change(t, "k", payment, domain.Capture{Amount: 400}).Operation.Refusal.Code)
	assert.Equal(t, []domain.EventType{"payment.expired", "operation.refused"}, n.events(t, payment)[2:])
}

func TestACaptureOvertakesAnExpiry(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	part, whole := n.create(t, "part", authorize), n.create(t, "whole", authorize)
	overtaken := func(payment domain.PaymentID, amount domain.Amount) node {
		ahead := node{clock: new(clock), store: n.store}
		ahead.advance(domain.AuthorizationLife)
		return ahead.peer(beforeFirst(func() { n.change(t, payment.String(), payment, domain.Capture{Amount: amount}) }))
	}
	released := overtaken(part, 400).change(t, "k", part, domain.Expire{})
	assert.EqualValues(t, 600, released.Operation.Amount)
	assert.Equal(t, domain.StatusCaptured, released.Payment.Status)

	overtaken(whole, 1000).runExpiry(t, whole)
	assert.Equal(t, []domain.EventType{"payment.captured"}, n.events(t, whole)[2:])
}
