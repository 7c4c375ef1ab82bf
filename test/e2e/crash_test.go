package e2e_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/esdbtest"
	"daybook/test/netfault"
	"daybook/test/rig"
)

// marker is put in a command's text, so that a fault can wait for that command's append.
const marker = "the marked command"

func TestKillUnderLoad(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		s := newShop(t, in, in.Start(t, "--nats-listen", "127.0.0.1:0"))
		load := startTraffic(t, s, 0)
		load.awaitMore(t, 300)
		s.node.Kill()
		exchanges := load.wait()
		s = s.on(t, s.node.Restart(t))

		stored := s.Operations("")
		var unanswered int
		for _, e := range exchanges {
			if e.acknowledged() {
				require.Contains(t, stored, e.answer.Operation)
				requireRepeat(t, e.answer, s.Send(e.request))
			} else {
				unanswered++
				requireRepeat(t, s.Must(e.request), s.Send(e.request))
			}
		}
		assert.Equal(t, customers, unanswered)
		assert.Len(t, s.Operations(""), len(exchanges))
		s.CheckBooks()
		s.CheckStream(s.node.ReadData(t, "nats.url"))
	})
}

func TestLostCommitReply(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		var loseReply func(send func())
		if in.EventStoreURL == "" {
			var proxy *netfault.Proxy
			proxy, in.DatabaseURL = netfault.Postgres(t, in.DatabaseURL)
			loseReply = func(send func()) {
				lost := proxy.LoseReply([]byte(marker))
				send()
				receive(t, "the reply to be lost", lost)
			}
		} else {
			server := esdbtest.Start(t)
			in.EventStoreURL = server.URL()
			loseReply = func(send func()) { server.LoseReply([]byte(marker)); send() }
		}
		s := newShop(t, in, in.Start(t))
		id := s.Must(rig.Sale("order", 1000)).Payment.ID

		for _, request := range []rig.Request{
			rig.Create("sale", domain.CreatePayment{Amount: 50, Description: marker}),
			rig.Create("authorization", domain.CreatePayment{Amount: 50, Capture: domain.CaptureManual, Description: marker}),
			rig.Post("return", rig.PaymentPath(id)+"/refunds", domain.Refund{Amount: 600, Reason: marker}),
		} {
			loseReply(func() {
				answer := s.Race(request)[0]
				require.Equal(t, http.StatusCreated, answer.Status, answer.Body)
				requireRepeat(t, answer, s.Send(request))
			})
		}
		assert.Len(t, s.Operations(""), 4)
		assert.EqualValues(t, 450, s.Balance("main"))
		s.CheckBooks()
	})
}

func TestLostAnswer(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		s := newShop(t, in, in.Start(t))
		proxy := netfault.Start(t, "tcp", s.node.Addr)
		proxy.LoseReply([]byte(marker))
		_, err := s.on(t, &rig.Node{Addr: proxy.Addr()}).Try(rig.Sale(marker, 1000))
		require.Error(t, err)

		assert.True(t, s.Must(rig.Sale(marker, 1000)).Replayed)
		assert.EqualValues(t, 1000, s.Balance("main"))
		s.CheckBooks()
	})
}

// The store gets all of an append but the few bytes that commit it, and then its writer dies.
func TestRolledBackAppendGivesNoMessage(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		in.NATSURL = rig.StartNATS(t).URL()
		proxy, proxied := proxyToLog(t, in)
		s := newShop(t, in, in.Start(t))
		doomed := s.on(t, proxied.Start(t))
		request := rig.Create("order", domain.CreatePayment{Amount: 1000, Description: marker})

		stalled, _ := proxy.Stall([]byte(marker), 5)
		answered := make(chan rig.Answer, 1)
		go func() {
			answer, _ := doomed.Try(request)
			answered <- answer
		}()
		receive(t, "the append", stalled)
		doomed.node.Kill()
		proxy.Down()
		require.NotEqual(t, http.StatusCreated, receive(t, "the request to end", answered).Status)

		later := s.Must(rig.Sale("later", 1)).Payment
		assert.Equal(t, []domain.Payment{later}, s.Payments(""))
		s.CheckStream(in.NATSURL)
		assert.False(t, s.Must(request).Replayed)
		s.CheckBooks()
	})
}

func TestLogOutage(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		proxy, proxied := proxyToLog(t, in)
		s := newShop(t, in, proxied.Start(t))
		proxy.Down()
		for _, request := range []rig.Request{rig.Sale("order", 1000), rig.Get("/readyz")} {
			requireProblem(t, s.Once(request), http.StatusServiceUnavailable, "unavailable")
		}
		s.Must(rig.Get("/healthz"))

		proxy.Up()
		assert.Equal(t, outcomes{"new": 1}, tally(s.Race(rig.Sale("order", 1000))))
		s.CheckBooks()
	})
}

func TestShutdownAnswersARequestInProgress(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		s := newShop(t, in, in.Start(t))
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.node.Addr)
		require.NoError(t, err)
		defer conn.Close()
		require.NoError(t, conn.SetDeadline(time.Now().Add(rig.Patience)))
		responses := bufio.NewReader(conn)
		send := func(text string) (status int) {
			_, err := io.WriteString(conn, text)
			require.NoError(t, err)
			response, err := http.ReadResponse(responses, nil)
			require.NoError(t, err)
			defer response.Body.Close()
			return response.StatusCode
		}

		// The server says "continue" only once the handler is reading the body.
		const body = `{"amount": 1000, "currency": "USD", "processor": "external"}`
		require.Equal(t, http.StatusContinue, send(fmt.Sprintf("POST /v1/payments HTTP/1.1\r\nHost: daybook\r\nExpect: 100-continue\r\n"+
			"Authorization: Bearer %s\r\nIdempotency-Key: order\r\nContent-Length: %d\r\n\r\n", s.tenant.Key, len(body))))
		s.node.Signal(t, syscall.SIGTERM)
		s.node.AwaitLog(t, "shutting down")
		assert.Equal(t, http.StatusCreated, send(body))
		assert.Zero(t, s.node.Wait(t))
		assert.NotContains(t, s.node.Stderr(), `"level":"ERROR"`)

		s = s.on(t, s.node.Restart(t))
		assert.True(t, s.Must(rig.Sale("order", 1000)).Replayed)
		s.CheckBooks()
	})
}

// proxyToLog returns the settings of a process that reaches the log through a proxy.
func proxyToLog(t *testing.T, in *rig.Installation) (proxy *netfault.Proxy, proxied rig.Installation) {
	t.Helper()
	proxied = *in
	if in.EventStoreURL == "" {
		proxy, proxied.DatabaseURL = netfault.Postgres(t, in.DatabaseURL)
		return proxy, proxied
	}
	in.EventStoreURL = esdbtest.Start(t).URL() // a real server's TLS would hide markers from the proxy
	address, err := url.Parse(in.EventStoreURL)
	require.NoError(t, err)
	proxy = netfault.Start(t, "tcp", address.Host)
	address.Host = proxy.Addr()
	proxied.EventStoreURL = address.String()
	return proxy, proxied
}

func receive[T any](t *testing.T, what string, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(rig.Patience):
		require.FailNow(t, "gave up waiting for "+what)
	}
	return value
}
