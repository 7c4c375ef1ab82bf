package reconcile_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/settlement"
	"daybook/domain"
	"daybook/test/rig"
)

func TestAKilledImportResumes(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	s := openShop(t, in, in.NewTenant(t), in.Start(t))
	const sales = 600
	file, requests := header, make([]rig.Request, sales)
	for i := range requests {
		requests[i] = rig.Create(fmt.Sprint(i), domain.CreatePayment{Amount: 1000, ProcessorReference: fmt.Sprint("ch_", i)})
		file += fmt.Sprintf("%d,payment,2027-01-05,ch_%[1]d,USD,10.00,0.59,\n", i)
	}
	s.Batch(requests...)
	file += ",fee,2027-01-31,,USD,-3.00,,\n,fee,2027-01-31,,USD,-3.00,,\n"

	// The first append to have the last sale's line waits for this transaction, so the kill comes in mid-import.
	conn, err := pgx.Connect(t.Context(), in.DatabaseURL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), fmt.Sprintf(`
		ALTER TABLE daybook.events ADD CHECK (position('"reference":"ch_%d"' IN data) = 0 OR pg_advisory_xact_lock(7)::text = '') NOT VALID;
		SELECT pg_advisory_lock(7)`, sales-1))
	require.NoError(t, err)
	ended := make(chan error, 1)
	go func() { _, err := s.Try(upload("external", file)); ended <- err }()
	rig.Await(t, "the import to reach the last sale", func() (waits bool) {
		require.NoError(t, conn.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM pg_locks l JOIN pg_database d ON d.oid = l.database
			WHERE datname = current_database() AND locktype = 'advisory' AND classid = 0 AND objid = 7 AND NOT granted)`).Scan(&waits))
		return waits
	})
	s.node.Kill()
	require.Error(t, <-ended)
	_, err = conn.Exec(t.Context(), `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory';
		SELECT pg_advisory_unlock(7)`)
	require.NoError(t, err)

	s = openShop(t, in, s.tenant, s.node.Restart(t))
	resumed := s.load("external", file)
	assert.Positive(t, resumed[0], "matched")
	assert.Positive(t, resumed[2], "already imported")
	assert.EqualValues(t, sales*59+600, s.Balance("fees:external"))
	assert.Empty(t, s.Operations("settled=false"))
	assert.Empty(t, s.open())
	s.CheckBooks()
}

func TestReconciledBooksPassAnAuditAndMove(t *testing.T) {
	t.Parallel()
	from, to := rig.Install(t, rig.Postgres), rig.Install(t, rig.EventStoreDB)
	s := openShop(t, from, from.NewTenant(t), from.Start(t))
	s.load("external", lateLines)
	s.recordLate()
	s.Must(rig.Post("d", rig.PaymentPath(s.sell().Payment.ID)+"/disputes",
		`{"reference": "dp_1", "status": "open", "movements": [{"id": "ours", "amount": -200, "fee": 1500}]}`))
	s.load("external", lateLines)
	s.Must(rig.Create("euros", domain.CreatePayment{Amount: 900, Currency: "EUR", ProcessorReference: "ch_2"}))
	file := "id,type,date,reference,currency,gross,fee,original_amount,original_currency,batch\n" +
		"5,payment,2020-01-05,ch_2,USD,10.00,0.50,9.00,EUR,\n6,conversion,2020-01-05,,GBP,4.00,,5.00,USD,\n" +
		"7,reserve,2020-01-05,,USD,-1.00,,,,\n8,payment,2020-01-05,ch_3,USD,10.00,,,,\n"
	require.Equal(t, counts{1, 1, 0, 2}, s.load("external", file))
	file = strings.ReplaceAll(file, ",\n", ",po_2\n")
	s.load("external", file)
	s.Must(resolve("reserve", s.Discrepancies("kind=unexplained_line")[0]))

	export, key := filepath.Join(t.TempDir(), "export"), strings.TrimSpace(s.Must(rig.Get("/v1/audit/key")).Body)
	exported := from.Run(t, "audit", "export", "--url", "http://"+s.node.Addr, "--api-key", string(s.tenant.Key))
	require.NoError(t, os.WriteFile(export, []byte(exported), 0o600))
	from.Run(t, "audit", "replay", export, "--verifier-key", key)
	to.Run(t, "audit", "import", export, "--verifier-key", key)

	moved := openShop(t, to, s.tenant, to.Start(t))
	for _, path := range []string{"/v1/balances", "/v1/settlements", "/v1/settlements/lines"} {
		assert.Equal(t, s.Must(rig.Get(path)).Body, moved.Must(rig.Get(path)).Body, path)
	}
	require.Equal(t, counts{0, 0, 4, 0}, moved.load("external", file))
	moved.Must(rig.Create("last", domain.CreatePayment{Amount: 1000, ProcessorReference: "ch_3"}))
	require.Equal(t, 1, moved.explain(file))
	assert.Empty(t, moved.open())
	moved.CheckBooks()
}

// blankRows is a body without an end.
type blankRows struct{}

func (blankRows) Read(into []byte) (int, error) {
	return copy(into, bytes.Repeat([]byte{'\n'}, len(into))), nil
}

func TestAFileOverTheLimitIsRefused(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	s := openShop(t, in, in.NewTenant(t), in.Start(t))
	file := header + "1,fee,2027-01-05,,USD,-1.00,,\n"
	for name, length := range map[string]int64{"announced": settlement.MaxBytes + 1, "not announced": -1} {
		body := io.LimitReader(io.MultiReader(strings.NewReader(file), blankRows{}), settlement.MaxBytes+1)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+s.node.Addr+"/v1/settlements?processor=external", body)
		require.NoError(t, err)
		request.ContentLength, request.Header = length, http.Header{"Authorization": {"Bearer " + string(s.tenant.Key)}, "Expect": {"100-continue"}}
		answer, err := http.DefaultClient.Do(request)
		require.NoError(t, err, name)
		require.NoError(t, answer.Body.Close())
		assert.Equal(t, http.StatusRequestEntityTooLarge, answer.StatusCode, name)
	}
	assert.Equal(t, counts{0, 1, 0, 0}, s.load("external", file), "nothing was stored, and both places are free again")
}
