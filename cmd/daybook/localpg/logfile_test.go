package localpg

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestStartErrorQuotesTheLog(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := mustOpen(t, dir)
	require.NoError(t, c.Close())
	require.NoError(t, os.WriteFile(c.server.home.path(dataDir, "postgresql.conf"), []byte("no_such_setting = 1\n"), 0o600))

	_, err := Open(t.Context(), dir)
	require.ErrorIs(t, err, errExited)
	require.ErrorContains(t, err, "no_such_setting")
	requireStopped(t, c)
}

func TestLogHoldsNoParameters(t *testing.T) {
	t.Parallel()
	c := mustOpen(t, t.TempDir())
	conn := connect(t, c.URL())
	for _, sql := range []string{
		"SELECT $1::text::int",
		"SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(60), $1::text",
	} {
		_, err := conn.Exec(t.Context(), sql, "tok_private")
		require.Error(t, err)
	}
	require.NoError(t, c.Close())

	log, err := os.ReadFile(string(c.server.log))
	require.NoError(t, err)
	require.Contains(t, string(log), "terminating connection")
	require.NotContains(t, string(log), "tok_private")
}

func TestWatchKeepsTheLogSmall(t *testing.T) {
	t.Parallel()
	c := mustOpen(t, t.TempDir())
	conn := connect(t, c.URL())
	say := func(text string) {
		_, err := conn.Exec(t.Context(), "DO $$ BEGIN RAISE LOG '"+text+"'; END $$")
		require.NoError(t, err)
	}
	size := func() int {
		log, _ := os.ReadFile(string(c.server.log))
		return len(log)
	}
	say(strings.Repeat("a line of the log\n", maxLogBytes/16) + "before the trim")
	require.Greater(t, size(), maxLogBytes)

	watch(t, c)
	eventually(t, func() bool { return size() <= maxLogBytes })
	require.NoError(t, c.Close())

	require.Less(t, size(), maxLogBytes)
	end, err := c.server.log.tail(quotedBytes)
	require.NoError(t, err)
	require.Regexp(t, "(?s)before the trim.*is shut down", end)
}
