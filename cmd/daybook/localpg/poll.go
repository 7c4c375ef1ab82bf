package localpg

import (
	"context"
	"errors"
	"fmt"
	"time"

	"daybook/eventstore/routine"
)

const pollInterval = 10 * time.Millisecond

// notYet is the answer of a step that wants to be tried again, with its reason.
type notYet struct{ error }

// poll repeats step while it answers notYet, for no longer than patience.
func poll(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := ctx.Err(); err != nil {
		return err
	}
	// The pause grows so that a long recovery is not pestered with connections.
	for pause := pollInterval; ; pause = min(pause+pause/8, time.Second) {
		reason := step(ctx)
		if !errors.As(reason, new(notYet)) {
			return reason
		}
		if !routine.Rest(ctx, pause) {
			return fmt.Errorf("%w: %w", ctx.Err(), reason)
		}
	}
}
