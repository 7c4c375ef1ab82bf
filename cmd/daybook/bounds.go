package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"daybook/eventstore/routine"
)

const (
	// maxConnections is above the requests that the API works on at once, so that the rest can be told to come back.
	maxConnections = 4096
	// The live heap is small, so at Go's default the collector would run all the time.
	gcPercent = 400
	// memoryAim makes the collector work harder instead of letting the heap grow. What is live is bounded by the API.
	memoryAim = 224 << 20
	// runtimeBytes allows for the runtime's own tables.
	runtimeBytes   = 24 << 20
	memoryInterval = 100 * time.Millisecond
)

// tuneCollector keeps the process near memoryAim until ctx ends. It leaves alone what the environment sets.
func tuneCollector(ctx context.Context) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	held := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for limit := int64(0); ; {
		metrics.Read(held)
		if wanted := memoryLimit(held[0].Value.Uint64(), held[1].Value.Uint64()); wanted != limit {
			limit = wanted
			debug.SetMemoryLimit(limit)
		}
		if !routine.Rest(ctx, memoryInterval) {
			return
		}
	}
}

// memoryLimit always leaves the heap room to double. Under a fixed limit, a thousand
// requests that wait on a processor would have the collector run without a pause.
func memoryLimit(live, stacks uint64) int64 {
	return int64(max(memoryAim, runtimeBytes+stacks+2*live))
}
