package testdb_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"daybook/test/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

func TestADozenSeparatePoolsCanAllBeFull(t *testing.T) {
	for range 12 {
		pool := testdb.Pool(t)
		_, err := pool.Exec(t.Context(), "CREATE TABLE same_name ()")
		require.NoError(t, err)
		for range 16 {
			conn, err := pool.Acquire(t.Context())
			require.NoError(t, err)
			t.Cleanup(conn.Release)
		}
	}
}

func TestDatabaseIsDroppedDespiteOpenConnections(t *testing.T) {
	var conn *pgx.Conn
	t.Run("user", func(t *testing.T) {
		var err error
		conn, err = pgx.Connect(t.Context(), testdb.URL(t))
		require.NoError(t, err)
	})
	require.Error(t, conn.Ping(t.Context()))
	_, err := pgx.ConnectConfig(t.Context(), conn.Config())
	require.ErrorContains(t, err, "does not exist")
}

func TestClusterIsRemovedWhenTheTestsAreKilled(t *testing.T) {
	const victimEnv = "DAYBOOK_TESTDB_VICTIM"
	if os.Getenv(victimEnv) != "" {
		fmt.Println(testdb.URL(t))
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	tmp := t.TempDir()
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), victimEnv+"=1", "TMPDIR="+tmp)
	_, err := victim.StdinPipe()
	require.NoError(t, err)
	stdout, err := victim.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, victim.Start())
	url, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	conn, err := pgx.Connect(t.Context(), strings.TrimSpace(url))
	require.NoError(t, err)

	require.NoError(t, victim.Process.Kill())
	require.Error(t, victim.Wait())

	require.Eventually(t, func() bool {
		left, err := os.ReadDir(tmp)
		return err == nil && len(left) == 0
	}, time.Minute, 10*time.Millisecond)
	require.Error(t, conn.Ping(t.Context()))
	require.NoDirExists(t, conn.Config().Host)
}
