package commands_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands"
	"daybook/commands/processor"
	"daybook/domain"
)

func TestAddingAProcessor(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	add := func(name domain.Processor, kind domain.ProcessorKind) error {
		return s.processors().Add(t.Context(), "operator", tenant, name, kind, processor.Settings{})
	}
	require.ErrorIs(t, add("bank", domain.KindExternal), commands.ErrProcessorExists)
	require.ErrorIs(t, add("external", domain.KindExternal), commands.ErrProcessorExists)
	require.ErrorAs(t, add("a:b", domain.KindExternal), new(*domain.InvalidError))
	require.ErrorIs(t, add("till", domain.KindHTTP), errNoSecret)

	cash, stranger := sale, intent("k")
	cash.Processor, stranger.Tenant = "till", domain.TenantID{2}
	const missing = "processor is not one of this tenant's processors"
	require.Equal(t, missing, describe(s.Create(t.Context(), intent("k"), cash)))
	require.NoError(t, add("till", domain.KindExternal))
	assert.Equal(t, "succeeded", describe(s.Create(t.Context(), intent("k"), cash)), "a new processor works at once")
	assert.Equal(t, missing, describe(s.Create(t.Context(), stranger, cash)))
}

func TestAnUpdateReachesEveryNodeAndReplacesTheCredentials(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create(t, "before", charge)
	require.Eventually(t, func() bool { return len(s.bank.tokens()) == 1 }, patience, tick)
	move := func(_ domain.ProcessorKind, settings *processor.Settings) error {
		assert.Equal(t, processor.Settings{URL: "bank", Secret: "hush-bank", WebhookSecrets: []string{}}, *settings)
		settings.URL = "other"
		return nil
	}
	require.ErrorIs(t, s.processors().Update(t.Context(), "operator", tenant, "nobody", false, move), commands.ErrNoSuchProcessor)
	require.NoError(t, s.processors().Update(t.Context(), "operator", tenant, "bank", false, move))

	s.advance(time.Second)
	s.create(t, "after", charge)
	s.Close(t.Context())
	assert.Len(t, s.other.tokens(), 1)
	assert.Equal(t, 2, s.count("daybook.vault"), "one entry for each processor")
}

func TestADisabledProcessorFinishesWhatItHas(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.bank.say(domain.Unsure, domain.Done)
	task := s.pay("k")
	require.NoError(t, s.processors().Disable(t.Context(), "operator", tenant, "bank"))
	assert.Equal(t, "processor is disabled", describe(s.submit(s.config(nil), "new", charge)))
	assert.Equal(t, "replayed", describe(s.submit(s.config(nil), "k", charge)))
	s.recoverAfter(time.Minute, task)
	assert.EqualValues(t, "payment.captured", s.last(task))

	unchanged := func(domain.ProcessorKind, *processor.Settings) error { return nil }
	require.NoError(t, s.processors().Update(t.Context(), "operator", tenant, "bank", true, unchanged))
	assert.EqualValues(t, "operation.unknown", s.last(s.pay("new")))
}

func TestALedgerWithoutProcessorsCallsNobody(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	paid, bare := s.pay("paid"), s.peer(nil)
	_, err := bare.Create(t.Context(), intent("new"), charge)
	require.ErrorAs(t, err, new(*domain.InvalidError))

	refund := bare.change(t, "refund", paid.Subject.Stream, domain.Refund{Amount: 1})
	assert.Equal(t, domain.Pending, refund.Operation.Status)
	assert.EqualValues(t, "operation.accepted", s.last(paid), "the attempt is left to another node")
}
