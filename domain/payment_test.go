package domain_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
)

type commands = []domain.Command

var (
	noon      = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	deadline  = noon.Add(domain.AuthorizationLife)
	sale      = domain.CreatePayment{Amount: 1000, Currency: "usd", Processor: "external"}
	authorize = domain.CreatePayment{Amount: 1000, Currency: "usd", Processor: "external", Capture: domain.CaptureManual}
)

// apply decides on a command and evolves the payment by its events.
func apply(p domain.Payment, command domain.Command, now time.Time) (domain.Payment, []domain.Event, error) {
	header := domain.Header{
		ID: domain.EventID(payment), Tenant: tenant, Subject: payment.Subject(), Time: now, Actor: "till", Fingerprint: domain.Fingerprint{0xff},
	}
	if p.Exists() {
		header.Revision = p.Revision + 1
		header.ID = domain.EventID{15: byte(header.Revision)}
	}
	facts, err := p.Decide(command, domain.OperationID(header.ID), now)
	events := domain.Record(header, facts...)
	for i, event := range events {
		p = p.Evolve(event.Header, facts[i])
	}
	return p, events, err
}

// after runs commands at noon, except for an expiry, which comes when it is due.
func after(t *testing.T, history ...domain.Command) (p domain.Payment) {
	t.Helper()
	for _, command := range history {
		now := noon
		if _, expires := command.(domain.Expire); expires {
			now = deadline
		}
		var err error
		p, _, err = apply(p, command, now)
		require.NoError(t, err)
	}
	return p
}

func lastStep(events []domain.Event) *domain.Step {
	return events[len(events)-1].Fact.(domain.MoneyFact).Common()
}

func TestAcceptedCommands(t *testing.T) {
	t.Parallel()
	type amounts struct{ captured, capturable, refunded, refundable domain.Amount }
	in := func(amount domain.Amount) []domain.Posting {
		return []domain.Posting{{Debit: "processor:external", Credit: "main", Amount: amount, Currency: "USD"}}
	}
	out := func(amount domain.Amount) []domain.Posting {
		return []domain.Posting{{Debit: "main", Credit: "processor:external", Amount: amount, Currency: "USD"}}
	}
	part := domain.Capture{Amount: 400}
	for name, tc := range map[string]struct {
		given    commands
		when     domain.Command
		status   domain.PaymentStatus
		amounts  amounts
		postings []domain.Posting
	}{
		"sale":              {nil, sale, "captured", amounts{1000, 0, 0, 1000}, in(1000)},
		"authorization":     {nil, authorize, "authorized", amounts{0, 1000, 0, 0}, nil},
		"partial capture":   {commands{authorize}, part, "partially_captured", amounts{400, 600, 0, 400}, in(400)},
		"capture the rest":  {commands{authorize, part}, domain.Capture{Amount: 600}, "captured", amounts{1000, 0, 0, 1000}, in(600)},
		"final capture":     {commands{authorize}, domain.Capture{Amount: 400, Final: true}, "captured", amounts{400, 0, 0, 400}, in(400)},
		"void":              {commands{authorize}, domain.Void{}, "voided", amounts{}, nil},
		"void the rest":     {commands{authorize, part}, domain.Void{}, "captured", amounts{400, 0, 0, 400}, nil},
		"partial refund":    {commands{sale}, domain.Refund{Amount: 300}, "partially_refunded", amounts{1000, 0, 300, 700}, out(300)},
		"refund the rest":   {commands{sale, domain.Refund{Amount: 300}}, domain.Refund{Amount: 700}, "refunded", amounts{1000, 0, 1000, 0}, out(700)},
		"refund while open": {commands{authorize, part}, domain.Refund{Amount: 400}, "partially_refunded", amounts{400, 600, 400, 0}, out(400)},
	} {
		p, events, err := apply(after(t, tc.given...), tc.when, noon)
		require.NoError(t, err, name)
		assert.Equal(t, tc.status, p.Status, name)
		left := amounts{p.Captured, p.Capturable, p.Refunded, p.Refundable}
		assert.Equal(t, tc.amounts, left, name)
		assert.Equal(t, tc.postings, lastStep(events).Postings, name)
		assert.Equal(t, tc.status, lastStep(events).PaymentStatus, name)
		assert.Equal(t, len(tc.given)+1, p.Operations, name)
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	t.Parallel()
	part := domain.Capture{Amount: 400}
	for name, tc := range map[string]struct {
		given commands
		when  domain.Command
		code  domain.RefusalCode
	}{
		"capture one over":      {commands{authorize, part}, domain.Capture{Amount: 601}, domain.CaptureExceedsAuthorized},
		"capture after final":   {commands{authorize, domain.Capture{Amount: 1, Final: true}}, part, domain.InvalidState},
		"capture after expiry":  {commands{authorize, domain.Expire{}}, part, domain.AuthorizationExpired},
		"refund one over":       {commands{sale, domain.Refund{Amount: 600}}, domain.Refund{Amount: 401}, domain.RefundExceedsCaptured},
		"refund the uncaptured": {commands{authorize, part}, domain.Refund{Amount: 401}, domain.RefundExceedsCaptured},
		"void twice":            {commands{authorize, domain.Void{}}, domain.Void{}, domain.AlreadyVoided},
	} {
		want := after(t, tc.given...)
		p, events, err := apply(want, tc.when, noon)
		require.NoError(t, err, name)
		assert.Equal(t, tc.code, lastStep(events).Operation.Refusal.Code, name)
		assert.Empty(t, lastStep(events).Postings, name)
		want.Revision, want.Refusals = want.Revision+1, 1
		assert.Equal(t, want, p, name)
	}
}

func TestAnAuthorizationEndsAtItsVeryTime(t *testing.T) {
	t.Parallel()
	open, justBefore := after(t, authorize), deadline.Add(-time.Microsecond)
	p, _, err := apply(open, domain.Capture{Amount: 1}, justBefore)
	require.NoError(t, err)
	assert.EqualValues(t, 1, p.Captured)
	_, _, err = apply(open, domain.Expire{}, justBefore)
	require.ErrorIs(t, err, domain.ErrNothingToExpire)

	_, events, err := apply(open, domain.Capture{Amount: 1}, deadline)
	require.NoError(t, err)
	assert.Equal(t, domain.AuthorizationExpired, lastStep(events).Operation.Refusal.Code)
}

func TestInvalidPaymentsNameTheField(t *testing.T) {
	t.Parallel()
	type create = domain.CreatePayment
	for field, spoilers := range map[string][]func(*create){
		"amount":      {func(c *create) { c.Amount = 0 }, func(c *create) { c.Amount = -1 }, func(c *create) { c.Amount = domain.MaxAmount + 1 }},
		"currency":    {func(c *create) { c.Currency = "" }, func(c *create) { c.Currency = "ABC" }, func(c *create) { c.Currency = "uſd" }},
		"processor":   {func(c *create) { c.Processor = "" }, func(c *create) { c.Processor = "other" }},
		"account":     {func(c *create) { c.Account = "processor:external" }},
		"capture":     {func(c *create) { c.Capture = "later" }},
		"expires_at":  {func(c *create) { c.ExpiresAt = &noon }, func(c *create) { c.ExpiresAt = new(noon.AddDate(8000, 0, 0)) }},
		"reference":   {func(c *create) { c.Reference = strings.Repeat("é", 128) }, func(c *create) { c.Reference = "\x00" }},
		"description": {func(c *create) { c.Description = strings.Repeat("a", 1001) }, func(c *create) { c.Description = "\xff" }},
		"metadata":    {func(c *create) { c.Metadata = domain.Metadata{"": "a"} }, func(c *create) { c.Metadata = domain.Metadata{"\x00": "a"} }},
		"metadata.a":  {func(c *create) { c.Metadata = domain.Metadata{"a": strings.Repeat("a", 501)} }},
	} {
		for _, spoil := range spoilers {
			command := sale
			spoil(&command)
			err := command.Validate()
			if err == nil {
				_, _, err = apply(domain.Payment{}, command, noon)
			}
			var invalid *domain.InvalidError
			require.ErrorAs(t, err, &invalid, "%+v", command)
			assert.Equal(t, field, invalid.Field)
		}
	}
}
