package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// faultyBlnk takes batches, and mishandles the 30th movement of the second.
type faultyBlnk struct {
	// times is how often that movement is applied, and refuses says whether the batch then stops there.
	times   int64
	refuses bool

	mu       sync.Mutex
	seen     int
	balances map[string]int64
}

func (f *faultyBlnk) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if name, ok := strings.CutPrefix(r.URL.Path, "/balances/"); ok {
		fmt.Fprintf(w, `{"balance":%d}`, f.balances[name])
		return
	}
	var batch struct {
		Transactions []struct {
			From   string `json:"source"`
			To     string `json:"destination"`
			Amount int64  `json:"precise_amount"`
		} `json:"transactions"`
	}
	if err := json.UnmarshalRead(r.Body, &batch); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	for i, t := range batch.Transactions {
		f.seen++
		faulty := f.seen == batchSize+30
		if faulty {
			t.Amount *= f.times
		}
		f.balances[t.From] -= t.Amount
		f.balances[t.To] += t.Amount
		if faulty && f.refuses {
			http.Error(w, fmt.Sprintf("failed to queue transaction %d (Reference: …)", i+1), http.StatusLocked)
			return
		}
	}
}

func TestPeerIsHeldToItsAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		times, counted, refused int64
		refuses                 bool
		fault                   string
	}{
		"all applied":         {times: 1, counted: 300},
		"a batch stops":       {times: 0, refuses: true, counted: 229, refused: 1},
		"acknowledged, lost":  {times: 0, counted: 300, fault: "main is 299000 and should be 300000"},
		"applied twice":       {times: 2, counted: 300, fault: "main is 301000 and should be 300000"},
		"refused but applied": {times: 1, refuses: true, counted: 229, refused: 1, fault: "main is 230000 and should be 229000"},
	} {
		t.Run(name, func(t *testing.T) {
			speaker := new(blnk)
			for a := range accountCount {
				speaker.balances[a] = a.String()
			}
			server := &faultyBlnk{times: c.times, refuses: c.refuses, balances: make(map[string]int64)}
			p := &peerRun{
				bench: &bench{compareCommand: &compareCommand{Connections: 2, Duration: time.Minute}},
				peer:  peer{address: serve(t, server.ServeHTTP), dialect: speaker},
			}
			l := p.moving(batchSize, peerSale)
			l.limit = 3
			require.NoError(t, p.measure(t.Context(), workBatches, l))
			assert.Equal(t, c.counted, p.rows[0].count)
			assert.Equal(t, c.refused, p.rows[0].refused)

			err := p.connected(t.Context(), func(c *connection) error { return p.books.check(c, speaker) })
			if c.fault == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, c.fault)
			}
		})
	}
}
