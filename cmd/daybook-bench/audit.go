package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// audit exports, verifies, replays and imports all that the run has stored.
func (w *workloads) audit(ctx context.Context) error {
	d := w.daybook
	if err := d.settle(ctx); err != nil {
		return err
	}
	key, keyErr := d.text(ctx, "/v1/audit/key")
	checkpoint, err := d.text(ctx, "/v1/audit/checkpoint")
	if err := errors.Join(keyErr, err); err != nil {
		return err
	}
	w.report.note("The audit commands each had %s events.", strings.Split(checkpoint, "\n")[1])
	export, err := os.Create(filepath.Join(w.dir, "export.jsonl"))
	if err != nil {
		return err
	}
	defer export.Close()
	w.timeCommand(ctx, export, "audit export", "--url", d.url(), "--api-key", d.apiKey)
	w.timeCommand(ctx, io.Discard, "audit verify", export.Name(), "--verifier-key", key)
	w.timeCommand(ctx, io.Discard, "audit replay", export.Name(), "--compare", d.url(), "--api-key", d.apiKey)
	return w.withBench(ctx, func(empty *bench) error {
		w.timeCommand(ctx, io.Discard, "audit import", export.Name(), "--verifier-key", key, "--database-url", empty.databaseURL)
		return nil
	})
}
