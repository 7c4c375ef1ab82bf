package commands

import (
	"daybook/domain"
)

// target is a stream as one tenant sees it.
type target struct {
	tenant  domain.TenantID
	subject domain.Subject
	// account is set if the subject is one.
	account domain.Account
}

// job is one command on its way through a stream's queue.
type job struct {
	target
	actor domain.Actor
	// The job has a command, or if its subject is an account, an accountRequest.
	command        domain.Command
	accountRequest domain.AccountRequest
	// id is the operation that the command starts, and makes the command happen once.
	// It is zero for one that only reports on another operation, and is safe to repeat by nature.
	id          domain.OperationID
	fingerprint domain.Fingerprint
	// about is the operation that the result shows.
	about domain.OperationID

	// processor and token go with a new payment or payout.
	processor domain.ProcessorSetup
	token     string
	// known is the stream as the job's maker last saw it. If that is out of date, the append says so.
	known stream
	// mayCall lets the decision include an attempt, which this node then makes.
	mayCall bool
	attempt domain.AttemptID
	// flight is the call whose end the result can wait for, if there is one.
	flight *flight
	// opened is set if the job ended the payment's opening operation.
	opened *domain.OperationID

	result Result
	err    error
	// doubtful means that err holds only if the key has not been used on another stream or earlier.
	doubtful  bool
	settled   bool
	abandoned <-chan struct{}
	done      chan struct{}
}

// systemJob is the system's own command about an operation.
func systemJob(on target, about domain.OperationID, command domain.Command) *job {
	return &job{target: on, actor: domain.SystemActor, command: command, about: about}
}

func (j *job) keyed() bool { return j.id != domain.OperationID{} }

func (j *job) unsettled() bool { return !j.settled }

// outcome is a settled job's, unless there was a failure on the way.
func (j *job) outcome(failure error) (Result, error) {
	if failure != nil {
		return Result{}, failure
	}
	return j.result, j.err
}

func (j *job) settle(result Result, err error) { j.result, j.err, j.settled = result, err, true }

func (j *job) doubt(err error) { j.result, j.err, j.doubtful, j.settled = Result{}, err, true, true }

// replay settles a job whose key is in the history, and reports whether it is.
func (j *job) replay(past *domain.History) bool {
	known := past.Operation(j.id)
	switch {
	case known == nil:
		return false
	case known.Fingerprint != j.fingerprint:
		j.settle(Result{}, &KeyReusedError{ID: j.id, First: new(known.Operation)})
	default:
		j.settle(resultOf(past, j.id), nil)
		j.result.Replayed = true
	}
	return true
}

func resultOf(history *domain.History, id domain.OperationID) Result {
	result := Result{Payment: history.Payment, DebitRef: history.Debit.Ref(), Account: history.Account, Line: history.Line(id)}
	if operation := history.Operation(id); operation != nil {
		result.Operation, result.Endpoint = operation.Operation, history.Endpoint(operation.Endpoint)
		if target := history.Operation(operation.Target); target != nil {
			result.Target = new(target.Operation)
		}
	}
	return result
}
