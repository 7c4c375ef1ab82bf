package esdbtest_test

import (
	"context"
	"errors"
	"io"
	"os"
	"testing"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"daybook/test/esdbtest"
)

var (
	noStream     = driver.NoStream{}
	anyRevision  = driver.Any{}
	streamExists = driver.StreamExists{}
)

// stream is a new stream, reached through the real client.
type stream struct {
	t      *testing.T
	ctx    context.Context
	client *driver.Client
	name   string
}

// anyServer returns a stream on the real server, if there is one.
func anyServer(t *testing.T) stream {
	t.Helper()
	if url := os.Getenv(esdbtest.RealServerVariable); url != "" {
		return connect(t, url)
	}
	return connect(t, esdbtest.Start(t).URL())
}

func connect(t *testing.T, url string) stream {
	t.Helper()
	config, err := driver.ParseConnectionString(url)
	require.NoError(t, err)
	config.Logger = driver.NoopLogging()
	client, err := driver.NewClient(config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return stream{t: t, ctx: t.Context(), client: client}.sibling()
}

func (s stream) sibling() stream { return s.named("test-" + uuid.NewString()) }

func (s stream) named(name string) stream {
	s.name = name
	return s
}

// id turns a letter into an event ID that no other stream's letter gives.
func (s stream) id(letter rune) uuid.UUID {
	return uuid.NewSHA1(uuid.Nil, []byte(s.name+string(letter)))
}

// events makes one event of each letter. Their data differs every time.
func (s stream) events(letters string) (events []driver.EventData) {
	for _, letter := range letters {
		events = append(events, driver.EventData{EventID: s.id(letter), EventType: string(letter), Data: []byte(uuid.NewString())})
	}
	return events
}

func (s stream) send(expected driver.ExpectedRevision, events ...driver.EventData) (*driver.WriteResult, error) {
	return s.client.AppendToStream(s.ctx, s.name, driver.AppendToStreamOptions{ExpectedRevision: expected}, events...)
}

func (s stream) try(expected driver.ExpectedRevision, letters string) error {
	_, err := s.send(expected, s.events(letters)...)
	return err
}

func (s stream) append(expected driver.ExpectedRevision, letters string) *driver.WriteResult {
	s.t.Helper()
	result, err := s.send(expected, s.events(letters)...)
	require.NoError(s.t, err)
	return result
}

func (s stream) read(options driver.ReadStreamOptions) ([]*driver.RecordedEvent, error) {
	return drain(s.client.ReadStream(s.ctx, s.name, options, 100))
}

// letters spells what a reader sees of the stream.
func (s stream) letters() string {
	s.t.Helper()
	events, err := s.read(driver.ReadStreamOptions{})
	if codeOf(err) != driver.ErrorCodeResourceNotFound {
		require.NoError(s.t, err)
	}
	return spell(events)
}

func (s stream) softDelete() {
	s.t.Helper()
	_, err := s.client.DeleteStream(s.ctx, s.name, driver.DeleteStreamOptions{})
	require.NoError(s.t, err)
}

func (s stream) truncate(before uint64) {
	s.t.Helper()
	var metadata driver.StreamMetadata
	metadata.SetTruncateBefore(before)
	_, err := s.client.SetStreamMetadata(s.ctx, s.name, driver.AppendToStreamOptions{}, metadata)
	require.NoError(s.t, err)
}

func drain(reader *driver.ReadStream, err error) (events []*driver.RecordedEvent, _ error) {
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	for {
		event, err := reader.Recv()
		if errors.Is(err, io.EOF) {
			return events, nil
		} else if err != nil {
			return events, err
		}
		events = append(events, event.Event)
	}
}

func spell(events []*driver.RecordedEvent) (letters string) {
	for _, event := range events {
		letters += event.EventType
	}
	return letters
}

func codeOf(err error) driver.ErrorCode {
	if coded, ok := errors.AsType[*driver.Error](err); ok {
		return coded.Code()
	}
	return driver.ErrorCodeUnknown
}

func requireCode(t *testing.T, want driver.ErrorCode, err error) {
	t.Helper()
	require.Equal(t, want, codeOf(err), "got %v", err)
}
