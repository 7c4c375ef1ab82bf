package rig

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// dumpBytes is how much of the end of a process's output a failed test shows.
const dumpBytes = 8 << 10

// Process is one run of the program.
type Process struct {
	command        *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
}

// Spawn starts a command and does not wait for it. It is killed, at the latest, when the test ends.
func (in *Installation) Spawn(t testing.TB, args ...string) *Process {
	t.Helper()
	p := &Process{exited: make(chan struct{})}
	p.command = exec.Command(binary(t), args...) //nolint:noctx // a test's context ends before its cleanups, which may need the process
	p.command.Dir, p.command.Env = in.Dir, in.environment()
	if in.Dir == "" {
		p.command.Dir = t.TempDir()
	}
	p.command.Stdout, p.command.Stderr = &p.stdout, &p.stderr
	p.command.SysProcAttr = dieWithParent()
	require.NoError(t, p.command.Start())
	go func() {
		_ = p.command.Wait() // the outcome is in ProcessState
		close(p.exited)
	}()

	t.Cleanup(func() {
		p.Kill()
		output := p.Stderr()
		assert.NotContains(t, output, "WARNING: DATA RACE")
		if t.Failed() && output != "" {
			t.Logf("daybook %s:\n%s", strings.Join(args, " "), output[max(0, len(output)-dumpBytes):])
		}
	})
	return p
}

// Stdout is what the process has printed so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr is what the process has logged so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Exited reports whether the process has ended and all its output is in.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// AwaitLog returns once the process has logged the text.
func (p *Process) AwaitLog(t testing.TB, text string) {
	t.Helper()
	logged := func() bool { return strings.Contains(p.Stderr(), text) }
	Await(t, "the log to say "+text, func() bool { return p.Exited() || logged() })
	require.True(t, logged(), "the process ended without logging %s", text)
}

// Signal sends a signal, such as SIGSTOP or SIGCONT.
func (p *Process) Signal(t testing.TB, signal os.Signal) {
	t.Helper()
	require.NoError(t, p.command.Process.Signal(signal))
}

// Wait returns the exit code, which is -1 after a fatal signal.
func (p *Process) Wait(t testing.TB) int {
	t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		require.FailNow(t, "the process did not end")
	}
	return p.command.ProcessState.ExitCode()
}

// Stop asks the process to end, and requires a clean exit.
func (p *Process) Stop(t testing.TB) {
	t.Helper()
	p.Signal(t, syscall.SIGTERM)
	require.Zero(t, p.Wait(t), "the exit code after SIGTERM")
}

// Kill is kill -9. It returns once the process is gone.
func (p *Process) Kill() {
	_ = p.command.Process.Kill() // fails only if it is gone already
	<-p.exited
}

// transcript is output that can be read while it is being written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(data)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
