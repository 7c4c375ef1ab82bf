package commands

import (
	"context"
	"errors"
	"fmt"

	"daybook/domain"
)

// stream is what a round decides on: a folded history, or an account's standing.
type stream interface {
	// load brings the state up to date. A first try that needs none may skip it.
	load(ctx context.Context, l *Ledger, on target) error
	// fork returns a copy that can evolve without changing this one.
	fork() stream
	length() domain.Revision
	// replay settles a job whose key the state knows, and reports whether it does.
	replay(j *job) bool
	decide(l *Ledger, j *job, at domain.Occasion) ([]domain.MoneyFact, error)
	// evolve applies the events of one job, and returns its result.
	evolve(j *job, events []domain.Event) Result
	// finish starts whatever follows from a settled job.
	finish(l *Ledger, j *job)
}

func newStream(on target) stream {
	if on.subject.IsAccount() {
		return new(accountStream)
	}
	return new(historyStream)
}

// historyStream is a payment's, or what follows a debit.
type historyStream struct{ domain.History }

func (s *historyStream) load(ctx context.Context, l *Ledger, on target) error {
	return l.journal.catchUp(ctx, on, &s.History)
}

func (s *historyStream) fork() stream            { return &historyStream{s.Clone()} }
func (s *historyStream) length() domain.Revision { return s.Length }
func (s *historyStream) replay(j *job) bool      { return j.replay(&s.History) }

func (s *historyStream) decide(l *Ledger, j *job, at domain.Occasion) ([]domain.MoneyFact, error) {
	at.Attempt = l.offerAttempt(&s.History, j)
	return s.Decide(j.command, at)
}

func (s *historyStream) evolve(j *job, events []domain.Event) Result {
	for _, event := range events {
		s.Evolve(event.Header, event.Fact.(domain.MoneyFact))
	}
	return resultOf(&s.History, j.about)
}

func (s *historyStream) finish(l *Ledger, j *job) { l.dispatch(&s.History, j) }

// Standings is the read model that knows accounts' funds.
type Standings interface {
	// Standing reflects every command acknowledged before the call. The caller may change it.
	Standing(ctx context.Context, tenant domain.TenantID, account domain.Account) (domain.Standing, error)
}

var errNoStanding = unavailable(errors.New("the account's standing cannot be read"))

// accountStream is never folded, since it has no bound. The append at its revision proves that no other
// guarded debit came between, and the store finds the repeats that its standing cannot know.
type accountStream struct{ domain.Standing }

func (s *accountStream) load(ctx context.Context, l *Ledger, on target) (err error) {
	if s.Standing, err = l.config.Standings.Standing(ctx, on.tenant, on.account); err != nil {
		return fmt.Errorf("%w: %w", errNoStanding, err)
	}
	return nil
}

func (s *accountStream) fork() stream            { return &accountStream{s.Clone()} }
func (s *accountStream) length() domain.Revision { return s.Length }
func (*accountStream) replay(*job) bool          { return false }

// finish lets a repeat be answered from the log while the read models cannot give a standing.
func (*accountStream) finish(_ *Ledger, j *job) {
	j.doubtful = j.doubtful || errors.Is(j.err, errNoStanding)
}

func (s *accountStream) decide(_ *Ledger, j *job, at domain.Occasion) ([]domain.MoneyFact, error) {
	fact, err := s.Decide(j.accountRequest, at)
	return []domain.MoneyFact{fact}, err
}

func (s *accountStream) evolve(j *job, events []domain.Event) Result {
	s.Evolve(events[0].Header, events[0].Fact.(domain.MoneyFact))
	return new(historyStream).evolve(j, events)
}
