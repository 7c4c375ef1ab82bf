package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"

	"daybook/domain"
	"daybook/domain/merkle"
)

// ErrCut means that an export does not end in a checkpoint.
var ErrCut = errors.New("the export is cut short: it does not end in a checkpoint")

// Trust is what an auditor knows from outside the file.
type Trust struct {
	// VerifierKey must have signed the export. Without one the file's own is used, which shows damage but not forgery.
	VerifierKey string
	// Since is an earlier checkpoint, if any, whose events the export must start with.
	Since merkle.Checkpoint
}

// Verify checks that an export is exactly the history that its checkpoint signs, with unbroken revisions, unique IDs and whole
// commands. It reads events of any release. Each goes to visit, if there is one, and none is proved until Verify returns.
func Verify(ctx context.Context, export io.Reader, trust Trust, visit func(*Entry) error) (merkle.Checkpoint, error) {
	return verify(ctx, export, trust, decodeHeader, visit)
}

func decodeHeader(stored []byte) (event domain.Event, err error) {
	err = json.Unmarshal(stored, &event.Header)
	return event, err
}

func verify(ctx context.Context, export io.Reader, trust Trust, decode decoder, visit func(*Entry) error) (merkle.Checkpoint, error) {
	v := &verifier{trust: trust, ids: make(map[domain.EventID]struct{}), lengths: make(map[[16]byte]domain.Revision)}
	err := eachLine(ctx, export, decode, func(e *Entry) error {
		err := v.take(e)
		if err == nil && visit != nil && !e.isSeal() {
			err = visit(e)
		}
		return e.blame(err)
	})
	if err == nil && v.sealed.N == 0 {
		err = fmt.Errorf("%w, after %d events", ErrCut, v.edge.Size)
	}
	return v.sealed, err
}

// blame says where in the file an error is.
func (e *Entry) blame(err error) error {
	switch {
	case err == nil:
		return nil
	case e.ID == domain.EventID{}:
		return fmt.Errorf("line %d: %w", e.line, err)
	default:
		return fmt.Errorf("line %d, event %s: %w", e.line, e.ID, err)
	}
}

type verifier struct {
	trust    Trust
	edge     merkle.Edge
	previous domain.Header
	ids      map[domain.EventID]struct{}
	lengths  map[[16]byte]domain.Revision
	sealed   merkle.Checkpoint
}

func (v *verifier) take(e *Entry) error {
	switch {
	case v.sealed.N > 0:
		return errors.New("it follows the checkpoint, which must be the last line")
	case e.err != nil:
		return e.err
	case e.isSeal():
		return v.seal(e.text)
	case e.index != v.edge.Size:
		return fmt.Errorf("it has the index %d where %d is due: events have been removed, inserted or reordered", e.index, v.edge.Size)
	}
	if err := v.follow(e.Header); err != nil {
		return err
	}
	v.edge.Add(e.hash)
	if since := v.trust.Since; v.edge.Size == since.N && v.edge.Tree() != since.Tree {
		return fmt.Errorf("the history has been rewritten: the first %d events, which end here, are not those of the earlier checkpoint", since.N)
	}
	return nil
}

// follow checks that an event can come next in a log.
func (v *verifier) follow(h domain.Header) error {
	first, known, due := v.edge.Size == 0, len(v.ids), v.lengths[h.Subject.Stream]
	v.ids[h.ID] = struct{}{}
	switch {
	case first && h.ID != domain.EventID(h.Tenant):
		return errors.New("the first event does not create the tenant")
	case !first && h.Tenant != v.previous.Tenant:
		return fmt.Errorf("it belongs to another tenant, %s", h.Tenant)
	case len(v.ids) == known:
		return errors.New("an earlier event has the same ID")
	case h.Revision != due:
		return fmt.Errorf("it is revision %d of %s where %d is due", h.Revision, h.Subject, due)
	case !first && !v.previous.Last && h.Subject != v.previous.Subject:
		return errors.New("the command before it lacks its last event")
	}
	v.previous, v.lengths[h.Subject.Stream] = h, due+1
	return nil
}

func (v *verifier) seal(line []byte) error {
	var last seal
	if err := json.Unmarshal(line, &last); err != nil {
		return fmt.Errorf("the checkpoint's line is cut short or damaged: %w", err)
	}
	checkpoint, err := merkle.Open(last.Checkpoint, cmp.Or(v.trust.VerifierKey, last.VerifierKey))
	switch tree := v.edge.Tree(); {
	case err != nil:
		return fmt.Errorf("the checkpoint: %w", err)
	case checkpoint.N != tree.N:
		return fmt.Errorf("the checkpoint covers %d events, and the file has %d", checkpoint.N, tree.N)
	case checkpoint.Hash != tree.Hash:
		return fmt.Errorf("the events are not those that were signed: their root is %s, and the checkpoint's is %s", tree.Hash, checkpoint.Hash)
	case checkpoint.Tenant != v.previous.Tenant:
		return fmt.Errorf("the checkpoint is that of another tenant, %s", checkpoint.Tenant)
	case !v.previous.Last:
		return errors.New("the last command lacks its last event")
	case v.trust.Since.N > tree.N:
		return fmt.Errorf("the earlier checkpoint covers %d events, and the file has only %d", v.trust.Since.N, tree.N)
	}
	v.sealed = checkpoint
	return nil
}
