package domain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/domain"
)

var (
	transfer     = domain.Transfer{From: "shop", To: "main", Amount: 1000, Currency: "usd"}
	hold         = domain.Hold{Transfer: transfer}
	payout       = domain.Payout{Account: "shop", Amount: 1000, Currency: "usd", Processor: "external"}
	remotePayout = domain.Payout{Account: "shop", Amount: 1000, Currency: "usd", Processor: bank, Destination: "ba_1"}
)

// wallet is the stream of the account shop.
type wallet struct {
	domain.Standing
	t      *testing.T
	events []domain.Event
}

// funded opens the account, and credits it with dollars from outside its stream.
func funded(t *testing.T, funds domain.Amount) *wallet {
	t.Helper()
	w := &wallet{t: t}
	w.do(domain.OpenAccount{Name: "shop"})
	w.Funds.Add(funds, "USD")
	return w
}

func (w *wallet) try(request domain.AccountRequest) (domain.Event, error) {
	header := domain.Header{
		ID: domain.EventID{0xac, 15: byte(w.Length)}, Tenant: tenant, Subject: request.Source().Subject(tenant),
		Revision: w.Length, Time: noon, Actor: "till", Fingerprint: domain.Fingerprint{0xff},
	}
	at := domain.Occasion{ID: domain.OperationID(header.ID), Now: noon, Policy: policy}
	if payout, ok := request.(domain.Payout); ok {
		at.Processor = setups[payout.Processor]
	}
	fact, err := w.Decide(request, at)
	if err != nil {
		return domain.Event{}, err
	}
	event := domain.Record(header, fact)[0]
	w.Evolve(event.Header, fact)
	w.events = append(w.events, event)
	return event, nil
}

func (w *wallet) do(request domain.AccountRequest) domain.Event {
	w.t.Helper()
	event, err := w.try(request)
	require.NoError(w.t, err)
	return event
}

// afterDebit takes a debit from an account that can bear any, and runs commands in the debit's own stream.
func afterDebit(t *testing.T, debit domain.AccountRequest, history ...any) *story {
	t.Helper()
	first := funded(t, domain.MaxAmount).do(debit)
	s := &story{t: t, now: noon, events: []domain.Event{first}, started: []domain.OperationID{domain.OperationID(first.ID)}}
	s.Evolve(first.Header, first.Fact.(domain.MoneyFact))
	return s.audited().then(history...)
}
