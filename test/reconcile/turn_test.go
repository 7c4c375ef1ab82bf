package reconcile_test

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"daybook/test/rig"
)

func TestAnImportThatLosesItsTurnDoublesNothing(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	tenant := in.NewTenant(t)
	shops := []*shop{openShop(t, in, tenant, in.Start(t)), openShop(t, in, tenant, in.Start(t))}
	const fees = 600
	files := []string{header, header}
	for hour := range files {
		for yen := range fees {
			files[hour] += fmt.Sprintf(",fee,2027-01-05 1%d:00,,JPY,-%d,,\n", hour, yen+1)
		}
	}

	// Appends wait for this session, so the first import has lines on their way when its turn passes to the second.
	conn, err := pgx.Connect(t.Context(), in.DatabaseURL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	exec := func(sql string) {
		_, err := conn.Exec(t.Context(), sql)
		require.NoError(t, err)
	}
	const (
		locks = " FROM pg_locks l JOIN pg_database d ON d.oid = l.database WHERE datname = current_database() AND locktype = 'advisory' AND "
		turn  = locks + "granted AND classid NOT IN (0, x'64617962'::int)"
	)
	await := func(what, lock string) {
		rig.Await(t, what, func() (exists bool) {
			require.NoError(t, conn.QueryRow(t.Context(), "SELECT EXISTS (SELECT"+lock+")").Scan(&exists))
			return exists
		})
	}
	exec(`ALTER TABLE daybook.events ADD CHECK (position('line_imported' IN data) = 0 OR pg_advisory_xact_lock(7)::text = '') NOT VALID;
		SELECT pg_advisory_lock(7)`)
	var imports errgroup.Group
	start := func(i int) {
		imports.Go(func() error { _, err := shops[i].Persist(upload("external", files[i])); return err })
	}
	start(0)
	await("the first import's lines", locks+"classid = 0 AND NOT granted")
	exec("SELECT pg_terminate_backend(pid, 60000)" + turn)
	start(1)
	await("the second import's turn", turn)
	exec("SELECT pg_advisory_unlock(7)")

	require.NoError(t, imports.Wait())
	assert.EqualValues(t, fees*(fees+1)/2, shops[0].Balances("account=fees:external")[0].Balance.Int64())
	assert.Len(t, shops[0].open(), fees)
}
