package commands

import (
	"cmp"
	"context"
	"iter"

	"github.com/cenkalti/backoff/v5"

	"daybook/commands/settlement"
	"daybook/domain"
)

// chunk is a run of a file's lines, with the payments and payouts that they name.
type chunk struct {
	lines       []domain.Line
	byOperation map[domain.OperationID]domain.Subject
	byReference map[string]domain.Subject
	// other is a processor, not the file's, that has one of the operations.
	other domain.Processor
}

// chunks yields an error last.
func (l *Ledger) chunks(ctx context.Context, in Import, source iter.Seq2[domain.Line, error], size int) iter.Seq2[chunk, error] {
	return func(yield func(chunk, error) bool) {
		var lines []domain.Line
		for line, err := range source {
			if err != nil {
				yield(chunk{}, err)
				return
			}
			if lines = append(lines, line); len(lines) == size {
				if !yield(l.lookUp(ctx, in, lines)) {
					return
				}
				lines = make([]domain.Line, 0, size)
			}
		}
		yield(l.lookUp(ctx, in, lines))
	}
}

func (l *Ledger) lookUp(ctx context.Context, in Import, lines []domain.Line) (chunk, error) {
	var (
		ids        []domain.OperationID
		references []string
	)
	for _, line := range lines {
		if line.Operation != (domain.OperationID{}) {
			ids = append(ids, line.Operation)
		}
		for _, reference := range []string{line.Reference, line.Parent} {
			if reference != "" {
				references = append(references, reference)
			}
		}
	}
	leads, err := patiently(ctx, func() ([]domain.Lead, error) { return l.config.Register.Leads(ctx, in.Tenant, ids, references) })
	c := chunk{lines: lines, byOperation: map[domain.OperationID]domain.Subject{}, byReference: map[string]domain.Subject{}}
	for _, lead := range leads {
		if lead.Processor != in.Processor {
			c.other = cmp.Or(c.other, lead.Processor)
			continue
		}
		if c.byOperation[lead.Operation] = lead.Subject; lead.Reference != "" {
			c.byReference[lead.Reference] = cmp.Or(c.byReference[lead.Reference], lead.Subject)
		}
	}
	return c, err
}

// patiently asks the read models until they have caught up.
func patiently[T any](ctx context.Context, ask func() (T, error)) (T, error) {
	return backoff.Retry(ctx, ask, backoff.WithMaxElapsedTime(importPatience))
}

// lookalikes finds the earlier lines that the file may have under another ID, or refuses it if they are too many.
func (l *Ledger) lookalikes(ctx context.Context, in Import) (settlement.Lookalikes, error) {
	return in.file.Lookalikes(func(like []domain.Likeness, visit func(domain.Line)) error {
		_, err := patiently(ctx, func() (none struct{}, err error) {
			return none, l.config.Register.Lookalikes(ctx, in.Tenant, in.Processor, like, visit)
		})
		return err
	})
}

// group is the lines of one payment or payout, or those with one ID that are about neither.
type group struct {
	subject domain.Subject
	lines   []*domain.Line
}

type groupKey struct {
	subject domain.Subject
	id      string
}

func (c chunk) keyOf(line domain.Line) groupKey {
	subject := cmp.Or(c.byOperation[line.Operation], c.byReference[line.Reference], c.byReference[line.Parent])
	if !line.Attaches() || subject == (domain.Subject{}) {
		return groupKey{id: line.ID}
	}
	return groupKey{subject: subject}
}

func (c chunk) groups() (groups []group) {
	index := make(map[groupKey]int, len(c.lines))
	for i, line := range c.lines {
		k := c.keyOf(line)
		if _, known := index[k]; !known {
			index[k], groups = len(groups), append(groups, group{subject: k.subject})
		}
		groups[index[k]].lines = append(groups[index[k]].lines, &c.lines[i])
	}
	return groups
}
