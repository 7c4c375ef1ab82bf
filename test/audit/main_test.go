// Package audit_test uses the real program as an auditor does, and as an operator who moves a tenant.
package audit_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor/gateway"
	"daybook/commands/processor/sandbox"
	"daybook/domain"
	"daybook/domain/merkle"
	"daybook/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// shop is a tenant, and a client that holds its admin key.
type shop struct {
	*rig.Client
	t      *testing.T
	in     *rig.Installation
	node   *rig.Node
	tenant rig.Tenant
}

func newShop(t *testing.T, in *rig.Installation, flags ...string) shop {
	t.Helper()
	return shop{t: t, tenant: in.NewTenant(t)}.on(in, in.Start(t, flags...))
}

// on returns the same tenant as another node serves it.
func (s shop) on(in *rig.Installation, node *rig.Node) shop {
	s.in, s.node, s.Client = in, node, node.Client(s.t, s.tenant.Key)
	return s
}

func (s shop) url() string { return "http://" + s.node.Addr }

func (s shop) text(path string) string { return s.Must(rig.Get(path)).Body }

func (s shop) verifierKey() string { return strings.TrimSpace(s.text("/v1/audit/key")) }

func (s shop) open(note string) merkle.Checkpoint {
	s.t.Helper()
	checkpoint, err := merkle.Open(note, s.verifierKey())
	require.NoError(s.t, err)
	return checkpoint
}

func (s shop) checkpoint() merkle.Checkpoint { return s.open(s.text("/v1/audit/checkpoint")) }

// export returns the path of a new export.
func (s shop) export() string {
	s.t.Helper()
	return save(s.t, s.in.Run(s.t, "audit", "export", "--url", s.url(), "--api-key", string(s.tenant.Key)))
}

func save(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "saved")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (s shop) sell(prefix string, count int) {
	s.t.Helper()
	sales := make([]rig.Request, count)
	for i := range sales {
		sales[i] = rig.Sale(fmt.Sprint(prefix, i), 1000)
	}
	for _, answer := range s.Batch(sales...) {
		require.Equal(s.t, http.StatusCreated, answer.Status, answer.Body)
	}
}

// trade does a little of everything that needs no processor.
func (s shop) trade() {
	s.t.Helper()
	s.Must(rig.Post("seller", "/v1/accounts", domain.OpenAccount{Name: "seller"}))
	s.Must(rig.Post("rent", "/v1/accounts", domain.OpenAccount{Name: "rent", Type: domain.Expense}))
	split := s.Must(rig.Create("split", domain.CreatePayment{Amount: 1000, Splits: domain.Splits{{Account: "seller", Amount: 333}}})).Payment
	refund := s.Must(rig.Refund("refund", split.ID, 100)).Operation
	s.Must(rig.Post("back", rig.OperationPath(refund.ID)+"/reversals", domain.Reverse{Reason: "the card was closed"}))
	s.Must(rig.FinalCapture("capture", s.Must(rig.Authorize("authorize", 500)).Payment.ID, 400))
	s.Must(rig.Transfer("transfer", "main", "rent", 50))
	s.Must(rig.Payout("payout", "seller", 30))
	held := s.Must(rig.Hold("hold", "main", "seller", 70)).Operation.Debit
	s.Must(rig.CaptureHold("some", held, 20))
	s.Must(rig.VoidHold("rest", held))
	s.Must(rig.Post("adjust", "/v1/adjustments", domain.Adjust{
		Reason: "a bank charge", Postings: []domain.Posting{{Debit: "main", Credit: "bank:x", Amount: 5, Currency: "EUR"}},
	}))
	require.Equal(s.t, string(domain.RefundExceedsCaptured), s.Send(rig.Refund("too-much", split.ID, 5000)).Code)
}

// addSandbox connects the processor "sandbox", and returns a count of the calls that it gets.
func (s shop) addSandbox() *atomic.Int64 {
	s.t.Helper()
	box, err := sandbox.New(sandbox.Config{Secret: gateway.NewSecret(), Log: slog.New(slog.DiscardHandler)})
	require.NoError(s.t, err)
	calls := new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { calls.Add(1); box.ServeHTTP(w, r) }))
	s.t.Cleanup(func() { _ = box.Close(); server.Close() })
	require.NoError(s.t, box.SetSecret(s.in.Run(s.t, "processors", "add", "sandbox", "--tenant", s.tenant.Name, "--kind", "http", "--url", server.URL)))
	return calls
}

// sql runs a statement in an installation's database, and returns its one column as text.
func sql(t *testing.T, in *rig.Installation, statement string) []string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), in.DatabaseURL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	rows, _ := conn.Query(t.Context(), statement)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	return values
}

// offline is a machine with no ledger, where a command must leave nothing behind.
func offline(t *testing.T) *rig.Installation {
	dir := t.TempDir()
	t.Cleanup(func() {
		left, err := os.ReadDir(dir)
		require.NoError(t, err)
		require.Empty(t, left)
	})
	return &rig.Installation{Dir: dir}
}
