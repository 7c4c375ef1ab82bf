package commands

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"daybook/commands/processor"
	"daybook/domain"
)

// offerAttempt returns an attempt's ID if this node has room to make the call. The room is
// taken before the decision, so that no attempt is stored whose call would then have to queue.
func (l *Ledger) offerAttempt(history *domain.History, j *job) domain.AttemptID {
	route := history.Route()
	on, remote := lane{j.tenant, route.Processor}, route.Remote
	if !history.Exists() {
		on.processor, remote = j.processor.Name, j.processor.Remote()
	}
	if j.mayCall && remote && !l.config.NoDispatch && j.flight == nil {
		if j.flight = l.flights.start(on, j.about); j.flight != nil {
			j.attempt = newAttemptID()
		}
	}
	return j.attempt
}

func newAttemptID() domain.AttemptID { return domain.AttemptID(uuid.New()) }

// dispatch makes the call of a settled job, but only if the stored attempt is the job's own.
// It does not depend on the job's caller, who may have gone.
func (l *Ledger) dispatch(past *domain.History, j *job) {
	if j.attempt != (domain.AttemptID{}) {
		if operation := past.Operation(j.about); operation != nil && operation.Attempt.ID == j.attempt {
			go l.fly(j.flight, j.target, &historyStream{past.Clone()}, newCall(past, operation), j.token)
			return
		}
		l.flights.land(j.flight)
	}
	if j.flight = nil; j.mayCall && j.result.Operation.Status.Open() {
		j.flight = l.flights.find(j.about)
	}
}

// call is an operation as it stood when its processor was to be asked.
type call struct {
	operation domain.Tracked
	request   processor.Request
}

func newCall(history *domain.History, operation *domain.Tracked) call {
	payment := history.Payment
	request := processor.Request{
		Operation: operation.ID, Type: operation.Type, Amount: operation.Amount, Currency: operation.Currency,
		AcceptedAt: operation.CreatedAt, Reference: operation.ProcessorReference, Origin: operation.Origin,
		Payment: payment.ID, PaymentReference: history.Opening().ProcessorReference,
		Final: operation.Final, Captured: operation.CapturedBefore,
	}
	if operation.Type == domain.OperationExpire {
		request.Type = domain.OperationVoid
	}
	if payout := history.Debit; payout.Exists() {
		request.Payout, request.Destination, request.PaymentReference = payout.ID.Stream, payout.Destination, ""
	}
	if operation.Type.Opens() {
		request.Customer, request.ReturnURL = payment.Customer, payment.ReturnURL
	}
	return call{*operation, request}
}

// fly makes a stored attempt's call and records its outcome. If that fails, recovery finds out.
func (l *Ledger) fly(f *flight, on target, known stream, c call, token string) {
	defer l.flights.land(f)
	ctx, cancel := context.WithTimeout(context.Background(), c.operation.Attempt.SendBy.Sub(l.config.Now()))
	outcome := l.send(ctx, f.lane, c, token)
	cancel()

	evidence := domain.Evidence{Source: domain.FromAttempt, Outcome: outcome, Attempt: c.operation.Attempt.ID}
	ctx, cancel = context.WithTimeout(context.Background(), roundTimeout)
	defer cancel()
	j := systemJob(on, c.operation.ID, domain.Report{Operation: c.operation.ID, Evidence: evidence})
	j.known = known // an answer to an open operation always yields a fact, so the append does check it
	result, err := l.report(ctx, j, outcome)
	if err != nil {
		l.config.Log.Error("a processor's answer was not recorded; recovery will ask again", "operation", c.operation.ID, "error", err)
		return
	}
	f.result = &result
}

func (l *Ledger) send(ctx context.Context, to lane, c call, token string) domain.Outcome {
	adapter, err := l.config.Processors.adapter(ctx, to)
	if err == nil && token == "" && c.operation.Type.Opens() {
		token, err = l.token(ctx, c.operation)
	}
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		l.config.Log.Error("an attempt was not sent", "operation", c.operation.ID, "error", err)
		return domain.Outcome{Verdict: domain.NotExecuted, Reason: "Daybook could not prepare the call"}
	}
	c.request.PaymentMethod = token
	return adapter.Send(ctx, c.request)
}

// observe asks a processor about an operation. It fails only if the processor cannot be asked at all.
func (l *Ledger) observe(ctx context.Context, to lane, c call) (domain.Outcome, processor.Traits, error) {
	if l.config.NoDispatch {
		return domain.Outcome{}, processor.Traits{}, ErrNoDispatch
	}
	ctx, cancel := context.WithTimeout(ctx, l.config.Policy.CallTimeout)
	defer cancel()
	adapter, err := l.config.Processors.adapter(ctx, to)
	if err != nil {
		return domain.Outcome{}, processor.Traits{}, err
	}
	return adapter.Observe(ctx, c.request), adapter.Traits(), nil
}

// ErrNoDispatch means that a request needs a processor's answer, and this node calls none.
var ErrNoDispatch = fmt.Errorf("%w: this node runs with --no-dispatch", ErrUnavailable)

// report runs a job that brings an outcome, having put what the customer must do where answers will look for it.
func (l *Ledger) report(ctx context.Context, j *job, outcome domain.Outcome) (Result, error) {
	if err := l.keepNextAction(ctx, j.about, outcome); err != nil {
		return Result{}, err
	}
	return l.run(ctx, j)
}
