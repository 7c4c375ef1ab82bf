package main

import (
	"os"
	"runtime/debug"
)

const (
	// maxConnections is above the requests that the API works on at once, so that the rest can be told to come back.
	maxConnections = 4096
	// memoryLimit makes the collector work harder instead of letting the heap grow. What is live is bounded by the API.
	memoryLimit = 224 << 20
	// The live heap is small, so at Go's default the collector would run all the time.
	gcPercent = 400
)

// tuneRuntime leaves alone what the environment sets.
func tuneRuntime() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryLimit)
	}
}
