package postgres

import (
	"context"

	"daybook/eventstore"
)

// AppendInOrder is Append for each in turn, in few commits. Calls made side by side could not keep their order.
// It stops at the first commit in which one fails, and others of that commit may be stored.
func (s *Store) AppendInOrder(ctx context.Context, appends []eventstore.Append) error {
	calls := make([]*appendCall, len(appends))
	for i, a := range appends {
		if err := a.Validate(); err != nil {
			return err
		}
		calls[i] = &appendCall{Request: a}
	}
	for len(calls) > 0 {
		run := independentRun(calls)
		if err := s.commit(ctx, run); err != nil {
			return outcomeUnknown(err)
		}
		for _, c := range run {
			if c.Err != nil {
				return c.Err
			}
		}
		calls = calls[len(run):]
	}
	return nil
}

// independentRun returns the calls before the first that must wait for an earlier one.
func independentRun(calls []*appendCall) []*appendCall {
	group, _ := independent(calls)
	for i, c := range group {
		if c != calls[i] {
			return group[:i]
		}
	}
	return group
}
