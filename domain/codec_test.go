package domain_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
)

// sampleEvents has every type of event, in the order of testdata/events.jsonl.
func sampleEvents(t *testing.T) []domain.Event {
	t.Helper()
	key, published := domain.KeyID{0xee}, domain.CheckpointSubject(tenant, 3)
	header := func(id [16]byte, subject domain.Subject, revision domain.Revision) domain.Header {
		return domain.Header{ID: id, Tenant: tenant, Subject: subject, Revision: revision, Time: noon, Actor: "operator"}
	}
	administered := func(id byte, fact domain.Fact) []domain.Event {
		return domain.Record(header([16]byte{id}, domain.AdminSubject(domain.EventID{id}), 0), fact)
	}
	events := slices.Concat(
		domain.Record(header(tenant, domain.TenantName("demo").Subject(), 0), &domain.TenantCreated{Name: "demo"}),
		domain.Record(header(key, key.Subject(), 0), &domain.KeyCreated{Name: "till", Role: domain.RoleWrite}),
		domain.Record(header([16]byte{0xef}, key.Subject(), 1), &domain.KeyRevoked{}),
		domain.Record(header(published.Stream, published, 0), &domain.CheckpointPublished{Size: 3, Checkpoint: "origin\n3\nroot\n\n— origin signature\n"}),
	)
	described := fullCreate
	described.Account, described.Description = "", `Café <"&>`
	for _, history := range []commands{{described, domain.Capture{Amount: 400}, fullRefund, fullRefund, fullVoid}, {sale}} {
		events = append(events, after(t, history...).events...)
	}
	events = append(events, after(t, authorize, domain.Expire{}).events[2:]...)

	setup := domain.ProcessorSetup{Name: bank, Kind: domain.KindHTTP, URL: "https://bank.example", Credentials: "entry"}
	disabled, webhook := setup, bank.Webhook(tenant, "evt_1")
	disabled.Disabled = true
	return slices.Concat(events, samplesThroughAProcessor(t),
		domain.Record[domain.Fact](header([16]byte{0xf0}, bank.Subject(tenant), 0),
			&domain.ProcessorAdded{ProcessorSetup: setup}, &domain.ProcessorDisabled{ProcessorSetup: disabled}, &domain.ProcessorUpdated{ProcessorSetup: setup}),
		domain.Record[domain.Fact](header(webhook.Stream, webhook, 0),
			&domain.WebhookReceived{Processor: bank, Notice: domain.Notice{WebhookID: "evt_1", Kind: domain.NoticeDispute, Object: "dp_1"}},
			&domain.WebhookDeferred{Processor: bank, Reason: "no answer", NextAttemptAt: deadline}, &domain.WebhookHandled{Failure: "no answer"}),
		samplesOfAccounts(t),
		samplesOfEndpoints(t),
		samplesOfReconciliation(t),
		administered(0xa1, &domain.CheckpointRekeyed{VerifierKey: "origin+hash+key"}),
		administered(0xa2, &domain.BIRoleCreated{Name: "reports"}),
		administered(0xa3, &domain.BIRoleDropped{Name: "reports"}),
	)
}

func samplesOfAccounts(t *testing.T) []domain.Event {
	t.Helper()
	shop := &wallet{t: t}
	shop.do(fullOpen)
	shop.Funds.Add(50, "USD")
	for _, request := range []domain.AccountRequest{fullTransfer, fullPayout, fullChange, transfer} {
		shop.do(request)
	}
	return slices.Concat(
		shop.events,
		after(t, splitSale, domain.Refund{Amount: 100}).events,
		after(t, fullAdjust).events,
		afterDebit(t, fullHold, fullHoldCapture).events,
		afterDebit(t, hold, domain.VoidHold{}).events[1:],
		afterDebit(t, hold, domain.Expire{}).events[1:],
		afterDebit(t, remotePayout, send, answer(domain.Done), hear(domain.Undone)).events,
		afterDebit(t, remotePayout, send, answer(domain.Declined)).events[2:],
	)
}

func samplesThroughAProcessor(t *testing.T) []domain.Event {
	t.Helper()
	withToken := remoteAuthorize
	withToken.PaymentMethod = fullCreate.PaymentMethod
	return slices.Concat(
		after(t, remoteSale, answer(domain.Declined)).events[2:],
		after(t, withToken, answer(domain.Unsure), look(domain.InProgress), look(domain.Done),
			domain.Void{}, answer(domain.Declined), domain.Capture{Amount: 1000}, answer(domain.Done),
			domain.Refund{Amount: 100}, answer(domain.Declined), outsideRefund(200, domain.Done), hear(domain.Undone),
			dispute(domain.DisputeInquiry), dispute(domain.DisputeOpen, chargeback), dispute(domain.DisputeLost),
			dispute(domain.DisputeWon, chargeback, domain.Movement{ID: "back", Amount: 700})).events,
		after(t, remoteSale, answer(domain.Unsure), look(domain.Unsure), look(domain.Unsure),
			resolve(domain.Failed, domain.Unsure), look(domain.Done)).events[4:],
	)
}

// storedEvents is what logs already hold, so its lines may be added to but never changed.
func storedEvents(t *testing.T) []string {
	t.Helper()
	stored, err := os.ReadFile("testdata/events.jsonl")
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(string(stored)), "\n")
}

func TestStoredBytesNeverChange(t *testing.T) {
	t.Parallel()
	events, stored, covered := sampleEvents(t), storedEvents(t), map[domain.EventType]bool{}
	require.Len(t, stored, len(events))
	for i, event := range events {
		encoded, err := event.Encode()
		require.NoError(t, err)
		assert.Equal(t, stored[i], string(encoded))
		assert.NotContains(t, string(encoded), fullCreate.PaymentMethod)

		decoded, err := domain.Decode([]byte(stored[i]))
		require.NoError(t, err)
		assert.Equal(t, event, decoded)
		covered[event.Fact.Type()] = true
	}
	assert.Equal(t, domain.EventTypes(), slices.Sorted(maps.Keys(covered)), "every type needs a sample")
}

func TestALaterReleasesEventIsNeverSkipped(t *testing.T) {
	t.Parallel()
	known := storedEvents(t)[0]
	for _, change := range [][2]string{{`"version":1`, `"version":2`}, {`"version":1,`, ""}, {"tenant.created", "tenant.merged"}} {
		later := []byte(strings.Replace(known, change[0], change[1], 1))
		_, err := domain.Decode(later)
		require.ErrorIs(t, err, domain.ErrUnknownEvent, change)

		address, err := domain.DecodeAddress(later)
		require.NoError(t, err, "it can still be published")
		assert.Equal(t, tenant, address.Tenant)
	}
}

func TestDamagedEventsAreErrors(t *testing.T) {
	t.Parallel()
	known := storedEvents(t)[0]
	for _, damaged := range []string{"", "null", "{}", known[:len(known)-1], strings.Replace(known, "ten_", "pay_", 1)} {
		_, err := domain.Decode([]byte(damaged))
		assert.Error(t, err, damaged)
	}
}
