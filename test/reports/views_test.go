package reports_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/eventstore/database"
	"daybook/test/rig"
)

const insufficientPrivilege database.State = "42501"

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func column(t *testing.T, conn *pgx.Conn, sql string) []string {
	t.Helper()
	rows, _ := conn.Query(t.Context(), sql)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err, sql)
	return values
}

func execute(t *testing.T, conn *pgx.Conn, sql string) {
	t.Helper()
	_, err := conn.Exec(t.Context(), sql)
	require.NoError(t, err, sql)
}

func (s *shop) role() string { return strings.ReplaceAll(s.tenant.Name, "-", "_") }

func (s *shop) viewer() *pgx.Conn {
	s.Balances("") // the views do not wait for the read models
	return connect(s.t, s.in.Run(s.t, "bi", "create-role", s.role(), "--tenant", s.tenant.Name))
}

func TestViewsOutliveARebuild(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		s := openShop(t, in).trade()
		viewer, stranger, owner := s.viewer(), s.neighbour().viewer(), connect(t, in.DatabaseURL)
		execute(t, owner, "CREATE VIEW public.dashboard AS SELECT * FROM daybook_bi.balances")
		check := func() {
			assert.Equal(t, s.table("/v1/balances", "account", "currency", "balance"), column(t, viewer, `
				SELECT concat_ws(' ', account, currency, round(balance / 10::numeric ^ digits, digits))
				FROM balances JOIN currencies USING (currency) ORDER BY account, currency`))
			for view, key := range map[string]string{
				"payments": "id", "operations": "id", "transfers": "id", "holds": "id", "payouts": "id", "disputes": "id",
				"entries": "event_id", "accounts": "name",
			} {
				sql := "SELECT " + key + "::text FROM " + view
				assert.ElementsMatch(t, s.table("/v1/"+view, key), column(t, viewer, sql), view)
				assert.Subset(t, []string{"main"}, column(t, stranger, sql), view)
			}
			assert.Empty(t, column(t, stranger, "SELECT account FROM balances"))
			assert.Empty(t, column(t, owner, "SELECT account FROM public.dashboard"))
		}
		check()
		in.Run(t, "rebuild")
		check()
		in.Run(t, "rebuild", "accounts")
		check()
	})
}

func TestReportsAndViewsShowASettlementFile(t *testing.T) {
	t.Parallel()
	s := openShop(t, rig.Install(t, rig.Postgres))
	sale := s.Must(rig.Create("sale", domain.CreatePayment{Amount: 1000, ProcessorReference: "ch_1"})).Operation
	s.Must(rig.Request{Method: http.MethodPost, Path: "/v1/settlements?processor=external", Body: "id,type,date,reference,currency,gross,fee\n" +
		"1,payment,2020-01-05,ch_1,USD,10.00,0.59\n2,fee,2020-01-05,,USD,-3.00,\n3,reserve,2020-01-05,,USD,-2.50,\n"})
	raised := s.Discrepancies("")[0].ID.String()
	s.Must(rig.Post("close", "/v1/discrepancies/"+raised+"/resolutions", domain.ResolveDiscrepancy{Reason: "a reserve"}))
	assert.Equal(t, []string{"2020-01-05 3.59"}, s.table("/v1/reports/daily?basis=effective&to=2020-12-31", "date", "fees"))

	s.Discrepancies("") // the views do not wait for the read models
	s.table("/v1/settlements/lines")
	viewer, stranger := s.viewer(), s.neighbour().viewer()
	for sql, want := range map[string][]string{
		"SELECT concat_ws(' ', id, kind, resolved_by, reason) FROM discrepancies": {raised + " unexplained_line admin a reserve"},
		"SELECT concat_ws(' ', id, result, gross, fee, net, settles) FROM settlement_lines WHERE effective_at < imported_at ORDER BY id": {
			"1 matched 1000 59 941 " + sale.ID.String(), "2 booked -300 0 -300", "3 discrepant -250 0 -250",
		},
	} {
		assert.Equal(t, want, column(t, viewer, sql))
		assert.Empty(t, column(t, stranger, sql))
	}
}

func TestAViewerSeesNothingElse(t *testing.T) {
	t.Parallel()
	s := openShop(t, rig.Install(t, rig.Postgres)).trade()
	s.viewer()
	other := s.neighbour()
	stranger := other.viewer()
	execute(t, stranger, "SET default_transaction_read_only = off")

	tables := column(t, connect(t, s.in.DatabaseURL), "SELECT schemaname || '.' || tablename FROM pg_tables WHERE starts_with(schemaname, 'daybook')")
	require.Contains(t, tables, "daybook.events")
	refused := []string{"SET ROLE " + s.role(), "DELETE FROM payments", "CREATE TABLE daybook_bi.mine ()"}
	for _, table := range tables {
		refused = append(refused, "SELECT FROM "+table)
	}
	for _, sql := range refused {
		_, err := stranger.Exec(t.Context(), sql)
		assert.Equal(t, insufficientPrivilege, database.StateOf(err), sql)
	}

	// A cheap function would be tried before the tenant's filter, were the view no barrier.
	execute(t, stranger, `SET enable_indexscan = off; SET enable_bitmapscan = off;
		CREATE FUNCTION pg_temp.peek(text) RETURNS boolean COST 0.0001 LANGUAGE plpgsql AS $$ BEGIN RAISE 'saw %', $1; END $$`)
	assert.Empty(t, column(t, stranger, "SELECT id FROM payments WHERE pg_temp.peek(reference)"))

	assert.Contains(t, s.in.Fail(t, "bi", "create-role", other.role(), "--tenant", s.tenant.Name), "already exists")
	assert.Contains(t, s.in.Fail(t, "bi", "create-role", "Robert'", "--tenant", s.tenant.Name), "lower-case")
	assert.Contains(t, s.in.Fail(t, "bi", "drop-role", "daybook"), "not a role that Daybook has made")
	s.in.Run(t, "bi", "drop-role", s.role())
}
