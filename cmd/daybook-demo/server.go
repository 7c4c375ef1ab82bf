package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"time"
)

const startTimeout = 2 * time.Minute

// server is one that the demo has started. It is nil if one was running already.
type server struct {
	process *os.Process
	// exited is closed once failure is set.
	exited  chan struct{}
	failure error
}

func (c *cli) findServer(ctx context.Context) (*server, error) {
	switch {
	case c.answers(ctx):
		return nil, nil
	case c.Daybook == "":
		return nil, fmt.Errorf("no server answers at %s; start one with `make run`, or give --daybook", c.url())
	}
	s, err := c.startServer()
	if err != nil {
		return nil, err
	}
	fmt.Println("Starting Daybook…")
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !c.answers(ctx) {
		select {
		case <-s.exited:
			return nil, errors.Join(errors.New("the server did not start"), s.failure)
		case <-ctx.Done():
			s.stop()
			return nil, fmt.Errorf("wait for the server: %w", ctx.Err())
		case <-time.After(100 * time.Millisecond):
		}
	}
	return s, nil
}

func (c *cli) answers(ctx context.Context) bool {
	_, err := exchange(ctx, http.MethodGet, c.url()+"/healthz", nil, nil)
	return err == nil
}

// startServer lets the server call the demo's receiver, and hand an unknown outcome to an operator in seconds, not in an hour.
func (c *cli) startServer() (*server, error) {
	command := exec.Command(c.Daybook, "serve", "--sandbox", "--listen", c.Listen, "--data-dir", c.DataDir, //nolint:noctx // stop ends it
		"--webhook-allow", "127.0.0.1/32", "--recovery-budget", "4", "--log-level", "warn")
	command.Stderr = os.Stderr
	// Ctrl-C must reach only the demo, which has to tidy up before the server stops.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("--daybook: %w", err)
	}
	s := &server{process: command.Process, exited: make(chan struct{})}
	go func() {
		s.failure = command.Wait()
		close(s.exited)
	}()
	return s, nil
}

// await returns when the demo is interrupted or the server ends.
func (s *server) await(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case <-s.exited:
		return s.failure
	}
}

func (s *server) stop() {
	if s != nil {
		_ = s.process.Signal(syscall.SIGTERM) // fails only if it has ended
		<-s.exited
	}
}
