package main

import (
	"bytes"
	"context"
	"strings"
)

const (
	batchSize = 100
	// batchConnections is few, as befits an importer, and keeps 800 commands in flight.
	batchConnections = 8
)

// batched sends the given commands a hundred at a time, and accepts nothing but their success.
func (w *workloads) batched(commands func(int64) request) load {
	l := w.load(func(n int64) request {
		entries := make([]string, batchSize)
		for i := range entries {
			c := commands(n*batchSize + int64(i))
			entries[i] = `{"idempotency_key":"` + c.key + `","path":"` + c.path + `","body":` + c.body + `}`
		}
		return request{path: "/v1/batch", key: "unused", body: `{"commands":[` + strings.Join(entries, ",") + `]}`}
	})
	l.connections = batchConnections
	l.check = func(answer []byte) bool { return bytes.HasSuffix(answer, []byte(`"failed":0,"pending":0}`+"\n")) }
	return l
}

// batches has a rate that counts payments, and latencies of whole batches.
func (w *workloads) batches(ctx context.Context) error {
	m, err := w.batched(w.creating(saleBody)).run(ctx)
	m.count *= batchSize
	w.sold += m.count
	w.report.add(workBatches, batchConnections, m)
	return err
}
