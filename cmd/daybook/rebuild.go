package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"golang.org/x/time/rate"

	"daybook/eventstore"
	"daybook/projections"
)

type rebuildCommand struct {
	Projections []projections.Name `arg:"" optional:"" name:"projection" help:"Any of ${projections}. The default is all."`
}

func (c *rebuildCommand) Run(ctx context.Context, flags storageFlags, log *slog.Logger) error {
	s, err := flags.openExisting(ctx, log)
	if err != nil {
		return err
	}
	defer s.close()
	names := c.Projections
	if len(names) == 0 {
		names = projections.Names()
	}

	started, progress := time.Now(), rate.Sometimes{Interval: 2 * time.Second}
	err = projections.Rebuild(ctx, s.pool, s.store, names, func(done, head eventstore.Position) {
		progress.Do(func() { fmt.Fprintf(os.Stderr, "rebuilding: %d%%\n", 100*done/head) })
	})
	if err == nil {
		fmt.Printf("rebuilt %v in %s\n", names, time.Since(started).Round(time.Millisecond))
	}
	return err
}
