package esdbtest

import (
	"context"
	"errors"
	"io"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// maxAppendBytes is the limit of servers before 25.1.
const maxAppendBytes = 1 << 20

var (
	errCommitTimeout = status.Error(codes.Aborted, "operation timed out: commit")
	errInjected      = status.Error(codes.Unavailable, "injected fault")
)

type streamsService struct {
	streams.UnimplementedStreamsServer
	node *Server
}

func (s streamsService) Append(call streams.Streams_AppendServer) error {
	s.node.writes.Add(1)
	w, err := receiveWrite(call)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(call.Context(), s.node.commitTimeout)
	defer cancel()
	if _, err := s.node.admit(ctx); err != nil {
		return err
	}
	o, err := s.node.faults.take(w).apply(ctx, s.node.log, w)
	if err != nil {
		return err
	}
	if o.verdict == streamDeleted {
		return deletedError(ctx, w.stream)
	}
	if err := s.node.log.await(ctx, o); err != nil {
		return err
	}
	return call.SendAndClose(appendResponse(w, o))
}

// await returns once an outcome may be told to the client.
func (l *log) await(ctx context.Context, o outcome) error {
	for {
		horizon, resumed := l.watch()
		if o.verdict != dropped && (o.verdict != fresh || o.last.position < horizon) {
			return nil
		}
		select {
		case <-resumed:
		case <-ctx.Done():
			return errCommitTimeout
		}
	}
}

func receiveWrite(call streams.Streams_AppendServer) (write, error) {
	first, err := call.Recv()
	if err != nil {
		return write{}, err
	}
	options := first.GetOptions()
	w := write{stream: string(options.GetStreamIdentifier().GetStreamName()), expected: expectation(options)}
	if w.events, err = receiveEvents(call); err != nil {
		return write{}, err
	}
	if w.stream == "" || w.stream == metaPrefix || len(w.events) == 0 {
		return write{}, status.Error(codes.InvalidArgument, "an append needs a stream and events")
	}
	return w, nil
}

func receiveEvents(call streams.Streams_AppendServer) ([]event, error) {
	var events []event
	for size := 0; size <= maxAppendBytes; {
		request, err := call.Recv()
		if errors.Is(err, io.EOF) {
			return events, nil
		} else if err != nil {
			return nil, err
		}
		e := proposedEvent(request.GetProposedMessage())
		events, size = append(events, e), size+len(e.kind)+len(e.metadata)+len(e.data)
	}
	return nil, exception(call.Context(), codes.InvalidArgument, "maximum-append-size-exceeded")
}

func proposedEvent(m *streams.AppendReq_ProposedMessage) event {
	halves := m.GetId().GetStructured()
	id, _ := driver.ParseUUIDFromInt64(halves.GetMostSignificantBits(), halves.GetLeastSignificantBits())
	return event{
		id: id, kind: m.GetMetadata()["type"], contentType: m.GetMetadata()["content-type"],
		metadata: m.GetCustomMetadata(), data: m.GetData(),
	}
}

func expectation(options *streams.AppendReq_Options) int64 {
	switch {
	case options.GetNoStream() != nil:
		return noStream
	case options.GetAny() != nil:
		return anyRevision
	case options.GetStreamExists() != nil:
		return streamExists
	default:
		return int64(options.GetRevision())
	}
}

func appendResponse(w write, o outcome) *streams.AppendResp {
	if o.verdict == wrongRevision {
		return &streams.AppendResp{Result: &streams.AppendResp_WrongExpectedVersion_{WrongExpectedVersion: mismatch(w.expected, o.current)}}
	}
	success := &streams.AppendResp_Success{
		CurrentRevisionOption: &streams.AppendResp_Success_CurrentRevision{CurrentRevision: uint64(o.last.revision)},
		PositionOption:        &streams.AppendResp_Success_NoPosition{NoPosition: &shared.Empty{}},
	}
	if at := uint64(o.last.position); !o.hidden {
		success.PositionOption = &streams.AppendResp_Success_Position{
			Position: &streams.AppendResp_Position{CommitPosition: at, PreparePosition: at},
		}
	}
	return &streams.AppendResp{Result: &streams.AppendResp_Success_{Success: success}}
}

func mismatch(expected, current int64) *streams.AppendResp_WrongExpectedVersion {
	wrong, empty := new(streams.AppendResp_WrongExpectedVersion), new(shared.Empty)
	switch expected {
	case noStream:
		wrong.ExpectedRevisionOption = &streams.AppendResp_WrongExpectedVersion_ExpectedNoStream{ExpectedNoStream: empty}
	case anyRevision:
		wrong.ExpectedRevisionOption = &streams.AppendResp_WrongExpectedVersion_ExpectedAny{ExpectedAny: empty}
	case streamExists:
		wrong.ExpectedRevisionOption = &streams.AppendResp_WrongExpectedVersion_ExpectedStreamExists{ExpectedStreamExists: empty}
	default:
		wrong.ExpectedRevisionOption = &streams.AppendResp_WrongExpectedVersion_ExpectedRevision{ExpectedRevision: uint64(expected)}
	}
	if current == noStream {
		wrong.CurrentRevisionOption = &streams.AppendResp_WrongExpectedVersion_CurrentNoStream{CurrentNoStream: empty}
	} else {
		wrong.CurrentRevisionOption = &streams.AppendResp_WrongExpectedVersion_CurrentRevision{CurrentRevision: uint64(current)}
	}
	return wrong
}
