// Package overload_test gives the real program more than it can take, and checks that it refuses, stays within its bounds and recovers.
package overload_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const sale = `{"amount":1,"currency":"USD","processor":"external"}`

// shop is a tenant on one node.
type shop struct {
	*rig.Client
	t    *testing.T
	node *rig.Node
	key  domain.KeySecret
}

func newShop(t *testing.T, node *rig.Node, key domain.KeySecret) shop {
	return shop{node.Client(t, key), t, node, key}
}

// head starts a request as it goes over the wire. Each further header ends in CRLF.
func (s shop) head(method, path string, length int, headers string) string {
	return fmt.Sprintf("%s %s HTTP/1.1\r\nHost: daybook\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n%s\r\n",
		method, path, string(s.key), length, headers)
}

// dial sends text on a new connection, which stays open until the test ends.
func (s shop) dial(text string) net.Conn {
	s.t.Helper()
	conn, err := new(net.Dialer).DialContext(s.t.Context(), "tcp", s.node.Addr)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	require.NoError(s.t, conn.SetDeadline(time.Now().Add(rig.Patience)))
	_, _ = io.WriteString(conn, text) // the server may have refused already
	return conn
}

// statusOn reads no further than the next answer's head.
func statusOn(t *testing.T, conn net.Conn) int {
	t.Helper()
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // closing it would read it
	require.NoError(t, err)
	return answer.StatusCode
}

// download returns the body of a query that must succeed.
func (s shop) download(path, headers string) io.Reader {
	s.t.Helper()
	answer, err := http.ReadResponse(bufio.NewReader(s.dial(s.head(http.MethodGet, path, 0, headers))), nil) //nolint:bodyclose // its connection is closed
	require.NoError(s.t, err)
	require.Equal(s.t, http.StatusOK, answer.StatusCode)
	return answer.Body
}

// batchOf is a batch of n sales, whose keys start with the prefix.
func batchOf(prefix string, n int, body string) []byte {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(`{"idempotency_key":"%s-%d","path":"/v1/payments","body":%s}`, prefix, i, body)
	}
	return []byte(`{"commands":[` + strings.Join(items, ",") + `]}`)
}

// outcomes counts commands by their statuses.
type outcomes map[int]int

// load sends a batch without rig's check of the answer, which would be the slowest part. Any goroutine may call it.
func (s shop) load(batch []byte) (outcomes, error) {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, "http://"+s.node.Addr+"/v1/batch", bytes.NewReader(batch))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+string(s.key))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return outcomes{response.StatusCode: 1}, nil
	}
	var answer struct {
		Results []struct {
			Status int `json:"status"`
		} `json:"results"`
	}
	err = json.UnmarshalRead(response.Body, &answer)
	counts := outcomes{}
	for _, result := range answer.Results {
		counts[result.Status]++
	}
	return counts, err
}

// mustLoad outlasts a stall.
func (s shop) mustLoad(batch []byte) (counts outcomes) {
	s.t.Helper()
	rig.Outlast(func() bool {
		var err error
		counts, err = s.load(batch)
		require.NoError(s.t, err)
		return counts[http.StatusServiceUnavailable] > 0
	})
	return counts
}

// await sends a command until it is taken.
func (s shop) await(request rig.Request) {
	s.t.Helper()
	answer, err := s.Persist(request)
	require.NoError(s.t, err)
	require.Equal(s.t, http.StatusCreated, answer.Status, answer.Body)
}

func requireComeBack(t *testing.T, answer rig.Answer, code string) {
	t.Helper()
	require.Equal(t, "503 "+code, fmt.Sprint(answer.Status, " ", answer.Code), answer.Body)
	require.True(t, answer.Retryable())
}

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func execute(t *testing.T, db *pgx.Conn, sql string) {
	t.Helper()
	_, err := db.Exec(t.Context(), sql)
	require.NoError(t, err)
}

func fetch[T any](t *testing.T, db *pgx.Conn, sql string) (value T) {
	t.Helper()
	require.NoError(t, db.QueryRow(t.Context(), sql).Scan(&value))
	return value
}
