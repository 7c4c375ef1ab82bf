package localpg

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

const holdEnv = "LOCALPG_TEST_HOLD"

// TestMain doubles as another Daybook process: see startHolder.
func TestMain(m *testing.M) {
	dir := os.Getenv(holdEnv)
	if dir == "" {
		os.Exit(m.Run())
	}
	if err := hold(dir); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func hold(dir string) error {
	c, err := Open(context.Background(), dir)
	if err != nil {
		return err
	}
	fmt.Println(c.URL())
	_, err = io.Copy(io.Discard, os.Stdin)
	return errors.Join(err, c.Close())
}

// holder is a process that has a directory open.
type holder struct {
	t      *testing.T
	cmd    *exec.Cmd
	stdin  io.Closer
	stdout io.Reader
}

func startHolder(t *testing.T, dir string, options ...func(*exec.Cmd)) holder {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(context.Background(), self)
	cmd.Env = append(os.Environ(), holdEnv+"="+dir, "GORACE=atexit_sleep_ms=0")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Stderr = os.Stderr
	for _, option := range options {
		option(cmd)
	}
	stdin, stdinErr := cmd.StdinPipe()
	stdout, stdoutErr := cmd.StdoutPipe()
	require.NoError(t, errors.Join(stdinErr, stdoutErr, cmd.Start()))
	t.Cleanup(func() { _, _ = stdin.Close(), cmd.Wait() })
	return holder{t, cmd, stdin, stdout}
}

// url waits until the holder has opened its directory.
func (h holder) url() string {
	h.t.Helper()
	line, err := bufio.NewReader(h.stdout).ReadString('\n')
	require.NoError(h.t, err)
	return strings.TrimSpace(line)
}

func (h holder) close() {
	h.t.Helper()
	require.NoError(h.t, errors.Join(h.stdin.Close(), h.cmd.Wait()))
}

// kill signals the holder's process group, as a terminal does.
func (h holder) kill(signal syscall.Signal) {
	h.t.Helper()
	require.NoError(h.t, syscall.Kill(-h.cmd.Process.Pid, signal))
	require.Error(h.t, h.cmd.Wait())
}

func mustOpen(t *testing.T, dir string) *Cluster {
	t.Helper()
	c, err := Open(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return c
}

// watch returns a channel that is closed when Watch has returned.
func watch(t *testing.T, c *Cluster) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		c.Watch(t.Context(), slog.New(slog.NewTextHandler(t.Output(), nil)))
	}()
	t.Cleanup(func() { <-done })
	return done
}

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func ask[T any](t *testing.T, url, sql string, args ...any) (answer T) {
	t.Helper()
	require.NoError(t, connect(t, url).QueryRow(t.Context(), sql, args...).Scan(&answer))
	return answer
}

// startTime tells one run of PostgreSQL from the next.
func startTime(t *testing.T, url string) string {
	t.Helper()
	return ask[string](t, url, "SELECT pg_postmaster_start_time()::text")
}

func writeNote(t *testing.T, url string) {
	t.Helper()
	_, err := connect(t, url).Exec(t.Context(), "CREATE TABLE notes AS SELECT 'kept' AS note")
	require.NoError(t, err)
}

func requireNote(t *testing.T, url string) {
	t.Helper()
	require.Equal(t, "kept", ask[string](t, url, "SELECT note FROM notes"))
}

func requireStopped(t *testing.T, c *Cluster) {
	t.Helper()
	alive, err := c.server.alive()
	require.NoError(t, err)
	require.False(t, alive)
	require.NoDirExists(t, string(c.socket))
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 5*time.Millisecond)
}

func modeOf(t *testing.T, path string) os.FileMode {
	t.Helper()
	info, err := os.Stat(path)
	require.NoError(t, err)
	return info.Mode().Perm()
}
