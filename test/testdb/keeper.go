package testdb

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"

	"daybook/cmd/daybook/localpg"
)

const keeperEnv = "DAYBOOK_TESTDB_KEEPER"

// keeper is a second run of the test binary, which holds the cluster until its
// standard input ends. That happens even if the tests panic, time out or are
// killed, none of which lets them clean up after themselves.
type keeper struct {
	url   func() (string, error) // starts the keeper on its first call
	cmd   *exec.Cmd
	leash io.Closer
}

// The keeper branches off here so that it runs nothing of the caller's TestMain.
func init() {
	if os.Getenv(keeperEnv) == "" {
		return
	}
	signal.Ignore(syscall.SIGPIPE) // the tests may die before they read the URL
	if err := keep(); err != nil {
		fmt.Fprintln(os.Stderr, "testdb:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func keep() (err error) {
	dir, err := os.MkdirTemp("", "daybook-testdb-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	pg, err := localpg.Open(context.Background(), dir)
	if err != nil {
		return err
	}
	fmt.Println(pg.URL())
	_, err = io.Copy(io.Discard, os.Stdin)
	return errors.Join(err, pg.Close())
}

func newKeeper() *keeper {
	k := new(keeper)
	k.url = sync.OnceValues(k.start)
	return k
}

func (k *keeper) start() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(context.Background(), self)
	cmd.Env = append(os.Environ(), keeperEnv+"=1", "GORACE=atexit_sleep_ms=0")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // to outlive Ctrl-C
	cmd.Stderr = os.Stderr
	stdin, stdinErr := cmd.StdinPipe()
	stdout, stdoutErr := cmd.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr); err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	k.cmd, k.leash = cmd, stdin
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		return "", fmt.Errorf("PostgreSQL did not start, for the reason printed above: %w", err)
	}
	return strings.TrimSpace(line), nil
}

// dismiss returns once the cluster is gone.
func (k *keeper) dismiss() error {
	if k.cmd == nil {
		return nil
	}
	return errors.Join(k.leash.Close(), k.cmd.Wait())
}
