// Package reconcile_test imports settlement files into the real program.
package reconcile_test

import (
	"flag"
	"log/slog"
	"math/big"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor/gateway"
	"daybook/commands/processor/sandbox"
	"daybook/commands/settlement"
	"daybook/domain"
	"daybook/queries"
	"daybook/test/rig"
)

func TestMain(m *testing.M) {
	// These tests mostly wait for timers, so the number of cores is too low a limit.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	rig.Main(m)
}

// scenarios share a node in each store. Each has a tenant of its own.
type scenarios map[string]func(*testing.T, *shop)

func (all scenarios) run(t *testing.T, flags ...string) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		node := in.Start(t, flags...)
		t.Run("shared", func(t *testing.T) { // returns only once its parallel tests have
			for name, scenario := range all {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					s := openShop(t, in, in.NewTenant(t), node)
					scenario(t, s)
					s.CheckBooks()
				})
			}
		})
	})
}

type shop struct {
	*rig.Client
	t      *testing.T
	in     *rig.Installation
	node   *rig.Node
	tenant rig.Tenant
}

func openShop(t *testing.T, in *rig.Installation, tenant rig.Tenant, node *rig.Node) *shop {
	return &shop{Client: node.Client(t, tenant.Key), t: t, in: in, node: node, tenant: tenant}
}

func (s *shop) addSandbox() *sandbox.Sandbox {
	box, err := sandbox.New(sandbox.Config{Secret: gateway.NewSecret(), Log: slog.New(slog.DiscardHandler)})
	require.NoError(s.t, err)
	server := httptest.NewServer(box)
	s.t.Cleanup(func() { _ = box.Close(); server.Close() })
	require.NoError(s.t, box.SetSecret(s.in.Run(s.t, "processors", "add", "sandbox", "--tenant", s.tenant.Name, "--kind", "http", "--url", server.URL)))
	require.NoError(s.t, box.SetWebhookURL("http://"+s.node.Addr+"/v1/processors/"+s.tenant.Name+"/sandbox/webhook"))
	return box
}

// finish sends a request until its answer is final.
func (s *shop) finish(request rig.Request) rig.Answer {
	s.t.Helper()
	answer, err := s.Persist(request)
	require.NoError(s.t, err)
	return answer
}

func sandboxSale(key, behaviours string) rig.Request {
	return rig.Create(key, domain.CreatePayment{Amount: 1000, Processor: "sandbox", PaymentMethod: behaviours})
}

// sell records a sale of 10.00 that the processor knows as ch_1.
func (s *shop) sell() rig.Answer {
	s.t.Helper()
	return s.Must(rig.Create("sale", domain.CreatePayment{Amount: 1000, ProcessorReference: "ch_1"}))
}

func upload(query, file string) rig.Request {
	return rig.Request{Method: http.MethodPost, Path: "/v1/settlements?processor=" + query, Body: file}
}

// counts are matched, booked, already imported and discrepant lines.
type counts [4]int

func (s *shop) load(query, file string) counts {
	s.t.Helper()
	summary := s.summary(query, file)
	return counts{summary.Matched, summary.Booked, summary.AlreadyImported, summary.Discrepancies}
}

// explain imports a file again, and returns how many of its lines are then no longer missing in the ledger.
// The summary must say the same, unless a try that was cut short has done part of the work.
func (s *shop) explain(file string) int {
	s.t.Helper()
	missing := func() int { return len(s.Discrepancies("status=open&kind=missing_in_ledger")) }
	before := missing()
	if answer := s.Once(upload("external", file)); answer.Retryable() {
		s.load("external", file)
	} else {
		require.Equal(s.t, before-missing(), s.summaryIn(answer, file).Explained)
	}
	return before - missing()
}

func (s *shop) summary(query, file string) settlement.Summary {
	s.t.Helper()
	return s.summaryIn(s.finish(upload(query, file)), file)
}

// summaryIn requires the four headings to add up to the file, as counted here.
func (s *shop) summaryIn(answer rig.Answer, file string) (summary settlement.Summary) {
	s.t.Helper()
	require.Equal(s.t, http.StatusOK, answer.Status, answer.Body)
	require.NoError(s.t, json.Unmarshal([]byte(answer.Body), &summary))

	read, err := settlement.Open(strings.NewReader(file), int64(len(file)), settlement.Options{})
	require.NoError(s.t, err)
	rest := map[domain.Currency]int64{}
	for line, err := range read.All() {
		require.NoError(s.t, err)
		rest[line.Currency] += int64(line.Net)
	}
	require.Len(s.t, summary.Totals, len(rest))
	for _, totals := range summary.Totals {
		require.Equal(s.t, rest[totals.Currency], totals.Net.Int64())
		for _, part := range []*big.Int{&totals.Matched, &totals.Booked, &totals.AlreadyImported, &totals.Discrepancies} {
			rest[totals.Currency] -= part.Int64()
		}
		require.Zero(s.t, rest[totals.Currency], "what no heading has of %s", totals.Currency)
	}
	require.Equal(s.t, read.Lines, summary.Matched+summary.Booked+summary.AlreadyImported+summary.Discrepancies)
	return summary
}

func (s *shop) write(lines []domain.Line) string {
	var file strings.Builder
	require.NoError(s.t, settlement.Write(&file, slices.Values(lines)))
	return file.String()
}

// open returns the kinds of the open discrepancies.
func (s *shop) open() (kinds []domain.DiscrepancyKind) {
	for _, d := range s.Discrepancies("status=open") {
		kinds = append(kinds, d.Kind)
	}
	return kinds
}

func resolve(key string, d queries.Discrepancy) rig.Request {
	return rig.Post(key, "/v1/discrepancies/"+d.ID.String()+"/resolutions", domain.ResolveDiscrepancy{Reason: "As proposed", Postings: d.Proposed})
}
