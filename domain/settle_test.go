package domain_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
)

func line(kind domain.LineKind, gross domain.Amount) domain.Settle {
	return domain.Settle{Processor: bank, Line: domain.Line{
		ID: "txn_" + string(kind), Kind: kind, Reference: "ref_1", Gross: gross, Fee: 10, Net: gross - 10, Currency: "USD", EffectiveAt: noon,
	}}
}

func samplesOfReconciliation(t *testing.T) []domain.Event {
	t.Helper()
	s := after(t, remoteSale, answer(domain.Done), line(domain.LinePayment, 900))
	raised := s.events[4].Fact.(*domain.DiscrepancyRaised).Discrepancy
	s.do(domain.Assign{Line: domain.OperationID(s.events[3].ID), Batch: "po_1"})
	s.do(domain.ResolveDiscrepancy{Discrepancy: raised.ID, Reason: "A discount", Postings: raised.Proposed})
	return append(s.events[3:4:4], s.events[5:]...)
}

func TestReconciliationHashesNeverChange(t *testing.T) {
	t.Parallel()
	hex := func(request domain.Keyed) string {
		text, err := domain.FingerprintOf([16]byte{}, request).AppendText(nil)
		require.NoError(t, err)
		return string(text)
	}
	settle := line(domain.LinePayment, 1000)
	assert.Equal(t, "op_af2b567e73ad8643ac491a1207abfa0f", settle.Key().Operation(tenant, settle.Scope()).String())
	assert.Equal(t, "a9675cd56957cc99bfc58ab5ba2d392a", hex(settle))
	assert.Equal(t, "e00224fd0e6bcec3b0a0ba801f69f6cb", hex(domain.ResolveDiscrepancy{
		Discrepancy: domain.DiscrepancyID{1}, Reason: "Why", Postings: []domain.Posting{{Debit: "a", Credit: "b", Amount: 1, Currency: "usd"}},
	}))
	settle.Earlier = new(domain.ImportedLine)
	assert.EqualValues(t, "8562c558-4372-8ca1-a674-1b8261a21423", settle.Key())
}

func TestWhatALineComesTo(t *testing.T) {
	t.Parallel()
	paid := commands{remoteSale, answer(domain.Done)}
	refund := func(then ...any) commands {
		return append(commands{remoteSale, answer(domain.Done), domain.Refund{Amount: 100}}, then...)
	}
	for name, tc := range map[string]struct {
		given commands
		when  domain.Settle
		then  []domain.EventType
	}{
		"a match":            {paid, line(domain.LinePayment, 1000), nil},
		"an unknown sale":    {commands{remoteSale, answer(domain.Unsure)}, line(domain.LinePayment, 1000), []domain.EventType{"payment.captured"}},
		"a declined sale":    {commands{remoteSale, answer(domain.Declined)}, line(domain.LinePayment, 1000), []domain.EventType{"discrepancy.raised"}},
		"an unknown refund":  {refund(answer(domain.Unsure)), line(domain.LineRefund, -100), []domain.EventType{"payment.refunded"}},
		"a refund come back": {refund(answer(domain.Done)), line(domain.LineRefundReversal, 100), []domain.EventType{"refund.reversed"}},
		"part of it back":    {refund(answer(domain.Done)), line(domain.LineRefundReversal, 40), []domain.EventType{"discrepancy.raised"}},
		"known to be back":   {refund(answer(domain.Done), hear(domain.Undone)), line(domain.LineRefundReversal, 100), nil},
		"a new dispute":      {paid, line(domain.LineDispute, -700), []domain.EventType{"dispute.opened"}},
	} {
		events, err := after(t, tc.given...).try(tc.when)
		require.NoError(t, err, name)
		var following []domain.EventType
		for _, event := range events[1:] {
			following = append(following, event.Fact.Type())
		}
		assert.Equal(t, tc.then, following, name)
	}
}

func TestALineOfAnotherProcessorStandsAlone(t *testing.T) {
	t.Parallel()
	_, err := after(t, sale).try(line(domain.LinePayment, 1000))
	require.ErrorIs(t, err, domain.ErrStandsAlone)
}

func TestAnExternalDisputeIsNeverSilentlyBookedTwice(t *testing.T) {
	t.Parallel()
	filed := func(id string, gross domain.Amount) domain.Settle {
		settle := line(domain.LineDispute, gross)
		settle.Processor, settle.Line.ID = "external", id
		return settle
	}
	record := func(reference string, movements ...domain.Movement) domain.RecordDispute {
		return domain.RecordDispute{DisputeReport: domain.DisputeReport{Reference: reference, Status: "open", Movements: movements}}
	}
	out, again := domain.Movement{ID: "out", Amount: -300}, domain.Movement{ID: "again", Amount: -300}
	fee := domain.Movement{ID: "fee", Fee: 10}
	charged := filed("3", -15)
	charged.Line.Kind = domain.LineFee
	feeless := filed("1", -300)
	feeless.Line.Fee, feeless.Line.Net = 0, -300
	withFee := domain.Movement{ID: "out", Amount: -300, Fee: 25}
	withLargeFee := domain.Movement{ID: "out", Amount: -300, Fee: 1500}
	sold, later := line(domain.LinePayment, 1000), charged
	sold.Processor, later.Line.EffectiveAt = "external", noon.AddDate(0, 0, 9)
	for name, tc := range map[string]struct {
		given          commands
		disputed, fees domain.Amount
		raised         int
	}{
		"the file first":         {commands{filed("1", -300), record("ref_1", out)}, 300, 10, 0},
		"another reference":      {commands{filed("1", -300), record("ours", out), record("ours", out)}, 300, 10, 0},
		"a second movement":      {commands{filed("1", -300), record("ours", out), record("ours", again, out)}, 600, 10, 0},
		"and then its line":      {commands{filed("1", -300), record("ours", out, again), filed("2", -300)}, 600, 20, 0},
		"the line's own ID":      {commands{filed("again", -300), record("ref_1", out, again)}, 600, 10, 0},
		"another fee":            {commands{filed("1", -300), record("ref_1", domain.Movement{ID: "out", Amount: -300, Fee: 15})}, 300, 10, 1},
		"another amount":         {commands{filed("1", -290), record("ref_1", out, again)}, 890, 10, 1},
		"another in the file":    {commands{record("ref_1", out), filed("1", -290)}, 590, 10, 1},
		"a fee by itself":        {commands{record("ref_1", out, fee), filed("1", -300)}, 300, 20, 1},
		"two after the file":     {commands{filed("1", -300), record("ref_1", out, fee, domain.Movement{ID: "more", Fee: 5})}, 300, 25, 1},
		"a fee line":             {commands{record("ref_1", withFee), charged}, 300, 25, 1},
		"a fee line first":       {commands{charged, record("ref_1", withFee)}, 300, 50, 1},
		"one for another amount": {commands{record("ours", out, fee), charged}, 300, 10, 1},
		"and that one first":     {commands{charged, record("ours", out, fee)}, 300, 35, 1},
		"a small one":            {commands{sold, record("ours", withLargeFee), later}, 300, 1510, 1},
		"a small one first":      {commands{sold, later, record("ours", withLargeFee)}, 300, 1535, 1},
		"the sale's own fee":     {commands{sold, record("ours", withLargeFee), charged}, 300, 1535, 0},
		"that names the dispute": {commands{sold, record("ref_1", withLargeFee), charged}, 300, 1510, 1},
		"a fee that no line has": {commands{record("ours", withLargeFee), feeless}, 300, 1500, 1},
		"one ID in two disputes": {commands{record("a", out), record("b", out), filed("1", -300), filed("2", -300)}, 600, 20, 0},
	} {
		s := after(t, then(commands{sale}, tc.given...)...)
		assert.Equal(t, tc.disputed, s.Payment.Disputed, name)
		assert.Equal(t, -tc.fees, s.balances()["fees:external"], name)
		assert.Equal(t, tc.raised, strings.Count(types(s.events), "discrepancy.raised"), name)
	}
}

func nameless(settle domain.Settle) domain.Settle {
	settle.Line.ID = domain.ContentIDPrefix + "1"
	return settle
}

func TestALineWithoutAnIDDoesNotBookAProcessorsDisputeAgain(t *testing.T) {
	t.Parallel()
	reported := dispute(domain.DisputeOpen, domain.Movement{ID: "out", Amount: -300, Fee: 10})
	for name, tc := range map[string]struct {
		when   domain.Settle
		result domain.LineResult
	}{
		"its movement":          {nameless(line(domain.LineDispute, -300)), domain.LineMatched},
		"a fee of another size": {nameless(line(domain.LineFee, -5)), domain.LineDiscrepant},
	} {
		s := after(t, remoteSale, answer(domain.Done), reported)
		before := s.balances()
		assert.Equal(t, tc.result, s.do(tc.when)[0].Fact.(*domain.LineImported).Line.Result, name)
		assert.Equal(t, before, s.balances(), name)
	}
	_, err := after(t, remoteSale, answer(domain.Done)).try(nameless(line(domain.LineDispute, -300)))
	require.ErrorIs(t, err, domain.ErrStandsAlone, "the processor has yet to report it")
}
