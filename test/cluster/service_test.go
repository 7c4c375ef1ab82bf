package cluster_test

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// programFolders are where packages put servers, off an ordinary user's PATH.
var programFolders = []string{"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql*/bin", "/usr/sbin"}

// service runs a server in a folder of its own, until the test ends.
// PostgreSQL and PgBouncer refuse to run as root, so root runs them as nobody.
type service struct {
	t       *testing.T
	dir     string
	account *syscall.Credential
	log     *os.File

	process *os.Process
	done    chan struct{}
}

func newService(t *testing.T) *service {
	t.Helper()
	dir, err := os.MkdirTemp("", "daybook-") // t.TempDir is private to this user, and too long for a socket
	require.NoError(t, err)
	s := &service{t: t, dir: dir}
	s.log, err = os.Create(filepath.Join(dir, "output"))
	require.NoError(t, err)
	t.Cleanup(func() {
		if s.process != nil {
			s.end(syscall.SIGQUIT)
		}
		if output := s.output(); t.Failed() {
			t.Log(output[max(0, len(output)-4096):])
		}
		require.NoError(t, s.log.Close())
		require.NoError(t, os.RemoveAll(dir))
	})
	if os.Geteuid() == 0 {
		s.account = nobody(t)
		require.NoError(t, os.Chown(dir, int(s.account.Uid), int(s.account.Gid)))
	}
	return s
}

func nobody(t *testing.T) *syscall.Credential {
	account, err := user.Lookup("nobody")
	require.NoError(t, err)
	uid, err := strconv.Atoi(account.Uid)
	require.NoError(t, err)
	gid, err := strconv.Atoi(account.Gid)
	require.NoError(t, err)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func findProgram(t *testing.T, name string) string {
	t.Helper()
	for _, folder := range programFolders {
		if found, _ := filepath.Glob(filepath.Join(folder, name)); len(found) > 0 {
			return slices.Max(found)
		}
	}
	path, err := exec.LookPath(name)
	require.NoError(t, err, "`make test` installs it")
	return path
}

func (s *service) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(findProgram(s.t, program), args...) //nolint:noctx // a test's context ends before its cleanups, which need the server
	command.Dir, command.Env, command.Stdout, command.Stderr = s.dir, []string{"LC_ALL=C"}, s.log, s.log
	command.SysProcAttr = &syscall.SysProcAttr{Credential: s.account}
	quitWithParent(command.SysProcAttr)
	return command
}

func (s *service) run(program string, args ...string) {
	s.t.Helper()
	require.NoError(s.t, s.command(program, args...).Run(), program)
}

func (s *service) serve(program string, args ...string) {
	s.t.Helper()
	command, done := s.command(program, args...), make(chan struct{})
	require.NoError(s.t, command.Start())
	s.process, s.done = command.Process, done
	go func() {
		_ = command.Wait() // it only ever ends by a signal, or by a failure that its output explains
		close(done)
	}()
}

func (s *service) end(signal os.Signal) {
	_ = s.process.Signal(signal) // fails only if it is gone already
	<-s.done
}

func (s *service) exited() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

func (s *service) output() string {
	output, err := os.ReadFile(s.log.Name())
	require.NoError(s.t, err)
	return string(output)
}
