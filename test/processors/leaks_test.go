package processors_test

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

// token rides along in every payment method that goes to a sandbox.
const token = "tok_never_to_be_seen"

// searchForLeaks requires that no token or secret is anywhere in the clear.
func (w *world) searchForLeaks(t *testing.T) {
	t.Helper()
	// Each place must show its landmark, or finding nothing there would prove nothing.
	for _, place := range []struct{ name, text, landmark string }{
		{"the log", strings.Join(w.logs, "\n"), "operation.attempted"},
		{"NATS", rig.Published(t, w.NATSURL), "operation.attempted"},
		{"PostgreSQL", w.dumpTables(t), "processor:"},
		{"the output", strings.Join(pluck(w.processes, func(p *rig.Process) string { return p.Stdout() + p.Stderr() }), "\n"), "/v1/payments"},
	} {
		require.Positive(t, strings.Count(place.text, place.landmark), "%s in %s", place.landmark, place.name)
		for _, secret := range w.secrets {
			bare := strings.TrimRight(strings.TrimPrefix(secret, "whsec_"), "=")
			for _, form := range []string{bare, hex.EncodeToString([]byte(bare))} { // PostgreSQL shows bytes in hexadecimal
				assert.Zero(t, strings.Count(place.text, form), "%s in %s", secret, place.name)
			}
		}
	}
}

func (w *world) dumpTables(t *testing.T) string {
	t.Helper()
	var dump []string
	for _, table := range w.column(t, `
		SELECT format('%I.%I', schemaname, tablename) FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')`) {
		dump = append(dump, w.column(t, "SELECT entire::text FROM "+table+" AS entire")...)
	}
	return strings.Join(dump, "\n")
}

// tokensOf counts what the vault holds for these operations.
func (w *world) tokensOf(t *testing.T, operations ...domain.Operation) int {
	t.Helper()
	owners := pluck(operations, func(o domain.Operation) [16]byte { return o.ID })
	return len(w.column(t, "SELECT name FROM daybook.vault WHERE owner = ANY($1)", owners))
}

func (w *world) column(t *testing.T, query string, args ...any) []string {
	t.Helper()
	rows, _ := w.database.Query(t.Context(), query, args...) // CollectRows reports the error
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	return values
}

// secretFile returns the path of a file that holds the secrets, one on each line.
func (w *world) secretFile(t *testing.T, secrets ...string) string {
	t.Helper()
	w.confide(secrets...)
	path := filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(secrets, "\n")+"\n"), 0o600))
	return path
}
