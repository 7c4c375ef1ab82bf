package fanout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// StreamName is the JetStream stream that holds every tenant's events.
const StreamName = "DAYBOOK"

const (
	retention = 7 * 24 * time.Hour
	// EmbeddedBytes bounds the stream of a NATS inside this process, which shares its disk with the log. The oldest messages make way.
	EmbeddedBytes = 2 << 30
	// The relay's own guards keep it from publishing twice. A long window would
	// only cost NATS memory for every message, and delay a refill.
	duplicateWindow = 5 * time.Second
)

// stream is the JetStream stream as it was at one moment.
type stream struct {
	// name differs for a stream that was deleted and made again, and for another NATS's.
	name       string
	replicated bool
	state      jetstream.StreamState
	seen       time.Time
	handle     jetstream.Stream
}

// currentStream looks again now and then, and forgets the cursor if the stream no longer ends there.
func (r *Relay) currentStream(ctx context.Context) (*stream, error) {
	known := r.stream.Load()
	if known != nil && time.Since(known.seen) < inspectEvery {
		return known, nil
	}
	s, err := r.inspect(ctx)
	if err != nil {
		return nil, err
	}
	if r.cursor != nil && (s.name != known.name || s.state.LastSeq != r.cursor.sequence) {
		r.log.Warn("the NATS stream has changed; resuming from what it holds", "expected", r.cursor.sequence, "found", s.state.LastSeq)
		r.cursor = nil
	}
	r.stream.Store(s)
	return s, nil
}

// inspect creates the stream if it is missing. An existing one keeps the limits that its operator gave it.
func (r *Relay) inspect(ctx context.Context) (*stream, error) {
	handle, err := r.js.Stream(ctx, StreamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		r.log.Info("creating the NATS stream, to be filled from the start of the log")
		handle, err = r.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: StreamName, Subjects: []string{subjectPrefix + ">"}, Storage: jetstream.FileStorage,
			Replicas: r.replicas, AllowAtomicPublish: r.replicas > 1, MaxAge: retention, MaxBytes: r.maxBytes(), Duplicates: duplicateWindow,
		})
	}
	if err != nil {
		return nil, fmt.Errorf("open the stream %s: %w", StreamName, err)
	}
	info := handle.CachedInfo()
	if config := info.Config; config.Replicas > 1 && !config.AllowAtomicPublish {
		config.AllowAtomicPublish = true
		if _, err := r.js.UpdateStream(ctx, config); err != nil {
			return nil, fmt.Errorf("allow atomic batches, which a replicated stream needs and NATS has from 2.12: %w", err)
		}
	}
	return &stream{
		name: info.Created.UTC().Format(time.RFC3339Nano), replicated: info.Config.Replicas > 1,
		state: info.State, seen: time.Now(), handle: handle,
	}, nil
}

// maxBytes leaves the size of any other stream to the operator of its NATS.
func (r *Relay) maxBytes() int64 {
	if r.js.Conn().Opts.InProcessServer != nil {
		return EmbeddedBytes
	}
	return -1
}
