package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
)

// process is a server that the benchmark has started.
type process struct {
	address string
	command *exec.Cmd
	logEnd  chan struct{}
}

// start returns once the server has logged its address. Its warnings and errors are passed on.
func start(command *exec.Cmd) (*process, error) {
	log, err := command.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	p, listening := &process{command: command, logEnd: make(chan struct{})}, make(chan string, 1)
	go func() { defer close(p.logEnd); watchLog(log, listening) }()
	select {
	case p.address = <-listening:
		return p, nil
	case <-p.logEnd:
		return nil, errors.Join(fmt.Errorf("%s ended before it listened", command.Path), command.Wait())
	}
}

func watchLog(log io.Reader, listening chan<- string) {
	for lines := bufio.NewScanner(log); lines.Scan(); {
		var entry struct {
			Level   string `json:"level"`
			Message string `json:"msg"`
			Address string `json:"address"`
		}
		if json.Unmarshal(lines.Bytes(), &entry) != nil || entry.Level != "INFO" {
			fmt.Fprintln(os.Stderr, lines.Text())
		} else if entry.Message == "listening" {
			listening <- entry.Address
		}
	}
}

func (p *process) pid() int { return p.command.Process.Pid }

func (p *process) stop() {
	_ = p.command.Process.Signal(syscall.SIGTERM) // fails only if it has ended already
	<-p.logEnd
	_ = p.command.Wait()
}

// patience bounds every wait for a server.
const patience = 5 * time.Minute

// until polls a condition.
func until(ctx context.Context, what string, met func() (bool, error)) error {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if ok, err := met(); ok || err != nil {
			return err
		}
	}
	return errors.Join(fmt.Errorf("gave up waiting for %s", what), ctx.Err())
}
