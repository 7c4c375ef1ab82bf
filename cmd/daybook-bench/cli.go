package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// timeCommands times the program's commands, but for those of audit, once each.
func (w *workloads) timeCommands(ctx context.Context) error {
	lines, err := os.Create(filepath.Join(w.dir, "stored.csv"))
	if err != nil {
		return err
	}
	if err := errors.Join(w.writeStoredLines(lines, settledEvery/2), lines.Close()); err != nil {
		return err
	}
	var key strings.Builder
	w.timeCommand(ctx, &key, "keys create", "--tenant", tenantName, "--role", "read", "--name", "reader")
	reconcile := []string{lines.Name(), "--processor", "external", "--url", w.daybook.url(), "--api-key", w.daybook.apiKey}
	for _, c := range []struct {
		name string
		args []string
	}{
		{"tenants create", []string{"other"}},
		{"keys list", []string{"--tenant", tenantName}},
		{"keys revoke", []string{strings.TrimSpace(key.String())}},
		{"processors add", []string{"bank", "--tenant", tenantName, "--kind", "external"}},
		{"processors disable", []string{"bank", "--tenant", tenantName}},
		{"processors update", []string{"bank", "--tenant", tenantName, "--enable"}},
		{"bi create-role", []string{"analyst", "--tenant", tenantName}},
		{"bi drop-role", []string{"analyst"}},
		{"reconcile --dry-run", reconcile},
		{"reconcile", reconcile},
		{"rebuild", nil},
	} {
		w.timeCommand(ctx, io.Discard, c.name, c.args...)
	}
	return w.timeRestart(ctx)
}

// timeCommand leaves a failure in the timings. It reads the memory from /proc, because the peak in a child's rusage includes its parent's.
func (w *workloads) timeCommand(ctx context.Context, output io.Writer, name string, args ...string) {
	var (
		complaints strings.Builder
		held       memory
	)
	command := w.daybook.command(ctx, append(strings.Fields(name), args...)...)
	command.Stdout, command.Stderr = output, &complaints
	started := time.Now()
	err := command.Start()
	if err == nil {
		held, err = watchMemory(command.Process.Pid, command.Wait)
	}
	timed := timing{what: "daybook " + name, times: []time.Duration{time.Since(started)}}
	if err != nil {
		timed.failure = fmt.Errorf("%w: %s", err, &complaints)
	} else if held.peak > 0 {
		timed.note = held.String()
	}
	w.timings.add(timed)
}

func (w *workloads) timeRestart(ctx context.Context) error {
	w.daybook.stop()
	started := time.Now()
	if err := w.daybook.serve(ctx); err != nil {
		return err
	}
	_, err := w.daybook.text(ctx, "/v1/balances?account=main")
	w.timings.add(timing{what: "daybook serve, until its first fresh answer", times: []time.Duration{time.Since(started)}, failure: err})
	return nil
}
