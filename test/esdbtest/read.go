package esdbtest

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func (s streamsService) Read(request *streams.ReadReq, call streams.Streams_ReadServer) error {
	s.node.reads.Add(1)
	options := request.GetOptions()
	horizon, err := s.node.admit(call.Context())
	switch {
	case err != nil:
		return err
	case options.GetSubscription() != nil || options.GetFilter() != nil:
		return status.Error(codes.Unimplemented, "the test server has no subscriptions or filters")
	case options.GetAll() != nil:
		return s.readAll(call, options, horizon)
	default:
		return s.readStream(call, options, horizon)
	}
}

// readAll includes its start when it goes forwards, and leaves it out when it goes backwards.
func (s streamsService) readAll(call streams.Streams_ReadServer, options *streams.ReadReq_Options, horizon position) error {
	records, start := s.node.log.everything(horizon), 0
	if options.GetAll().GetEnd() != nil {
		start = len(records)
	} else if at := options.GetAll().GetPosition(); at != nil {
		var exact bool
		if start, exact = search(records, position(at.GetCommitPosition())); !exact && position(at.GetCommitPosition()) != horizon {
			return status.Error(codes.InvalidArgument, "no record begins at this position")
		}
	}
	if backwards(options) {
		return s.send(call, options, records[:start])
	}
	return s.send(call, options, records[start:])
}

// readStream includes its start in both directions.
func (s streamsService) readStream(call streams.Streams_ReadServer, options *streams.ReadReq_Options, horizon position) error {
	identifier := options.GetStream().GetStreamIdentifier()
	name := string(identifier.GetStreamName())
	view := s.node.log.view(name, horizon)
	switch {
	case view.tombstoned:
		return deletedError(call.Context(), name)
	case view.deleted() || view.last() == noStream:
		return call.Send(&streams.ReadResp{Content: &streams.ReadResp_StreamNotFound_{
			StreamNotFound: &streams.ReadResp_StreamNotFound{StreamIdentifier: identifier},
		}})
	}
	start := int64(min(options.GetStream().GetRevision(), math.MaxInt64))
	if options.GetStream().GetEnd() != nil {
		start = math.MaxInt64
	}
	low, high := max(view.firstKept(), start), view.last()+1
	if backwards(options) {
		low, high = view.firstKept(), min(start, view.last())+1
	}
	return s.send(call, options, view.records[min(low, high):high])
}

func backwards(options *streams.ReadReq_Options) bool {
	return options.GetReadDirection() == streams.ReadReq_Options_Backwards
}

// send answers with as many records as were asked for, from the end at which the read starts.
func (s streamsService) send(call streams.Streams_ReadServer, options *streams.ReadReq_Options, records []*record) error {
	count := int(min(options.GetCount(), uint64(len(records))))
	if backwards(options) {
		records = slices.Clone(records[len(records)-count:])
		slices.Reverse(records)
	}
	fault := s.node.faults.takeRead(count)
	if fault != nil {
		count = fault.after
	}
	for _, r := range records[:count] {
		if err := call.Send(readResponse(r)); err != nil {
			return err
		}
	}
	return fault.strike(call.Context())
}

func (l *log) everything(horizon position) []*record {
	l.mu.Lock()
	defer l.mu.Unlock()
	readable, _ := search(l.all, horizon)
	return l.all[:readable]
}

// view is a copy of a stream without the records from the horizon on.
func (l *log) view(name string, horizon position) *stream {
	l.mu.Lock()
	defer l.mu.Unlock()
	view := *l.stream(name)
	readable, _ := search(view.records, horizon)
	view.records = view.records[:readable]
	return &view
}

func search(records []*record, at position) (index int, exact bool) {
	return slices.BinarySearchFunc(records, at, func(r *record, at position) int { return cmp.Compare(r.position, at) })
}

func readResponse(r *record) *streams.ReadResp {
	most, least := driver.UUIDAsInt64(r.id)
	return &streams.ReadResp{Content: &streams.ReadResp_Event{Event: &streams.ReadResp_ReadEvent{
		Position: &streams.ReadResp_ReadEvent_CommitPosition{CommitPosition: uint64(r.position)},
		Event: &streams.ReadResp_ReadEvent_RecordedEvent{
			Id: &shared.UUID{Value: &shared.UUID_Structured_{
				Structured: &shared.UUID_Structured{MostSignificantBits: most, LeastSignificantBits: least},
			}},
			StreamIdentifier: &shared.StreamIdentifier{StreamName: []byte(r.stream)},
			StreamRevision:   uint64(r.revision),
			PreparePosition:  uint64(r.position),
			CommitPosition:   uint64(r.position),
			Metadata: map[string]string{
				"type":         r.kind,
				"content-type": r.contentType,
				"created":      strconv.FormatInt(r.created.UnixNano()/100, 10),
			},
			CustomMetadata: r.metadata,
			Data:           r.data,
		},
	}}}
}
