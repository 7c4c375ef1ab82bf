package esdbtest

import (
	"context"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc/codes"
)

// Delete soft-deletes a stream, whatever revision the caller expects.
func (s streamsService) Delete(ctx context.Context, request *streams.DeleteReq) (*streams.DeleteResp, error) {
	at, err := s.remove(ctx, request.GetOptions().GetStreamIdentifier(), false)
	if err != nil {
		return nil, err
	}
	return &streams.DeleteResp{PositionOption: &streams.DeleteResp_Position_{
		Position: &streams.DeleteResp_Position{CommitPosition: at, PreparePosition: at},
	}}, nil
}

// Tombstone deletes a stream for good, whatever revision the caller expects.
func (s streamsService) Tombstone(ctx context.Context, request *streams.TombstoneReq) (*streams.TombstoneResp, error) {
	at, err := s.remove(ctx, request.GetOptions().GetStreamIdentifier(), true)
	if err != nil {
		return nil, err
	}
	return &streams.TombstoneResp{PositionOption: &streams.TombstoneResp_Position_{
		Position: &streams.TombstoneResp_Position{CommitPosition: at, PreparePosition: at},
	}}, nil
}

func (s streamsService) remove(ctx context.Context, stream *shared.StreamIdentifier, forGood bool) (uint64, error) {
	if _, err := s.node.admit(ctx); err != nil {
		return 0, err
	}
	name := string(stream.GetStreamName())
	at, ok := s.node.log.remove(name, forGood)
	if !ok {
		return 0, deletedError(ctx, name)
	}
	return uint64(at), nil
}

func deletedError(ctx context.Context, stream string) error {
	return exception(ctx, codes.FailedPrecondition, "stream-deleted", "stream-name", stream)
}
