package main

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func serve(t *testing.T, handle http.HandlerFunc) (address string) {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestPercentile(t *testing.T) {
	upTo := func(n time.Duration) (values []time.Duration) {
		for i := range n {
			values = append(values, i+1)
		}
		return values
	}
	for _, c := range []struct{ values, p50, p99 time.Duration }{
		{0, 0, 0}, {1, 1, 1}, {2, 1, 2}, {3, 2, 3}, {30, 15, 30}, {100, 50, 99}, {101, 51, 100}, {1000, 500, 990},
	} {
		assert.Equal(t, c.p50, percentile(upTo(c.values), 50), "of %d", c.values)
		assert.Equal(t, c.p99, percentile(upTo(c.values), 99), "of %d", c.values)
		assert.Equal(t, c.values, percentile(upTo(c.values), 100))
	}
}

func TestConnectionFindsTheEndOfEachAnswer(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.Path[1:])
		if size == 0 {
			w.WriteHeader(http.StatusNoContent)
		}
		_, _ = w.Write([]byte(strings.Repeat("x", size))) // a long one goes in chunks
	})
	require.NoError(t, connect(t.Context(), address, "", func(c *connection) error {
		for _, size := range []int{5, 0, 100_000, 100_000, 0, 5} {
			body, err := c.send(request{path: "/" + strconv.Itoa(size)})
			require.NoError(t, err)
			assert.Equal(t, strings.Repeat("x", size), string(body))
		}
		return nil
	}))
}

func TestLoadCountsOnlySuccesses(t *testing.T) {
	l := load{connections: 4, duration: time.Minute, limit: 100}
	l.request = func(n int64) request { return request{path: "/" + strconv.FormatInt(n%4, 10)} }
	l.address = serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/0" {
			http.Error(w, "busy", http.StatusServiceUnavailable)
		}
	})
	_, err := l.run(t.Context())
	require.ErrorContains(t, err, "answered 503: busy")

	l.judge = func(_ int64, refused *refusal) bool { return refused == nil }
	m, err := l.run(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 75, m.count)
}

func TestTargetNeedsBothRateAndLatency(t *testing.T) {
	m := measurement{count: 6999, elapsed: time.Second, p99: 29 * time.Millisecond}
	assert.Equal(t, "7 T MISSED, p99 30 ms met", targets[workPayments].judge(m, 1000))
	m.count, m.p99 = 7000, 30*time.Millisecond
	assert.Equal(t, "7 T met, p99 30 ms MISSED", targets[workPayments].judge(m, 1000))
}
