package localpg

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDataOutlivesACleanStop(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := mustOpen(t, dir)
	writeNote(t, c.URL())
	watching := watch(t, c)

	require.NoError(t, c.Close())
	<-watching
	requireStopped(t, c)
	require.NoFileExists(t, c.server.home.path(dataDir, pidFile))

	requireNote(t, mustOpen(t, dir).URL())
}

func TestServerIsDurableAndPrivate(t *testing.T) {
	t.Parallel()
	c := mustOpen(t, t.TempDir())
	for setting, want := range map[string]string{
		"fsync":              "on",
		"synchronous_commit": "on",
		"server_encoding":    "UTF8",
		"listen_addresses":   "",
	} {
		assert.Equal(t, want, ask[string](t, c.URL(), "SHOW "+setting), setting)
	}
	assert.Equal(t, "daybook C", ask[string](t, c.URL(),
		"SELECT datname || ' ' || datcollate FROM pg_database WHERE datname = current_database()"))
	assert.Equal(t, os.FileMode(0o700), modeOf(t, string(c.socket)))
	assert.Equal(t, os.FileMode(0o700), modeOf(t, c.socket.file()))
}

func TestLastToCloseStopsIt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := startHolder(t, dir)
	url := first.url()
	started := startTime(t, url)
	second, third := mustOpen(t, dir), mustOpen(t, dir)
	require.Equal(t, url, second.URL())

	first.close()
	require.NoError(t, third.Close())
	require.Equal(t, started, startTime(t, url))

	require.NoError(t, second.Close())
	requireStopped(t, second)
}

func TestRacingProcessesShareOneServer(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	racers := []holder{startHolder(t, dir), startHolder(t, dir), startHolder(t, dir)}
	c := mustOpen(t, dir)
	for _, racer := range racers {
		require.Equal(t, c.URL(), racer.url())
	}

	require.NoError(t, c.Close())
	for _, racer := range racers {
		require.NoError(t, racer.stdin.Close())
	}
	for _, racer := range racers {
		require.NoError(t, racer.cmd.Wait())
	}
	requireStopped(t, c)
}

func TestOpenWaitsNoLongerThanItsContext(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	h, err := makeHome(dir)
	require.NoError(t, err)
	control, err := tryLock(h.path(controlLock), exclusive)
	require.NoError(t, err)
	defer control.release()
	ctx, cancel := context.WithTimeout(t.Context(), 3*pollInterval)
	defer cancel()

	_, err = Open(ctx, dir)
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestAwkwardDirectory(t *testing.T) {
	t.Parallel()
	for name, choose := range map[string]func(*testing.T) account{
		"current user":  func(*testing.T) account { return currentAccount() },
		"ordinary user": ordinaryUser,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			user := choose(t)
			private, asUser := privateHome(t, user)
			dir := filepath.Join(strings.Repeat("it's a long näme, with $paces/", 10), "data")

			first := startHolder(t, dir, asUser)
			writeNote(t, first.url())
			first.close()
			c := mustOpen(t, filepath.Join(private, dir)) // by root, this is sudo on the user's folder
			requireNote(t, c.URL())
			require.NoError(t, c.Close())
			requireNote(t, startHolder(t, dir, asUser).url())

			require.Equal(t, os.FileMode(0o700), modeOf(t, private))
			require.Equal(t, os.FileMode(0o700), modeOf(t, filepath.Join(private, dir)))
		})
	}
}

// ordinaryUser is the current one, unless that is root.
func ordinaryUser(t *testing.T) account {
	t.Helper()
	if os.Geteuid() != 0 {
		return currentAccount()
	}
	nobody, err := lookUpAccount("nobody")
	require.NoError(t, err)
	return nobody
}

// privateHome makes a folder of mode 0700 for user, and an option that runs a
// holder there as that user, from a copy of the test binary that it can reach.
func privateHome(t *testing.T, user account) (string, func(*exec.Cmd)) {
	t.Helper()
	private, err := os.MkdirTemp("/tmp", "localpg-home-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(private)) })
	self, err := os.Executable()
	require.NoError(t, err)
	program := filepath.Join(private, "holder")
	copyTree(t, self, program)
	require.NoError(t, os.Chown(private, user.uid, user.gid))
	require.NoError(t, os.Chown(program, user.uid, user.gid))

	return private, func(cmd *exec.Cmd) {
		cmd.Path, cmd.Dir = program, private
		if !user.isCurrent() {
			cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(user.uid), Gid: uint32(user.gid)}
		}
	}
}

func copyTree(t *testing.T, from, to string) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "cp", "-Rp", from, to).CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func TestCopyOfADirectoryLeavesTheOriginalsSocketAlone(t *testing.T) {
	t.Parallel()
	dir, clone := t.TempDir(), filepath.Join(t.TempDir(), "clone")
	require.NoError(t, mustOpen(t, dir).Close())
	copyTree(t, dir, clone)
	original := mustOpen(t, dir)
	writeNote(t, original.URL())

	c := mustOpen(t, clone)
	require.NotEqual(t, original.URL(), c.URL())
	require.NoError(t, c.Close())
	requireNote(t, original.URL())
}

func TestSocketFolderThatIsNoLongerPrivateIsNotUsed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	before := mustOpen(t, dir)
	require.NoError(t, before.Close())
	taken := string(before.socket)
	require.NoError(t, os.Symlink(t.TempDir(), taken))
	t.Cleanup(func() { require.NoError(t, os.Remove(taken)) })

	require.NotEqual(t, before.socket, mustOpen(t, dir).socket)
}
