package audit_test

import (
	"bytes"
	"crypto/rand"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"daybook/domain"
	"daybook/domain/merkle"
	"daybook/queries/audit"
)

var (
	tenant = domain.TenantID{1}
	noon   = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
)

// history is a tenant's stored events.
type history [][]byte

// sales returns a tenant's creation, and then a sale of 1000 each second.
func sales(t testing.TB, count int) history {
	t.Helper()
	name := domain.TenantName("shop")
	events := domain.Record(domain.Header{ID: domain.EventID(tenant), Tenant: tenant, Subject: name.Subject(), Time: noon}, &domain.TenantCreated{Name: name})
	for i := range count {
		id := domain.IdempotencyKey(strconv.Itoa(i)).Operation(tenant, domain.ScopePayment)
		at := domain.Occasion{ID: id, Now: noon.Add(time.Duration(i) * time.Second), Processor: domain.ProcessorSetup{Kind: domain.KindExternal}}
		facts, err := new(domain.History).Decide(domain.CreatePayment{Amount: 1000, Currency: "USD", Processor: "external"}, at)
		require.NoError(t, err)
		header := domain.Header{ID: domain.EventID(id), Tenant: tenant, Subject: domain.PaymentID(id).Subject(), Time: at.Now, Actor: "till"}
		events = append(events, domain.Record(header, facts...)...)
	}
	stored := make(history, len(events))
	for i, event := range events {
		var err error
		stored[i], err = event.Encode()
		require.NoError(t, err)
	}
	return stored
}

// server holds a signing key, and signs whatever it is given.
type server struct {
	t                testing.TB
	signer, verifier string
}

func newServer(t testing.TB) server {
	signer, verifier, err := note.GenerateKey(rand.Reader, merkle.Origin(tenant, "test"))
	require.NoError(t, err)
	return server{t, signer, verifier}
}

func (s server) sign(h history) merkle.Checkpoint {
	var edge merkle.Edge
	for _, stored := range h {
		edge.Add(tlog.RecordHash(stored))
	}
	signed, err := merkle.Sign(edge.Tree(), s.signer)
	require.NoError(s.t, err)
	return merkle.Checkpoint{Tree: edge.Tree(), Tenant: tenant, Note: signed, VerifierKey: s.verifier}
}

func (s server) export(h history) []byte { return s.exportUnder(s.sign(h), h) }

func (s server) exportUnder(checkpoint merkle.Checkpoint, h history) []byte {
	var out bytes.Buffer
	require.NoError(s.t, audit.Write(&out, func(yield func([]byte, error) bool) {
		for _, stored := range h {
			if !yield(stored, nil) {
				return
			}
		}
	}, checkpoint))
	return out.Bytes()
}

func (s server) verify(export []byte, since merkle.Checkpoint) error {
	_, err := audit.Verify(s.t.Context(), bytes.NewReader(export), audit.Trust{VerifierKey: s.verifier, Since: since}, nil)
	return err
}

// edited returns the history with text replaced in one event.
func (h history) edited(index int, text, with string) history {
	changed := append(history{}, h...)
	changed[index] = bytes.ReplaceAll(h[index], []byte(text), []byte(with))
	return changed
}
