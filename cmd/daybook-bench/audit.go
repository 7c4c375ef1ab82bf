package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const auditLoad = "audit"

// audit exports, verifies and replays all that the run has stored, if that was asked for by name.
func (w *workloads) audit(ctx context.Context) error {
	if !slices.Contains(w.Only, auditLoad) {
		return nil
	}
	if err := w.daybook.settle(ctx); err != nil {
		return err
	}
	key, checkpoint, err := w.auditTexts(ctx)
	if err != nil {
		return err
	}
	events, err := strconv.ParseInt(strings.Split(checkpoint, "\n")[1], 10, 64)
	if err != nil {
		return err
	}
	export, err := os.Create(filepath.Join(w.dir, "export.jsonl"))
	if err != nil {
		return err
	}
	defer export.Close()
	server := "http://" + w.daybook.address
	if err := w.timeAudit(ctx, events, export, "export", "--url", server, "--api-key", w.daybook.apiKey); err != nil {
		return err
	}
	if err := w.timeAudit(ctx, events, io.Discard, "verify", export.Name(), "--verifier-key", key); err != nil {
		return err
	}
	return w.timeAudit(ctx, events, io.Discard, "replay", export.Name(), "--compare", server, "--api-key", w.daybook.apiKey)
}

func (w *workloads) auditTexts(ctx context.Context) (key, checkpoint string, err error) {
	c, err := dial(ctx, w.daybook.address, w.daybook.apiKey)
	if err != nil {
		return "", "", err
	}
	defer c.Close()
	body, err := c.send(request{path: "/v1/audit/key"})
	if key = string(body); err == nil {
		body, err = c.send(request{path: "/v1/audit/checkpoint"})
	}
	return key, string(body), err
}

func (w *workloads) timeAudit(ctx context.Context, events int64, output io.Writer, args ...string) error {
	command := w.daybook.command(ctx, append([]string{"audit"}, args...)...)
	command.Stdout, command.Stderr = output, os.Stderr
	started := time.Now()
	if err := command.Run(); err != nil {
		return fmt.Errorf("daybook audit %s: %w", args[0], err)
	}
	state := command.ProcessState
	fmt.Printf("audit %s of %d events: %.0f a second, %s of CPU for each, peak memory %d MiB\n", args[0], events,
		float64(events)/time.Since(started).Seconds(), (state.UserTime()+state.SystemTime())/time.Duration(events), peakBytes(state)>>20)
	return nil
}

func peakBytes(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
