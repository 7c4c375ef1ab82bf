package commands

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"daybook/commands/settlement"
	"daybook/domain"
)

const (
	// chunkLines are looked up together. Each look-up waits for the read models, so an import never leaves them far behind.
	chunkLines = 4000
	// importWorkers is how many lines share a commit at most, and so how long a payment can be made to wait.
	importWorkers = 256
	// importPatience is how long an import gives way to read models that have fallen behind.
	importPatience = 2 * time.Minute
)

// Import says whose settlement file is to be reconciled.
type Import struct {
	Tenant    domain.TenantID
	Actor     domain.Actor
	Processor domain.Processor
	// DryRun stores nothing.
	DryRun bool
	// Progress is told how many lines are done, from the caller's goroutine.
	Progress func(done int)

	format settlement.Format
}

// Reconcile imports every line of a file. Each is a command of its own, so after a failure the same call resumes.
func (l *Ledger) Reconcile(ctx context.Context, in Import, file *settlement.File) (*settlement.Summary, error) {
	if setup, err := l.config.Processors.Setup(ctx, in.Tenant, in.Processor); err != nil {
		return nil, err
	} else if setup.Kind == "" {
		return nil, domain.Invalid("processor", "is not one of this tenant's processors")
	}
	if err := l.checkOrigin(ctx, in, file); err != nil {
		return nil, err
	}
	in.format = file.Format
	summary := &settlement.Summary{Processor: in.Processor, Format: file.Format, DryRun: in.DryRun}
	chunks := l.chunks(ctx, in, file.All(), chunkLines)
	if in.DryRun && file.Lines > chunkLines {
		chunks = l.rehearsals(ctx, in, file)
	}
	for chunk, err := range chunks {
		if err == nil {
			err = l.settleChunk(ctx, in, chunk, summary)
		}
		if err != nil {
			return nil, err
		}
		in.Progress(summary.Lines)
	}
	return summary, nil
}

// checkOrigin refuses a file that names another processor's operations and none of this one's.
func (l *Ledger) checkOrigin(ctx context.Context, in Import, file *settlement.File) error {
	var other domain.Processor
	for chunk, err := range l.chunks(ctx, in, file.All(), chunkLines) {
		if err != nil || len(chunk.byOperation)+len(chunk.byReference) > 0 {
			return err
		}
		other = cmp.Or(other, chunk.other)
	}
	if other != "" {
		return domain.Invalid("processor", "is %s, but the file's lines match the processor %s", in.Processor, other)
	}
	return nil
}

// settleChunk keeps the file's order within each payment, and works on many payments at once.
func (l *Ledger) settleChunk(ctx context.Context, in Import, c chunk, summary *settlement.Summary) error {
	var counting sync.Mutex
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(importWorkers)
	for _, g := range c.groups() {
		workers.Go(func() error {
			s := settler{l, in, map[target]stream{}}
			for _, line := range g.lines {
				if ctx.Err() != nil {
					return unavailable(ctx.Err())
				}
				result, err := s.settle(ctx, g.subject, domain.Settle{Processor: in.Processor, Line: *line})
				if err != nil {
					return err
				}
				counting.Lock()
				summary.Count(*line, result.Line.Result, result.Replayed)
				counting.Unlock()
			}
			return nil
		})
	}
	return workers.Wait()
}
