package gateway

import (
	"fmt"

	"daybook/domain"
)

var verdicts = map[Status]domain.Verdict{
	Succeeded:      domain.Done,
	Declined:       domain.Declined,
	Pending:        domain.InProgress,
	RequiresAction: domain.AwaitsCustomer,
	Reversed:       domain.Undone,
}

var (
	errNoStatus = fmt.Errorf("%w: it has no known status", errUnreadable)
	errNoMoney  = fmt.Errorf("%w: it lacks a valid amount or currency", errUnreadable)
)

func unsure(err error) domain.Outcome {
	return domain.Outcome{Verdict: domain.Unsure, Reason: err.Error()}
}

// outcome is what the body of a 200 shows about an operation of the given type.
func (a Answer) outcome(asked Type) domain.Outcome {
	if err := a.check(asked); err != nil {
		return domain.Outcome{Verdict: domain.Unsure, Reference: a.Reference, Reason: err.Error()}.Storable()
	}
	outcome := domain.Outcome{Verdict: verdicts[a.Status], Reference: a.Reference, Reason: a.Reason}
	if a.statesMoney() {
		outcome.Amount, outcome.Currency = a.Amount, a.Currency
	}
	if a.Status == RequiresAction && isWebURL(a.ActionURL) {
		outcome.NextAction.URL = a.ActionURL
	}
	if asked == Authorize {
		outcome.ExpiresAt = a.ExpiresAt.UTC()
		outcome.CapturesOnce = a.Multicapture != nil && !*a.Multicapture
	}
	return outcome.Storable()
}

func (a Answer) check(asked Type) error {
	switch {
	case verdicts[a.Status] == "":
		return errNoStatus
	case a.Status == Succeeded && asked != Void && !a.statesMoney():
		return errNoMoney
	}
	return nil
}

func (a Answer) statesMoney() bool {
	return a.Amount >= 1 && a.Amount <= domain.MaxAmount && isCurrency(a.Currency)
}
