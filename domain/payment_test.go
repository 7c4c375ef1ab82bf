package domain_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
)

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
		s := after(t, tc.given...)
		events := s.do(tc.when)
		p := s.Payment
		assert.Equal(t, tc.status, p.Status, name)
		left := amounts{p.Captured, p.Capturable, p.Refunded, p.Refundable}
		assert.Equal(t, tc.amounts, left, name)
		assert.Equal(t, tc.postings, lastStep(events).Postings, name)
		assert.Equal(t, tc.status, lastStep(events).PaymentStatus, name)
		assert.Equal(t, domain.Succeeded, s.latest().Status, name)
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
		s := after(t, tc.given...)
		want := s.Payment
		events := s.do(tc.when)
		assert.Equal(t, tc.code, lastStep(events).Operation.Refusal.Code, name)
		assert.Empty(t, lastStep(events).Postings, name)
		want.Revision++
		assert.Equal(t, want, s.Payment, name)
	}
}

func TestAnAuthorizationEndsAtItsVeryTime(t *testing.T) {
	t.Parallel()
	s := after(t, authorize)
	s.now = deadline.Add(-time.Microsecond)
	s.do(domain.Capture{Amount: 1})
	assert.EqualValues(t, 1, s.Payment.Captured)
	_, err := s.try(domain.Expire{})
	require.ErrorIs(t, err, domain.ErrNothingToExpire)

	s.now = deadline
	events := s.do(domain.Capture{Amount: 1})
	assert.Equal(t, domain.AuthorizationExpired, lastStep(events).Operation.Refusal.Code)
}

func TestInvalidPaymentsNameTheField(t *testing.T) {
	t.Parallel()
	type create = domain.CreatePayment
	for field, spoilers := range map[string][]func(*create){
		"amount":              {func(c *create) { c.Amount = 0 }, func(c *create) { c.Amount = -1 }, func(c *create) { c.Amount = domain.MaxAmount + 1 }},
		"currency":            {func(c *create) { c.Currency = "" }, func(c *create) { c.Currency = "ABC" }, func(c *create) { c.Currency = "uſd" }},
		"processor":           {func(c *create) { c.Processor = "" }, func(c *create) { c.Processor = "other" }},
		"account":             {func(c *create) { c.Account = "processor:external" }},
		"customer":            {func(c *create) { c.Customer = "cus_1" }},
		"return_url":          {func(c *create) { c.ReturnURL = "https://shop.example" }},
		"processor_reference": {func(c *create) { c.Processor, c.ProcessorReference = bank, "ch_1" }},
		"capture":             {func(c *create) { c.Capture = "later" }},
		"expires_at":          {func(c *create) { c.ExpiresAt = &noon }, func(c *create) { c.ExpiresAt = new(noon.AddDate(8000, 0, 0)) }},
		"reference":           {func(c *create) { c.Reference = strings.Repeat("é", 128) }, func(c *create) { c.Reference = "\x00" }},
		"description":         {func(c *create) { c.Description = strings.Repeat("a", 1001) }, func(c *create) { c.Description = "\xff" }},
		"metadata":            {func(c *create) { c.Metadata = domain.Metadata{"": "a"} }, func(c *create) { c.Metadata = domain.Metadata{"\x00": "a"} }},
		"metadata.a":          {func(c *create) { c.Metadata = domain.Metadata{"a": strings.Repeat("a", 501)} }},
	} {
		for _, spoil := range spoilers {
			command := sale
			spoil(&command)
			err := command.Validate()
			if err == nil {
				_, err = after(t).try(command)
			}
			var invalid *domain.InvalidError
			require.ErrorAs(t, err, &invalid, "%+v", command)
			assert.Equal(t, field, invalid.Field)
		}
	}
}
