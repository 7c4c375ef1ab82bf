package overload_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"daybook/test/rig"
)

const maxConnections = 4096

// maxMemory allows for the race detector, which multiplies what a program takes.
func maxMemory() int {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return 3e9
	}
	return 300e6
}

// TestGreedyClients takes its cases in turn, since each is meant to fill the node.
func TestGreedyClients(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	node, other := in.Start(t), in.NewTenant(t).Key
	for name, crowd := range map[string]func(*testing.T, shop, *rig.Installation){
		"idle connections and slow headers": quietConnections,
		"slow bodies":                       slowBodies,
		"large batches":                     largeBatches,
		"readers that stall":                stalledReaders,
		"uploads that stall":                stalledUploads,
	} {
		key := in.NewTenant(t).Key
		t.Run(name, func(t *testing.T) {
			crowd(t, newShop(t, node, key), in)
			neighbour := newShop(t, node, other)
			neighbour.Must(rig.Sale(name, 1))
			neighbour.Must(rig.Get("/v1/balances?consistency=eventual"))
			neighbour.Must(rig.Get("/healthz"))
			assert.Less(t, node.PeakMemory(t), maxMemory())
		})
		newShop(t, node, key).await(rig.Sale("afterwards", 1))
	}
}

func quietConnections(t *testing.T, s shop, _ *rig.Installation) {
	const healthCheck = "GET /healthz HTTP/1.1\r\nHost: daybook\r\n\r\n"
	oldest := s.dial(healthCheck)
	require.Equal(t, http.StatusOK, statusOn(t, oldest))
	for range maxConnections {
		require.Equal(t, http.StatusOK, statusOn(t, s.dial(healthCheck)))
	}
	require.NoError(t, oldest.SetDeadline(time.Now().Add(rig.Patience)))
	_, err := io.ReadAll(oldest)
	require.NoError(t, err, "the oldest has made way")

	_, err = io.ReadAll(s.dial("GET /healthz HTTP/1.1\r\nHo"))
	require.NoError(t, err, "headers that never end are hung up on")
}

func slowBodies(t *testing.T, s shop, _ *rig.Installation) {
	const size = 64 << 10
	almost := s.head(http.MethodPost, "/v1/payments", size, "Idempotency-Key: slow\r\n") + strings.Repeat(" ", size-1)
	for range 2000 {
		s.dial(almost)
	}
	var answer rig.Answer
	rig.Await(t, "the tenant's share to be full", func() bool {
		s.dial(almost)
		answer = s.Send(rig.Post("large", "/v1/payments", sale+strings.Repeat(" ", size-len(sale))))
		return answer.Retryable()
	})
	requireComeBack(t, answer, "overloaded")
}

func largeBatches(t *testing.T, s shop, _ *rig.Installation) {
	batch := batchOf("large", 130, sale[:len(sale)-1]+strings.Repeat(" ", 63_000)+"}")
	almost := s.head(http.MethodPost, "/v1/batch", len(batch), "") + string(batch[:len(batch)-1])
	conns := make([]net.Conn, 50)
	var senders errgroup.Group
	for i := range conns {
		conns[i] = s.dial("")
		senders.Go(func() error { _, err := io.WriteString(conns[i], almost); return err })
	}
	require.Error(t, senders.Wait(), "some are refused before they have been sent")

	statuses := outcomes{}
	for _, conn := range conns {
		if _, err := conn.Write(batch[len(batch)-1:]); err == nil {
			statuses[statusOn(t, conn)]++
		}
	}
	assert.Positive(t, statuses[http.StatusOK], "they do not all spoil it for each other")
}

func stalledReaders(t *testing.T, s shop, in *rig.Installation) {
	wordy := sale[:len(sale)-1] + `,"description":"` + strings.Repeat("x", 1000) + `"}`
	for i := range 4 {
		require.Equal(t, outcomes{http.StatusCreated: 1000}, s.mustLoad(batchOf(fmt.Sprint(i), 1000, wordy)))
	}
	require.EqualValues(t, 4000, s.Balance("main"))
	requests := []string{
		s.head(http.MethodGet, "/v1/audit/export", 0, ""),
		s.head(http.MethodGet, "/v1/payments", 0, "Accept: text/csv\r\n"),
	}
	stalled := 0
	for ; statusOn(t, s.dial(requests[stalled%2])) == http.StatusOK; stalled++ {
		require.Less(t, stalled, 100, "there is no end to them")
	}
	assert.Greater(t, stalled, 20, "more than the node has connections to the database")
	assert.Equal(t, outcomes{http.StatusCreated: 1000}, s.mustLoad(batchOf("0", 1000, wordy)), "the tenant's commands still have room")

	db := connect(t, in.DatabaseURL)
	rig.Await(t, "the database to be left alone", func() bool {
		return fetch[int](t, db, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend' AND state <> 'idle'") == 1
	})
}

func stalledUploads(t *testing.T, s shop, in *rig.Installation) {
	const path = "/v1/settlements?processor=external"
	upload := s.head(http.MethodPost, path, 1000, "Expect: 100-continue\r\n")
	require.Equal(t, http.StatusContinue, statusOn(t, s.dial(upload)))
	for range 5 {
		s.dial(upload)
	}
	for range 2 {
		other := newShop(t, s.node, in.NewTenant(t).Key)
		require.Equal(t, http.StatusContinue, statusOn(t, other.dial(other.head(http.MethodPost, path, 1000, "Expect: 100-continue\r\n"))))
	}
	const file = "id,type,date,reference,currency,gross,fee,batch\ntxn_1,fee,2027-01-01,,USD,-3.00,,po_1\n"
	neighbour := newShop(t, s.node, in.NewTenant(t).Key)
	assert.Equal(t, http.StatusOK, statusOn(t, neighbour.dial(neighbour.head(http.MethodPost, path, len(file), "")+file)))
}
