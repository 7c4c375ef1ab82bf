package domain_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daybook/domain"
)

// commands holds domain.Commands, and moves that depend on the story so far.
type commands = []any

// move returns a command about the story's latest operation. It may move the clock.
type move func(*story) domain.Command

const bank domain.Processor = "bank"

var (
	noon     = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	deadline = noon.Add(domain.AuthorizationLife)
	policy   = domain.RecoveryPolicy{CallTimeout: 30 * time.Second, FirstDelay: time.Second, Budget: 3}
	setups   = map[domain.Processor]domain.ProcessorSetup{"external": {Kind: domain.KindExternal}, bank: {Kind: domain.KindHTTP}}

	sale            = domain.CreatePayment{Amount: 1000, Currency: "usd", Processor: "external"}
	authorize       = domain.CreatePayment{Amount: 1000, Currency: "usd", Processor: "external", Capture: domain.CaptureManual}
	remoteSale      = domain.CreatePayment{Amount: 1000, Currency: "usd", Processor: bank}
	remoteAuthorize = domain.CreatePayment{Amount: 1000, Currency: "usd", Processor: bank, Capture: domain.CaptureManual}
	chargeback      = domain.Movement{ID: "out", Amount: -700, Fee: 15}
)

// story is one payment's or one debit's stream, on a node that can always call the processor.
type story struct {
	domain.History
	t      *testing.T
	now    time.Time
	events []domain.Event
	// started has the operations that could move money, in order.
	started []domain.OperationID
}

// after runs commands from noon on. An expiry comes when it is due.
func after(t *testing.T, history ...any) *story {
	t.Helper()
	return (&story{t: t, now: noon}).audited().then(history...)
}

func (s *story) then(history ...any) *story {
	s.t.Helper()
	for _, command := range history {
		if _, expires := command.(domain.Expire); expires {
			s.now = deadline
		}
		s.do(command)
	}
	return s
}

// try decides on a command, and evolves the history by its events.
func (s *story) try(command any) ([]domain.Event, error) {
	if next, ok := command.(move); ok {
		command = next(s)
	}
	header := domain.Header{ID: domain.EventID(payment), Tenant: tenant, Subject: payment.Subject(), Revision: s.Length, Time: s.now, Actor: "till"}
	if s.Exists() {
		header.ID, header.Subject = domain.EventID{15: byte(s.Length)}, s.Subject
	} else if _, hooks := command.(domain.EndpointCommand); hooks {
		header.Subject = domain.EndpointsOf(tenant)
	} else if _, pays := command.(domain.CreatePayment); !pays && domain.Starts(command.(domain.Command)) {
		header.Subject = opening.Subject()
	}
	if _, keyed := command.(domain.Request); keyed {
		header.Fingerprint = domain.Fingerprint{0xff}
	}
	at := domain.Occasion{ID: domain.OperationID(header.ID), Now: s.now, Attempt: domain.AttemptID{0xaa, 15: byte(s.Length)}, Policy: policy}
	if create, ok := command.(domain.CreatePayment); ok {
		at.Processor = setups[create.Processor]
	}
	facts, err := s.Decide(command.(domain.Command), at)
	events := domain.Record(header, facts...)
	for i, event := range events {
		s.Evolve(event.Header, facts[i])
	}
	if started := s.Operation(at.ID); started != nil && started.Target == (domain.OperationID{}) {
		s.started = append(s.started, at.ID)
	}
	s.events = append(s.events, events...)
	return events, err
}

func (s *story) do(command any) []domain.Event {
	s.t.Helper()
	events, err := s.try(command)
	require.NoError(s.t, err)
	return events
}

func (s *story) latest() *domain.Tracked { return s.Operation(s.started[len(s.started)-1]) }

// balances are credits less debits. Those at zero are left out.
type balances = map[domain.Account]domain.Amount

func (s *story) balances() balances {
	net := balances{}
	for _, event := range s.events {
		for _, p := range event.Fact.(domain.MoneyFact).Common().Postings {
			for account, change := range (balances{p.Debit: -p.Amount, p.Credit: p.Amount}) {
				if net[account] += change; net[account] == 0 {
					delete(net, account)
				}
			}
		}
	}
	return net
}

func lastStep(events []domain.Event) *domain.Step {
	return events[len(events)-1].Fact.(domain.MoneyFact).Common()
}

// says is a processor's word on an operation, with the amount that was asked for.
func says(verdict domain.Verdict, about *domain.Tracked) domain.Outcome {
	if verdict == domain.Done {
		return domain.Outcome{Verdict: verdict, Amount: about.Amount, Currency: about.Currency, Reference: "ref_1"}
	}
	return domain.Outcome{Verdict: verdict}
}

func (s *story) report(source domain.Source, verdict domain.Verdict) domain.Report {
	return domain.Report{Operation: s.latest().ID, Evidence: domain.Evidence{Source: source, Outcome: says(verdict, s.latest())}}
}

// answer ends the latest attempt's call.
func answer(verdict domain.Verdict) move {
	return func(s *story) domain.Command {
		report := s.report(domain.FromAttempt, verdict)
		report.Evidence.Attempt = s.latest().Attempt.ID
		return report
	}
}

// look waits for recovery's next question, and answers it.
func look(verdict domain.Verdict) move {
	return func(s *story) domain.Command {
		if next := s.latest().NextAttemptAt; next.After(s.now) {
			s.now = next
		}
		return s.report(domain.FromRecovery, verdict)
	}
}

// hear answers a question that a webhook prompted.
func hear(verdict domain.Verdict) move {
	return func(s *story) domain.Command { return s.report(domain.FromWebhook, verdict) }
}

// resolve is an operator's word, given when the processor says what is seen.
func resolve(outcome domain.OperationStatus, seen domain.Verdict) move {
	return func(s *story) domain.Command {
		target := s.latest()
		sighting := domain.Sighting{Outcome: says(seen, target), Attempts: target.Attempts}
		return domain.Resolve{Target: target.ID, Outcome: outcome, Reason: "by telephone", Sighting: sighting}
	}
}

func outsideRefund(amount domain.Amount, verdict domain.Verdict) domain.AdoptRefund {
	outcome := domain.Outcome{Verdict: verdict, Amount: amount, Currency: "USD"}
	return domain.AdoptRefund{Origin: "re_9", Evidence: domain.Evidence{Source: domain.FromWebhook, WebhookID: "evt_1", Outcome: outcome}}
}

func dispute(status domain.DisputeStatus, movements ...domain.Movement) domain.DisputeReport {
	return domain.DisputeReport{Reference: "dp_1", Status: status, Movements: movements}
}

var sendBack = move(func(s *story) domain.Command { return domain.Reverse{Target: s.latest().ID} })
