package operating_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/test/rig"
)

func TestAnActThatCannotBeRecordedIsNotDone(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	tenant := in.NewTenant(t)
	shop, role := in.Start(t).Client(t, tenant.Key), strings.ReplaceAll(tenant.Name, "-", "_")
	key := shop.Must(rig.Get("/v1/audit/key")).Body
	in.Run(t, "bi", "create-role", role, "--tenant", tenant.Name)
	database, err := pgx.Connect(t.Context(), in.DatabaseURL)
	require.NoError(t, err)
	defer database.Close(t.Context())
	_, err = database.Exec(t.Context(), "ALTER TABLE daybook.events ADD CONSTRAINT broken CHECK (false) NOT VALID")
	require.NoError(t, err)

	for _, act := range []*rig.Process{
		in.Spawn(t, "bi", "create-role", role+"_2", "--tenant", tenant.Name),
		in.Spawn(t, "bi", "drop-role", role),
		in.Spawn(t, "audit", "rekey", "--tenant", tenant.Name),
	} {
		assert.Positive(t, act.Wait(t))
		assert.Contains(t, act.Stderr(), "nothing was done")
	}

	var roles []string
	require.NoError(t, database.QueryRow(t.Context(), "SELECT array_agg(rolname::text) FROM pg_roles WHERE starts_with(rolname, $1)", role).Scan(&roles))
	assert.Equal(t, []string{role}, roles)
	assert.Equal(t, key, shop.Must(rig.Get("/v1/audit/key")).Body)
}
