package localpg

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestServerOfAKilledProcessIsAdopted(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := mustOpen(t, dir)
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		require.NoError(t, c.Close())
		victim := startHolder(t, dir)
		started := startTime(t, victim.url())
		victim.kill(signal)

		c = mustOpen(t, dir)
		require.Equal(t, started, startTime(t, c.URL()))
	}
	require.NoError(t, c.Close())
	requireStopped(t, c)
}

func killPostmaster(t *testing.T, c *Cluster) {
	t.Helper()
	pid, err := c.server.postmaster()
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
}

func killEveryProcess(t *testing.T, c *Cluster) {
	t.Helper()
	children := ask[[]int](t, c.URL(), "SELECT array_agg(pid) FROM pg_stat_activity")
	killPostmaster(t, c)
	for _, pid := range children {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have noticed and left
	}
}

func removeSocket(t *testing.T, c *Cluster) {
	t.Helper()
	require.NoError(t, os.Remove(c.socket.file()))
}

func TestRecovery(t *testing.T) {
	t.Parallel()
	for name, harm := range map[string]func(*testing.T, *Cluster){
		"postmaster killed":    killPostmaster,
		"every process killed": killEveryProcess,
		"socket removed":       removeSocket,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			c := mustOpen(t, dir)
			writeNote(t, c.URL())

			harm(t, c)
			require.Equal(t, c.URL(), mustOpen(t, dir).URL())
			requireNote(t, c.URL())

			harm(t, c)
			watch(t, c)
			eventually(t, func() bool { return c.socket.ping(t.Context()) == nil })
			requireNote(t, c.URL())
		})
	}
}

func TestOnlyAUserRestoresAMissingSocketFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := mustOpen(t, dir)
	require.NoError(t, os.RemoveAll(string(c.socket)))

	_, err := Open(t.Context(), dir)
	require.ErrorIs(t, err, errHidden)

	watch(t, c)
	eventually(t, func() bool { return c.socket.ping(t.Context()) == nil })
	require.Equal(t, c.URL(), mustOpen(t, dir).URL())
}

func TestWatchDoesNotReplaceMissingData(t *testing.T) {
	t.Parallel()
	c := mustOpen(t, t.TempDir())
	require.NoError(t, c.server.stop(t.Context()))
	data := c.server.home.path(dataDir)
	require.NoError(t, os.Rename(data, data+".moved"))

	require.ErrorIs(t, c.tend(t.Context(), slog.New(slog.DiscardHandler)), os.ErrNotExist)
	require.NoDirExists(t, data)
}

func TestCloseAfterACrashSignalsNobody(t *testing.T) {
	t.Parallel()
	c := mustOpen(t, t.TempDir())
	killPostmaster(t, c)
	eventually(t, func() bool { return c.socket.abandoned(t.Context()) })
	reassignPID(t, c, os.Getpid())

	require.False(t, c.server.interrupt(t.Context()))
	require.NoError(t, c.Close())
	requireStopped(t, c)
}

func TestStaleFilesNamingALiveProcessAreIgnored(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := mustOpen(t, dir)
	writeNote(t, c.URL())
	bystander := c.server.account.command(t.Context(), "sleep", "600")
	require.NoError(t, bystander.Start())
	t.Cleanup(func() { _ = bystander.Wait() })

	killEveryProcess(t, c)
	reassignPID(t, c, bystander.Process.Pid)

	requireNote(t, mustOpen(t, dir).URL())
}

// reassignPID makes it look as if a dead postmaster's ID had gone to another process.
func reassignPID(t *testing.T, c *Cluster, pid int) {
	t.Helper()
	for _, path := range []string{c.server.home.path(dataDir, pidFile), c.socket.lockFile()} {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		_, rest, _ := strings.Cut(string(text), "\n")
		require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, "%d\n%s", pid, rest), 0o600))
	}
}

func TestKillDuringInitdbDoesNotWedgeTheDirectory(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	victim := startHolder(t, dir)
	eventually(t, func() bool { return initdbHasBegun(dir) })
	victim.kill(syscall.SIGKILL)

	c := mustOpen(t, dir)
	writeNote(t, c.URL())
	require.NoDirExists(t, c.server.home.path(newDataDir))
}

func TestCancelDuringInitdbDoesNotWedgeTheDirectory(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	failed := make(chan error, 1)
	go func() {
		_, err := Open(ctx, dir)
		failed <- err
	}()
	eventually(t, func() bool { return initdbHasBegun(dir) })
	cancel()
	require.ErrorIs(t, <-failed, context.Canceled)

	writeNote(t, mustOpen(t, dir).URL())
}

func initdbHasBegun(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "postgres", newDataDir, "PG_VERSION"))
	return err == nil
}
