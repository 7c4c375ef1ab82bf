package client_test

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/client"
	"daybook/domain"
)

// These tests run on a simulated clock, which starts at midnight on 1 January 2000.

func TestPausesGrowToACapAndEnd(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c, server := simulate(t, reply(http.StatusInternalServerError, ""))
		_, err := c.Create(t.Context(), "k", sale)
		require.ErrorIs(t, err, client.ErrGaveUp)
		assert.EqualValues(t, "k", errorAs[*client.UnsureError](t, err).Key)
		assert.InDelta(t, 57, time.Since(server.times[0]).Seconds(), 3)

		distinct := map[time.Duration]bool{}
		for i := range len(server.times) - 1 {
			pause := server.times[i+1].Sub(server.times[i])
			assert.InEpsilon(t, min(100*time.Millisecond<<i, 4*time.Second), pause, 0.51)
			distinct[pause] = true
		}
		assert.Greater(t, len(distinct), 10, "the pauses have jitter")
	})
}

func TestRetryAfter(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		headers []string
		wait    time.Duration
	}{
		"seconds":            {[]string{"Retry-After: 7"}, 7 * time.Second},
		"a date":             {[]string{"Retry-After: Sat, 01 Jan 2000 00:00:09 GMT"}, 9 * time.Second},
		"on another clock":   {[]string{"Retry-After: Sat, 01 Jan 2000 05:00:09 GMT", "Date: Sat, 01 Jan 2000 05:00:00 GMT"}, 9 * time.Second},
		"a date in the past": {[]string{"Retry-After: Fri, 31 Dec 1999 00:00:00 GMT"}, 0},
		"nonsense":           {[]string{"Retry-After: -5"}, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			c, server := simulate(t, reply(http.StatusTooManyRequests, "", tc.headers...), succeeded)
			_, err := c.Create(t.Context(), "k", sale)
			require.NoError(t, err, name)
			earliest := server.times[0].Add(tc.wait)
			assert.WithinRange(t, server.times[1], earliest.Add(time.Millisecond), earliest.Add(time.Second), name)
		})
	}
}

func TestAWaitBeyondPatienceIsNotBegun(t *testing.T) {
	t.Parallel()
	for _, wait := range []string{"61", "99999999999999999999", "Fri, 31 Dec 9999 00:00:00 GMT"} {
		synctest.Test(t, func(t *testing.T) {
			c, server := simulate(t, reply(http.StatusTooManyRequests, `{"code":"rate_limited"}`, "Retry-After: "+wait), succeeded)
			_, err := c.Create(t.Context(), "k", sale)
			assert.Equal(t, "rate_limited", errorAs[*client.Problem](t, err).Code, "a 429 leaves no doubt")
			assert.Zero(t, time.Since(server.times[0]))
		})
	}
}

func TestASilentServerIsAskedAgain(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c, server := simulate(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, succeeded)
		_, err := c.Create(t.Context(), "k", sale)
		require.NoError(t, err)
		assert.InDelta(t, 20, time.Since(server.times[0]).Seconds(), 1)
	})
}

func TestAnOpenOperationIsFollowedToItsEnd(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c, server := simulate(t, pending, reply(http.StatusAccepted, showing(`"status":"unknown"`)), succeeded)
		result, err := c.Create(t.Context(), "k", sale)
		require.NoError(t, err)
		assert.Equal(t, domain.Succeeded, result.Operation.Status)
		first := server.seen()[0]
		assert.Equal(t, []sent{first, first, first}, server.seen())

		c, _ = simulate(t, pending, reply(http.StatusPaymentRequired, showing(`"status":"failed"`)))
		result, err = c.Create(t.Context(), "k", sale)
		assert.Equal(t, domain.Failed, errorAs[*client.Problem](t, err).Operation.Status)
		assert.Zero(t, result)
	})
}

func TestAnOperationThatStaysOpenIsHandedBack(t *testing.T) {
	t.Parallel()
	for members, reason := range map[string]error{
		`"status":"requires_action"`:               client.ErrRequiresAction,
		`"status":"unknown","needs_operator":true`: client.ErrNeedsOperator,
		`"status":"pending"`:                       context.DeadlineExceeded,
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
			defer cancel()
			c, _ := simulate(t, pending, reply(http.StatusAccepted, showing(members)))
			result, err := c.Create(ctx, "k", sale)
			require.ErrorIs(t, err, reason)
			assert.EqualValues(t, "k", errorAs[*client.UnsureError](t, err).Key)
			assert.Contains(t, members, result.Operation.Status)
			assert.Equal(t, operationID, result.Operation.ID)
		})
	}
}
