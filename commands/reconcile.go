package commands

import (
	"cmp"
	"context"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"daybook/commands/settlement"
	"daybook/domain"
)

const (
	// chunkLines are looked up together. Each look-up waits for the read models, so an import never leaves them far behind.
	chunkLines = 4000
	// importWorkers is how many lines share a commit at most, and so how long a payment can be made to wait.
	importWorkers = 512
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

	file    *settlement.File
	earlier settlement.Lookalikes
}

// Reconcile imports every line of a file. Each is a command of its own, so after a failure the same call resumes.
// A processor's files take turns, because two downloads of one period would each miss the other's lines.
func (l *Ledger) Reconcile(ctx context.Context, in Import, file *settlement.File) (summary *settlement.Summary, err error) {
	if setup, err := l.config.Processors.Setup(ctx, in.Tenant, in.Processor); err != nil {
		return nil, err
	} else if setup.Kind == "" {
		return nil, domain.Invalid("processor", "is not one of this tenant's processors")
	}
	if err := l.checkOrigin(ctx, in, file); err != nil {
		return nil, err
	}
	if in.DryRun {
		return l.settleFile(ctx, in, file)
	}
	err = l.config.Register.InTurn(ctx, in.Tenant, in.Processor, roundTimeout, func(ctx context.Context) error {
		summary, err = l.settleFile(ctx, in, file)
		return err
	})
	return summary, err
}

func (l *Ledger) settleFile(ctx context.Context, in Import, file *settlement.File) (_ *settlement.Summary, err error) {
	in.file = file
	if in.earlier, err = l.lookalikes(ctx, in); err != nil {
		return nil, err
	}
	count := &counter{Summary: settlement.Summary{Processor: in.Processor, Format: file.Format, Completeness: file.Completeness, DryRun: in.DryRun}}
	chunks := l.chunks(ctx, in, file.All(), chunkLines)
	if in.DryRun && file.Lines > chunkLines {
		chunks = l.rehearsals(ctx, in, file)
	}
	err = l.settleChunks(ctx, in, chunks, count)
	if err == nil && count.hasFees && !in.DryRun {
		count.DoubledFees, err = l.raiseDoubledFees(ctx, domain.Watch{Tenant: in.Tenant, Processor: in.Processor})
	}
	if err != nil {
		return nil, err
	}
	return &count.Summary, nil
}

// settleChunks reads and looks up each chunk while the one before it is being settled.
func (l *Ledger) settleChunks(ctx context.Context, in Import, chunks iter.Seq2[chunk, error], count *counter) error {
	await := func() error { return nil }
	for chunk, err := range chunks {
		if err = cmp.Or(await(), err); err != nil {
			return err
		}
		workers := l.settleChunk(ctx, in, chunk, count)
		await = func() error {
			err := workers.Wait()
			in.Progress(count.Lines)
			return err
		}
	}
	return await()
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

// settleChunk starts workers that keep the file's order within each payment, and work on many payments at once.
// Each takes one group after another, since growing a new goroutine's stack costs as much as deciding a line.
func (l *Ledger) settleChunk(ctx context.Context, in Import, c chunk, count *counter) *errgroup.Group {
	groups, taken := c.groups(), new(atomic.Int64)
	workers, ctx := errgroup.WithContext(ctx)
	for range min(importWorkers, len(groups)) {
		workers.Go(func() (err error) {
			s := settler{l, in, map[target]stream{}}
			for i := taken.Add(1) - 1; i < int64(len(groups)) && err == nil; i = taken.Add(1) - 1 {
				err = s.settleGroup(ctx, groups[i], count)
			}
			return err
		})
	}
	return workers
}

func (s *settler) settleGroup(ctx context.Context, g group, count *counter) error {
	clear(s.rehearsed)
	for _, line := range g.lines {
		if ctx.Err() != nil {
			return unavailable(ctx.Err())
		}
		subject, request := g.subject, domain.Settle{Processor: s.Processor, Line: *line, Like: s.earlier.Of(*line)}
		if request.Like != nil {
			subject = domain.Subject{}
		}
		result, err := s.settle(ctx, subject, request)
		var explained bool
		if err == nil && result.Replayed && result.Line.Result == domain.LineDiscrepant && !s.DryRun {
			explained, err = s.rematch(ctx, target{tenant: s.Tenant, subject: g.subject}, result.Operation.ID)
		}
		if err != nil {
			return err
		}
		count.add(line, &result, explained)
	}
	return nil
}

// counter is a summary that workers share.
type counter struct {
	mu sync.Mutex
	settlement.Summary
	hasFees bool
}

func (c *counter) add(line *domain.Line, result *Result, explained bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Count(*line, result.Line.Result, result.Replayed)
	c.hasFees = c.hasFees || line.Kind == domain.LineFee
	if explained {
		c.Explained++
	}
}
