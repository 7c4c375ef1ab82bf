package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"daybook/domain"
	"daybook/queries/audit"
)

// EventCountHeader says how many events an export will hold.
const EventCountHeader = "Daybook-Event-Count"

func (s *server) auditRoutes() []route {
	read := func(path string, handle handler) route {
		return route{http.MethodGet, "/v1/audit/" + path, domain.RoleRead, handle}
	}
	return []route{
		read("checkpoint", plainText(s.checkpointText)),
		read("key", plainText(s.verifierKeyText)),
		read("proofs/inclusion", query(s.proveInclusion)),
		read("proofs/consistency", query(s.proveConsistency)),
		read("export", s.exportHistory),
	}
}

// bare fetches something of the tenant's for a request that takes no parameters.
func bare[T any](r *http.Request, key domain.Key, fetch func(context.Context, domain.TenantID) (T, error)) (none T, err error) {
	if err := readParameters(r).finish(); err != nil {
		return none, err
	}
	return reading[T](func(ctx context.Context) (T, error) { return fetch(ctx, key.Tenant) }).within(r.Context())
}

func plainText(fetch func(context.Context, domain.TenantID) (string, error)) handler {
	return func(w http.ResponseWriter, r *http.Request, key domain.Key) error {
		text, err := bare(r, key, fetch)
		if err == nil {
			setHeaders(w, "text/plain; charset=utf-8")
			_, _ = io.WriteString(w, text) // fails only if the client has gone
		}
		return err
	}
}

func (s *server) checkpointText(ctx context.Context, tenant domain.TenantID) (string, error) {
	checkpoint, err := s.Notary.Checkpoint(ctx, tenant)
	return checkpoint.Note, err
}

func (s *server) verifierKeyText(ctx context.Context, tenant domain.TenantID) (string, error) {
	key, err := s.Notary.VerifierKey(ctx, tenant)
	return key + "\n", err
}

// proof leads to the root of the tree of Size events.
type proof struct {
	Index  *int64      `json:"index,omitzero"`
	From   int64       `json:"from,omitzero"`
	Size   int64       `json:"size"`
	Hashes []tlog.Hash `json:"hashes"`
	// Checkpoint is set if the request left the size to the server.
	Checkpoint string `json:"checkpoint,omitzero"`
}

// treeSize returns zero for a parameter that is absent.
func (p *parameters) treeSize(name string) int64 {
	text := p.text(name)
	size, err := strconv.ParseInt(text, 10, 64)
	if text != "" && (err != nil || size < 1) {
		p.fail(name, "must be a number of events, from 1")
	}
	return size
}

// startProof settles which tree a proof is for.
func (s *server) startProof(ctx context.Context, tenant domain.TenantID, size int64) (proof, error) {
	latest, err := s.Notary.Checkpoint(ctx, tenant)
	switch {
	case err != nil || size == 0:
		return proof{Size: latest.N, Checkpoint: latest.Note}, err
	case size > latest.N:
		return proof{}, domain.Invalid("size", "must be at most %d, the number of the tenant's events", latest.N)
	}
	return proof{Size: size}, nil
}

func (s *server) proveInclusion(q question) reading[proof] {
	event, size := filterID[domain.EventID](q.parameters, "event"), q.treeSize("size")
	if event == (domain.EventID{}) {
		q.fail("event", "is required")
	}
	return func(ctx context.Context) (proof, error) {
		p, err := s.startProof(ctx, q.view.Tenant, size)
		if err == nil {
			p.Index = new(int64)
			*p.Index, p.Hashes, err = s.Reader.ProveInclusion(ctx, q.view.Tenant, event, p.Size)
		}
		return p, err
	}
}

func (s *server) proveConsistency(q question) reading[proof] {
	from, size := q.treeSize("from"), q.treeSize("size")
	if from == 0 {
		q.fail("from", "is required")
	}
	return func(ctx context.Context) (proof, error) {
		p, err := s.startProof(ctx, q.view.Tenant, size)
		if err != nil {
			return p, err
		} else if p.From = from; from > p.Size {
			return p, domain.Invalid("from", "must be at most %d, the size of the later tree", p.Size)
		}
		p.Hashes, err = s.Reader.ProveConsistency(ctx, q.view.Tenant, from, p.Size)
		return p, err
	}
}

func (s *server) exportHistory(w http.ResponseWriter, r *http.Request, key domain.Key) error {
	checkpoint, err := bare(r, key, s.Notary.Checkpoint)
	if err != nil {
		return err
	}
	setHeaders(w, "application/jsonl")
	w.Header().Set(EventCountHeader, fmt.Sprint(checkpoint.N))
	if err := audit.Write(unhurried{w}, s.Reader.History(r.Context(), key.Tenant, checkpoint.N), checkpoint); err != nil {
		return cutShortError{fmt.Errorf("an export was cut short: %w", err)}
	}
	return nil
}

// unhurried bounds each write, where the server's timeout would bound the whole answer.
type unhurried struct{ http.ResponseWriter }

func (w unhurried) Write(data []byte) (int, error) {
	if err := http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(pageWriteTimeout)); err != nil {
		return 0, err
	}
	return w.ResponseWriter.Write(data)
}
