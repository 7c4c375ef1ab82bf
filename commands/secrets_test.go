package commands_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/eventstore"
)

// review makes every temporary entry so much older, and due for its review.
func (s *site) review(age string) {
	s.t.Helper()
	s.exec("UPDATE daybook.vault SET review_at = now(), written_at = written_at - interval '" + age + "' WHERE review_at IS NOT NULL")
	_, err := s.ReviewVault(s.t.Context())
	require.NoError(s.t, err)
}

// log returns the bytes of every event.
func (s *site) log() (all string) {
	s.t.Helper()
	page, err := s.store.Scan(s.t.Context(), eventstore.Position(0), 1000)
	require.NoError(s.t, err)
	require.NotEmpty(s.t, page.Records)
	for _, record := range page.Records {
		all += string(record.Data)
	}
	return all
}

func TestSecretsLastAsLongAsTheirOperation(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.bank.say(domain.AwaitsCustomer, domain.Done)
	task := s.pay("k")
	s.review("1 day")
	require.Equal(t, 2, s.lent(), "the token and the next action")
	again, err := s.Create(t.Context(), intent("k"), charge)
	require.NoError(t, err)
	assert.Equal(t, "shh", again.Operation.NextAction.ClientSecret)

	s.recoverAfter(time.Minute, task)
	require.Eventually(t, func() bool { return s.lent() == 0 }, patience, tick)
	s.pay("k")
	assert.Zero(t, s.lent(), "a repeat leaves none behind")
	for _, secret := range []string{"tok_1", "shh", "hush-"} {
		assert.NotContains(t, s.log(), secret)
	}
}

func TestAnOrphanedTokenIsReviewedAway(t *testing.T) {
	t.Parallel()
	s, invalid := newSite(t), charge
	invalid.Currency = "ABC"
	_, err := s.Create(t.Context(), intent("k"), invalid)
	require.ErrorAs(t, err, new(*domain.InvalidError))
	s.review("-1 hour")
	require.Equal(t, 1, s.lent(), "its request might yet be stored")
	s.review("2 hours")
	assert.Zero(t, s.lent())
	assert.Equal(t, 2, s.count("daybook.vault"), "the processors' credentials stay")
}

func TestAReusedKeyDoesNotReplaceTheToken(t *testing.T) {
	t.Parallel()
	s, another := newSite(t), charge
	s.bank.say(domain.Unsure, domain.NotFound)
	task := s.pay("k")
	another.PaymentMethod = "tok_2"
	require.Equal(t, "reused", describe(s.Create(t.Context(), intent("k"), another)))

	s.bank.say(domain.Done, domain.NotFound)
	s.recoverAfter(time.Minute, task)
	assert.Equal(t, []string{"tok_1", "tok_1"}, s.bank.tokens())
	assert.Zero(t, s.lent())
}

func TestAPaymentIsNotSentWithoutItsToken(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.bank.say(domain.NotExecuted, domain.NotFound)
	task := s.pay("k")
	s.exec("DELETE FROM daybook.vault WHERE review_at IS NOT NULL")
	for range policy.Budget {
		s.recoverAfter(time.Hour, task)
	}
	assert.Len(t, s.bank.tokens(), 1)
	assert.EqualValues(t, "payment.declined", s.last(task))
}
