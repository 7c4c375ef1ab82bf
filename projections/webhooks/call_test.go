package webhooks

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/eventstore"
)

// resolver gives every name the same addresses.
type resolver []string

func (r resolver) LookupNetIP(_ context.Context, _, host string) (addresses []netip.Addr, err error) {
	if len(r) == 0 {
		return nil, &net.DNSError{Name: host, IsNotFound: true}
	}
	for _, address := range r {
		addresses = append(addresses, netip.MustParseAddr(address))
	}
	return addresses, nil
}

// notebook is a dialer that connects to nothing.
type notebook struct{ dialled []string }

var errNotDialled = errors.New("only noted")

func (n *notebook) DialContext(_ context.Context, _, address string) (net.Conn, error) {
	n.dialled = append(n.dialled, address)
	return nil, errNotDialled
}

func dialled(t *testing.T, addresses resolver, allow ...netip.Prefix) ([]string, error) {
	t.Helper()
	dialer := new(notebook)
	_, err := Guard{Allow: allow, Resolver: addresses, Dialer: dialer}.DialContext(t.Context(), "tcp", "hooks.example:443")
	return dialer.dialled, err
}

func TestGuardRefusesWhatIsNotPublic(t *testing.T) {
	t.Parallel()
	for _, address := range strings.Fields(`
		127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 192.0.0.1 198.18.0.1
		224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 fe80::1 fe80::1%eth0 fc00::1
		fec0::1 ff02::1 64:ff9b::a00:1 2002:a00:1:: 2002:a00:1::%eth0 2001::1`) {
		calls, err := dialled(t, resolver{address})
		require.ErrorIs(t, err, ErrAddressRefused, address)
		assert.Empty(t, calls, address)
	}
}

func TestGuardDialsTheAddressesThatItJudged(t *testing.T) {
	t.Parallel()
	calls, err := dialled(t, resolver{"10.0.0.1", "::ffff:10.1.0.1", "203.0.113.7", "::1", "2001:db8::7"}, netip.MustParsePrefix("10.1.0.0/16"))
	require.ErrorIs(t, err, errNotDialled)
	assert.Equal(t, []string{"10.1.0.1:443", "203.0.113.7:443", "[2001:db8::7]:443"}, calls)
}

func TestWhatACallMakesOfAnAnswer(t *testing.T) {
	t.Parallel()
	const patience = time.Minute
	for name, tc := range map[string]struct {
		answer  http.HandlerFunc
		serve   func(http.Handler) *httptest.Server
		timeout time.Duration
		want    Attempt
	}{
		"a redirect is not followed": {
			func(w http.ResponseWriter, r *http.Request) {
				http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
			},
			httptest.NewServer, patience,
			Attempt{Status: http.StatusTemporaryRedirect},
		},
		"an endless body is cut off": {
			func(w http.ResponseWriter, r *http.Request) {
				for r.Context().Err() == nil {
					_, _ = w.Write(make([]byte, 4096))
				}
			},
			httptest.NewServer, patience,
			Attempt{Status: http.StatusOK},
		},
		"huge headers are refused": {
			func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Padding", strings.Repeat("a", 2*maxAnswerBytes))
			},
			httptest.NewServer, patience,
			Attempt{Fault: ConnectionFailed},
		},
		"silence times out": {
			func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
			httptest.NewServer, 50 * time.Millisecond,
			Attempt{Fault: TimedOut},
		},
		"a certificate must be trusted": {http.NotFound, httptest.NewTLSServer, patience, Attempt{Fault: BadCertificate}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := tc.serve(tc.answer)
			defer server.Close()
			guard := Guard{Allow: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}, Resolver: resolver{"127.0.0.1"}, Dialer: new(net.Dialer)}
			got := newCaller(guard, tc.timeout).call(t.Context(), destination{url: server.URL}, eventstore.Event{})
			assert.Equal(t, tc.want, Attempt{Status: got.Status, Fault: got.Fault})
			assert.Less(t, got.DurationMS, patience.Milliseconds())
		})
	}
}

func TestCallsThatReachNobody(t *testing.T) {
	t.Parallel()
	c := newCaller(Guard{Resolver: resolver{}, Dialer: new(notebook)}, time.Minute)
	assert.Equal(t, NameUnresolved, c.call(t.Context(), destination{url: "https://hooks.example"}, eventstore.Event{}).Fault)
	assert.Equal(t, NotInVault, c.call(t.Context(), destination{}, eventstore.Event{}).Fault)
}

func TestRetryAfterIsBounded(t *testing.T) {
	t.Parallel()
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-5": 0, "120": 2 * time.Minute, "99999999999999999999": MaxPause,
		"Mon, 01 Jan 2001 00:00:00 GMT": 0, "Fri, 01 Jan 9999 00:00:00 GMT": MaxPause,
	} {
		assert.Equal(t, want, retryAfter(value), value)
	}
}
