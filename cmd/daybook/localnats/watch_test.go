package localnats_test

import (
	"context"
	"log/slog"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/cmd/daybook/localnats"
)

// limitFiles makes this process's writes fail beyond a size.
func limitFiles(t *testing.T, size uint64) (lift func()) {
	t.Helper()
	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: usual.Max}))
	lift = func() { assert.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }
	t.Cleanup(lift)
	return lift
}

func TestAStreamGoesOnOnceTheDiskHasRoomAgain(t *testing.T) {
	server, err := localnats.Start(localnats.Config{Dir: t.TempDir(), Password: "unused", Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	defer server.Close()
	conn, err := nats.Connect("", server.RelayOptions()...)
	require.NoError(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	stream, err := js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "notes"})
	require.NoError(t, err)
	publish := func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()
		_, err := js.Publish(ctx, "notes", make([]byte, 300<<10))
		return err == nil
	}
	require.Eventually(t, publish, time.Minute, time.Millisecond)

	lift := limitFiles(t, 512<<10)
	require.False(t, publish())
	lift()

	require.Eventually(t, publish, time.Minute, 10*time.Millisecond)
	first, err := stream.GetMsg(t.Context(), 1)
	require.NoError(t, err)
	assert.Len(t, first.Data, 300<<10)
}
