package reconcile_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor/sandbox"
	"daybook/domain"
	"daybook/test/rig"
)

func TestSandbox(t *testing.T) {
	scenarios{
		"a clean run comes to zero":         cleanRun,
		"a file settles an unknown outcome": unknownOutcome,
		"an interrupted import resumes":     resumes,
		"a file outranks a mistaken answer": outranks,
		"a dispute over a limit is flagged": tooManyDisputes,
	}.run(t, "--recovery-delay", "20ms", "--recovery-budget", "2")
}

func TestReview(t *testing.T) {
	scenarios{
		"planted faults are all that is found":     plantedFaults,
		"what was recorded late is matched":        reviewedLate,
		"a fee recorded after its line is flagged": unnamedFeeFirst,
	}.run(t, "--review-interval", "200ms", "--overdue-after", "1ms")
}

func (s *shop) settle(box *sandbox.Sandbox) []domain.Line {
	lines, err := box.Settle(59)
	require.NoError(s.t, err)
	return lines
}

func (s *shop) awaitWebhooks(box *sandbox.Sandbox) {
	require.NoError(s.t, box.AwaitWebhooks(s.t.Context()))
	rig.Await(s.t, "the webhooks to be handled", func() bool {
		return len(s.Events("type=processor_webhook.handled")) == len(s.Events("type=processor_webhook.received"))
	})
}

// cleanRun has each movement that can also come by webhook come first that way, and first by file.
func cleanRun(t *testing.T, s *shop) {
	box := s.addSandbox()
	var late []string
	for _, behaviour := range []string{"succeed", "no_webhook"} {
		payment := s.finish(sandboxSale(behaviour, behaviour)).Payment.ID
		refund := s.finish(rig.Refund(behaviour, payment, 100)).Operation.ID.String()
		require.NoError(t, box.FailRefund(refund))
		outside, err := box.RefundDirectly(payment.String(), 200)
		require.NoError(t, err)
		dispute, err := box.OpenDispute(payment.String(), sandbox.DisputeTerms{Amount: 300, Fee: 15})
		require.NoError(t, err)
		late = []string{refund, outside, dispute}
	}
	s.finish(sandboxSale("declined", "decline"))
	payout := s.finish(rig.Post("p", "/v1/payouts", `{"account":"main","amount":50,"currency":"USD","processor":"sandbox","destination":"bank_7"}`))
	require.Equal(t, domain.Succeeded, payout.Operation.Status)
	s.awaitWebhooks(box)

	file := s.write(s.settle(box))
	require.Equal(t, counts{11, 1, 0, 0}, s.load("sandbox&dry_run=true", file))
	require.Equal(t, counts{11, 1, 0, 0}, s.load("sandbox", file))
	for _, id := range late {
		_, err := box.ResendWebhook(t.Context(), id, true)
		require.NoError(t, err)
	}
	s.awaitWebhooks(box)
	assert.Zero(t, s.Balance("processor:sandbox"))
	assert.EqualValues(t, 2*(1000-200-300)-50, s.Balance("main"))
	assert.EqualValues(t, 2*(59+15), s.Balance("fees:sandbox"))
	assert.Empty(t, s.Discrepancies(""))
	assert.Empty(t, s.Operations("settled=false"))
	assert.Empty(t, s.settle(box), "a movement is in one batch")
}

func (s *shop) leaveUnknown(behaviours string) (id domain.OperationID) {
	id = s.Send(sandboxSale("a", behaviours)).Operation.ID
	rig.Await(s.t, "an operator to be needed", func() bool { return s.Operation(id).NeedsOperator })
	return id
}

func unknownOutcome(t *testing.T, s *shop) {
	box := s.addSandbox()
	id := s.leaveUnknown("unknowable")
	require.Equal(t, counts{1, 1, 0, 0}, s.load("sandbox", s.write(s.settle(box))))
	assert.Equal(t, domain.Succeeded, s.Operation(id).Status)
	assert.Zero(t, s.Balance("processor:sandbox"))
}

func outranks(t *testing.T, s *shop) {
	box := s.addSandbox()
	id := s.leaveUnknown("wrong_amount")
	require.Equal(t, []domain.DiscrepancyKind{domain.AmountDiffers}, s.open())
	s.load("sandbox", s.write(s.settle(box)))
	assert.Equal(t, domain.Succeeded, s.Operation(id).Status)
	assert.Empty(t, s.open())
}

func tooManyDisputes(t *testing.T, s *shop) {
	box := s.addSandbox()
	payment := s.finish(sandboxSale("a", "succeed")).Payment.ID
	for range domain.MaxDisputes + 1 {
		_, err := box.OpenDispute(payment.String(), sandbox.DisputeTerms{Amount: 10, Fee: 5})
		require.NoError(t, err)
	}
	s.awaitWebhooks(box)
	require.Equal(t, []domain.DiscrepancyKind{domain.MissingInLedger}, s.open())
	d := s.Discrepancies("")[0]
	assert.Contains(t, d.Detail, "more than 20 disputes")
	assert.EqualValues(t, -15, d.AtProcessor.Amount)
}

// resumes has two imports race over a file of which the start is in already.
func resumes(t *testing.T, s *shop) {
	lines := slices.Repeat([]domain.Line{{Kind: domain.LineFee, Gross: -1, Net: -1, Currency: "USD", EffectiveAt: time.Now()}}, 200)
	s.load("external", s.write(lines[:50]))
	s.Race(upload("external", s.write(lines)), upload("external", s.write(lines)))
	assert.EqualValues(t, 200, s.Balance("fees:external"))
}

func plantedFaults(t *testing.T, s *shop) {
	box := s.addSandbox()
	for _, key := range []string{"amount", "currency", "twice", "overdue", "clean"} {
		s.finish(sandboxSale(key, "succeed"))
	}
	declined := s.finish(sandboxSale("declined", "decline")).Operation.ID
	for _, key := range []string{"order", "order again"} { // on a processor that has no file, so never overdue
		s.Must(rig.Create(key, domain.CreatePayment{Amount: 500, Reference: "order-1"}))
	}
	lines := s.settle(box)
	like := func(id string, change func(*domain.Line)) domain.Line {
		line := lines[4]
		line.ID = id
		change(&line)
		return line
	}
	overdue := lines[3]
	lines[0].Gross, lines[0].Net = 900, 841
	lines[1].Currency = "EUR"
	lines[3] = like("twice", func(l *domain.Line) { l.Operation, l.Reference = lines[2].Operation, lines[2].Reference })
	lines = append(lines,
		like("status", func(l *domain.Line) { l.Operation, l.Reference = declined, "" }),
		like("missing", func(l *domain.Line) { l.Operation, l.Reference = domain.OperationID{}, "sbx_stranger" }),
		like("sum", func(l *domain.Line) { l.Net++ }),
	)
	require.Equal(t, counts{2, 1, 0, 6}, s.load("sandbox", s.write(lines)))
	rig.Await(t, "the review", func() bool { return len(s.open()) >= 8 })
	require.ElementsMatch(t, []domain.DiscrepancyKind{
		domain.AmountDiffers, domain.CurrencyDiffers, domain.StatusDiffers, domain.SettledTwice,
		domain.MissingInLedger, domain.UnexplainedLine, domain.OverdueAtProcessor, domain.PossibleDuplicate,
	}, s.open())
	assert.Equal(t, domain.Failed, s.Operation(declined).Status, "a final operation is not changed")

	require.Equal(t, counts{1, 0, 0, 0}, s.load("sandbox", s.write([]domain.Line{overdue})))
	require.NotContains(t, s.open(), domain.OverdueAtProcessor)
	for _, d := range s.Discrepancies("status=open") {
		s.Must(resolve(d.ID.String(), d))
	}
	assert.Empty(t, s.open())
	owed := overdue.Net
	for _, line := range lines {
		if line.Currency == "USD" {
			owed += line.Net
		}
	}
	assert.Equal(t, owed, s.Balance("processor:sandbox"), "the proposals make the ledger agree with the files")
}
