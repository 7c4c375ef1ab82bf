package webhooks

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"daybook/domain"
	"daybook/eventstore/routine"
)

const (
	maxRound = 1024
	// roundTime is how long a round starts calls, and so how soon a change to the endpoint takes effect.
	roundTime = time.Second
	// laneTime is how long a lane lasts before it makes way for any endpoint that found none free.
	laneTime = 30 * time.Second
	// ailingPause slows a lane down when its endpoint takes nothing, or asks for that.
	ailingPause = time.Second
	// maxOverdue bounds the backlog of an endpoint that takes nothing, and fails too slowly to use up the schedules.
	maxOverdue = 72 * time.Hour
)

// serve is an endpoint's lane. Its rounds grow with the endpoint's pace, so that little is in memory for a slow one.
func (s *Sender) serve(ctx context.Context, id domain.EndpointID) {
	defer s.busy.Delete(id)
	for size, opened := MaxCalls, time.Now(); size > 0 && s.owner() && time.Since(opened) < laneTime; {
		attempts, ailing, err := s.work(ctx, id, size)
		if s.report(ctx, err); ailing || err != nil {
			routine.Rest(ctx, min(ailingPause, s.Schedule[0]))
		}
		if size = 0; attempts > 0 {
			size = min(max(4*attempts, MaxCalls), maxRound)
		}
	}
}

// work does a round of up to size deliveries.
func (s *Sender) work(ctx context.Context, id domain.EndpointID, size int) (attempts int, ailing bool, err error) {
	var r round
	if err := s.query(ctx, func(ctx context.Context) error { return r.load(ctx, s, id, size) }); err != nil || len(r.claims) == 0 {
		return 0, false, err
	}
	results := s.send(ctx, &r)
	ailing = slices.ContainsFunc(results, result.asksForRest) || !slices.ContainsFunc(results, func(r result) bool { return r.Status == Succeeded })
	// What was sent is recorded even during a shutdown, or it would be sent again.
	return len(results), ailing, s.query(context.WithoutCancel(ctx), func(ctx context.Context) error { return s.conclude(ctx, &r, results, ailing) })
}

// send returns the results of as many of the round's deliveries as it had time for.
func (s *Sender) send(ctx context.Context, r *round) (results []result) {
	if r.Endpoint.Status != domain.Enabled {
		return nil
	}
	var (
		calls   sync.WaitGroup
		mu      sync.Mutex
		next    atomic.Int64
		halted  atomic.Bool
		started = time.Now()
	)
	for range min(MaxCalls, len(r.claims)) {
		calls.Go(func() {
			for i := next.Add(1) - 1; int(i) < len(r.claims) && !halted.Load() && time.Since(started) < roundTime && s.owner(); i = next.Add(1) - 1 {
				attempt := s.caller.call(ctx, r.to, r.events[i].Event)
				if attempt.Fault != "" && ctx.Err() != nil {
					return
				}
				outcome := s.Schedule.judge(r.claims[i], attempt)
				s.Attempted(outcome.Status)
				halted.CompareAndSwap(false, outcome.asksForRest())
				mu.Lock()
				results = append(results, outcome)
				mu.Unlock()
			}
		})
	}
	calls.Wait()
	return results
}

func (s *Sender) conclude(ctx context.Context, r *round, results []result, ailing bool) error {
	id := r.Endpoint.ID
	if r.Endpoint.Status == domain.Deleted {
		return s.backlog.abandon(ctx, id, -2*MaxPause, Canceled)
	}
	if slices.ContainsFunc(results, result.gone) {
		s.report(ctx, s.Gone(ctx, r.Tenant, r.Endpoint)) // if that fails, the next 410 tries again
	}
	if err := s.backlog.record(ctx, id, results); err != nil || !ailing {
		return err
	}
	return s.backlog.abandon(ctx, id, maxOverdue, Failed)
}

func (s Schedule) judge(c claim, attempt Attempt) result {
	r := result{claim: c, Attempt: attempt, Status: Failed}
	if attempt.succeeded() {
		r.Status = Succeeded
	} else if pause, again := s.next(c.tries+1, attempt.retryAfter); again && !r.gone() {
		r.Status, r.Pause = Pending, new(pause.Seconds())
	}
	return r
}

func (r result) gone() bool { return r.Attempt.Status == http.StatusGone }

func (r result) asksForRest() bool {
	switch r.Attempt.Status {
	case http.StatusGone, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	default:
		return false
	}
}
