package domain_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
)

var (
	paid       = commands{remoteSale, answer(domain.Done)}
	authorized = commands{remoteAuthorize, answer(domain.Done)}
	refunding  = then(paid, domain.Refund{Amount: 300})
	inDoubt    = commands{remoteSale, answer(domain.Unsure)}
	stuck      = then(inDoubt, look(domain.Unsure), look(domain.Unsure))
)

func then(history commands, more ...any) commands { return slices.Concat(history, more) }

// types lists the events' types, with spaces between.
func types(events []domain.Event) string {
	var names []string
	for _, event := range events {
		names = append(names, string(event.Fact.Type()))
	}
	return strings.Join(names, " ")
}

func TestReportsInEachState(t *testing.T) {
	t.Parallel()
	sent, unsent := commands{remoteSale}, commands{remoteSale, answer(domain.NotExecuted)}
	held, declined := then(sent, answer(domain.InProgress)), then(sent, answer(domain.Declined))
	refunded := then(refunding, answer(domain.Done))
	for name, tc := range map[string]struct {
		given  commands
		when   move
		status domain.OperationStatus
		events string
	}{
		"sent, done":             {sent, answer(domain.Done), "succeeded", "payment.captured"},
		"sent, declined":         {sent, answer(domain.Declined), "failed", "payment.declined"},
		"sent, undone":           {sent, answer(domain.Undone), "failed", "payment.declined"},
		"sent, in progress":      {sent, answer(domain.InProgress), "pending", "operation.observed"},
		"sent, awaits customer":  {sent, answer(domain.AwaitsCustomer), "requires_action", "operation.observed"},
		"sent, not executed":     {sent, answer(domain.NotExecuted), "pending", "operation.observed"},
		"sent, no answer":        {sent, answer(domain.Unsure), "unknown", "operation.unknown"},
		"sent, early webhook":    {sent, hear(domain.Done), "succeeded", "payment.captured"},
		"sent, not there yet":    {sent, hear(domain.NotFound), "pending", ""},
		"unsent, no answer":      {unsent, hear(domain.Unsure), "pending", ""},
		"held, no answer":        {held, look(domain.Unsure), "pending", "operation.observed"},
		"held, no news":          {held, hear(domain.InProgress), "pending", ""},
		"held, gone":             {held, look(domain.NotFound), "unknown", "operation.unknown"},
		"unknown, done":          {inDoubt, look(domain.Done), "succeeded", "payment.captured"},
		"unknown, in progress":   {inDoubt, hear(domain.InProgress), "pending", "operation.observed"},
		"unknown, last try":      {stuck[:3], look(domain.Unsure), "unknown", "operation.observed operation.needs_operator"},
		"stuck, no answer":       {stuck, look(domain.Unsure), "unknown", "operation.observed"},
		"stuck, done":            {stuck, look(domain.Done), "succeeded", "payment.captured"},
		"succeeded, again":       {paid, hear(domain.Done), "succeeded", ""},
		"succeeded, older news":  {paid, answer(domain.InProgress), "succeeded", ""},
		"succeeded, declined":    {paid, hear(domain.Declined), "succeeded", "discrepancy.raised"},
		"failed, again":          {declined, hear(domain.Declined), "failed", ""},
		"failed, done":           {declined, hear(domain.Done), "failed", "discrepancy.raised"},
		"refunded, undone":       {refunded, hear(domain.Undone), "reversed", "refund.reversed"},
		"refunded, fails late":   {refunded, hear(domain.Declined), "reversed", "refund.reversed"},
		"reversed, again":        {then(refunded, hear(domain.Undone)), hear(domain.Undone), "reversed", ""},
		"reversed, older news":   {then(refunded, hear(domain.Undone)), answer(domain.Done), "reversed", ""},
		"came back, slow answer": {then(refunding, hear(domain.Undone)), answer(domain.Done), "failed", ""},
	} {
		s := after(t, tc.given...)
		assert.Equal(t, tc.events, types(s.do(tc.when)), name)
		assert.Equal(t, tc.status, s.latest().Status, name)
	}
}

func TestOpenOperationsReserveTheirAmounts(t *testing.T) {
	t.Parallel()
	capturing := then(authorized, domain.Capture{Amount: 400, Final: true})
	whole := balances{"main": 1000, "processor:bank": -1000}
	for name, tc := range map[string]struct {
		given                  commands
		capturable, refundable domain.Amount
		books                  balances
	}{
		"capture unknown":  {then(capturing, answer(domain.Unsure)), 600, 0, balances{}},
		"capture declined": {then(capturing, answer(domain.Declined)), 1000, 0, balances{}},
		"capture done":     {then(capturing, answer(domain.Done)), 0, 400, balances{"main": 400, "processor:bank": -400}},
		"void declined":    {then(authorized, domain.Void{}, answer(domain.Declined)), 1000, 0, balances{}},
		"refund unknown":   {then(refunding, answer(domain.Unsure)), 0, 700, balances{"main": 700, "pending:refunds": 300, "processor:bank": -1000}},
		"refund declined":  {then(refunding, answer(domain.Declined)), 0, 1000, whole},
		"refund done":      {then(refunding, answer(domain.Done)), 0, 700, balances{"main": 700, "processor:bank": -700}},
		"refund reversed":  {then(refunding, answer(domain.Done), hear(domain.Undone)), 0, 1000, whole},
	} {
		s := after(t, tc.given...)
		assert.Equal(t, tc.capturable, s.Payment.Capturable, name)
		assert.Equal(t, tc.refundable, s.Payment.Refundable, name)
		assert.Equal(t, tc.books, s.balances(), name)
	}
}

func TestAVoidCancelsAPaymentThatAwaitsTheCustomer(t *testing.T) {
	t.Parallel()
	for create, late := range map[*domain.CreatePayment]string{
		&remoteSale:      "operation.observed discrepancy.raised",
		&remoteAuthorize: "operation.observed", // authorized just before the void, which released it
	} {
		s := after(t, *create, answer(domain.AwaitsCustomer), domain.Void{})
		assert.Equal(t, "operation.failed payment.voided", types(s.do(answer(domain.Done))))
		assert.Equal(t, domain.StatusVoided, s.Payment.Status)
		require.True(t, s.Opening().Due(s.now), "the processor is asked to confirm it")

		evidence := domain.Evidence{Source: domain.FromRecovery, Outcome: says(domain.Done, s.Opening())}
		assert.Equal(t, late, types(s.do(domain.Report{Operation: opening, Evidence: evidence})))
		assert.Zero(t, s.Opening().NextAttemptAt)
	}
}

func TestAProcessorLimitsItsAuthorization(t *testing.T) {
	t.Parallel()
	s := after(t, remoteAuthorize)
	report := s.report(domain.FromWebhook, domain.Done)
	report.Evidence.ExpiresAt, report.Evidence.CapturesOnce = noon.AddDate(0, 0, 2), true
	s.do(report)
	assert.Equal(t, noon.AddDate(0, 0, 2), s.Payment.ExpiresAt)
	assert.Equal(t, domain.CaptureMustBeFinal, lastStep(s.do(domain.Capture{Amount: 400})).Operation.Refusal.Code)
	assert.Equal(t, domain.Pending, lastStep(s.do(domain.Capture{Amount: 400, Final: true})).Operation.Status)
}

func TestAProcessorsWordsAreMadeStorable(t *testing.T) {
	t.Parallel()
	for said, kept := range map[string]string{
		"a\x00b\xff":                    "ab",
		strings.Repeat("é", 200):        strings.Repeat("é", 127),
		"bad card 4242424242424242":     "withheld, because it looks like card data",
		"bad card 42424242\x0042424242": "withheld, because it looks like card data",
	} {
		s := after(t, remoteSale)
		report := s.report(domain.FromWebhook, domain.Declined)
		report.Evidence.Reason, report.Evidence.Reference, report.Evidence.Currency = said, "r\x00\xff", "\xff"
		_, err := s.do(report)[0].Encode()
		require.NoError(t, err)
		assert.Equal(t, kept, s.latest().Failure)
		assert.Equal(t, "r", s.latest().ProcessorReference)
	}
}
