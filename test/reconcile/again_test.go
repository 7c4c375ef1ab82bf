package reconcile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"daybook/domain"
	"daybook/queries"
	"daybook/test/rig"
)

func (s *shop) lines(filter string) []queries.SettlementLine {
	return rig.List[queries.SettlementLine](s.Client, "/v1/settlements/lines?"+filter)
}

func movedLines(t *testing.T, s *shop) {
	january := header + ",fee,2027-01-05 23:00,,USD,-3.00,,\n,bank_payout,2027-01-07,,USD,-50.00,,po_1\n"
	require.Equal(t, counts{0, 2, 0, 0}, s.load("external", january))

	moved := header + ",fee,2027-01-06 00:00,,USD,-3.00,,po_1\n,bank_payout,2027-01-09,,USD,-50.00,,po_1\n"
	require.Equal(t, counts{0, 0, 0, 2}, s.load("external&dry_run=true", moved))
	require.Equal(t, counts{0, 0, 0, 2}, s.load("external", moved))
	require.Equal(t, counts{0, 0, 2, 0}, s.load("external", moved))
	require.Equal(t, counts{0, 0, 0, 1}, s.load("external", header+"named,fee,2027-01-05 23:00,,USD,-3.00,,\n"))
	require.Equal(t, counts{0, 0, 2, 0}, s.load("external", january))
	assert.EqualValues(t, 300, s.Balance("fees:external"))
	assert.EqualValues(t, 5000, s.Balance("bank:external"))
	assert.Equal(t, []domain.DiscrepancyKind{domain.SettledTwice, domain.SettledTwice, domain.SettledTwice}, s.open())

	s.Must(resolve("a second fee", s.Discrepancies("status=open")[0]))
	assert.EqualValues(t, 600, s.Balance("fees:external"))
}

func recurringLines(t *testing.T, s *shop) {
	first := header + ",fee,2027-01-05 10:00,,USD,-3.00,,po_1\n"
	require.Equal(t, counts{0, 1, 0, 0}, s.load("external", first))
	require.Equal(t, counts{0, 1, 1, 0}, s.load("external", first+",fee,2027-01-05 11:00,,USD,-3.00,,po_1\n"), "a file that has both")
	require.Equal(t, counts{0, 1, 0, 0}, s.load("external", header+",fee,2027-01-06 10:00,,USD,-3.00,,po_2\n"), "the next batch")
	require.Equal(t, counts{0, 1, 0, 0}, s.load("external", header+",fee,2027-02-05,,USD,-3.00,,\n"), "the next month")
}

func dailyLines(t *testing.T, s *shop) {
	for _, day := range []string{"01-05", "01-06", "01-04"} {
		file := header + ",fee,2027-" + day + "," + day + ",USD,-3.00,,\n,bank_payout,2027-" + day + ",,USD,-50.00,," + day + "\n"
		require.Equal(t, counts{0, 2, 0, 0}, s.load("external", file), "a reference or a batch tells them apart")
	}
	bare := func(day string) string { return ",fee,2027-" + day + ",,USD,-4.00,,\n" }
	s.load("external", header+bare("02-05"))
	require.Equal(t, counts{0, 1, 1, 0}, s.load("external", header+bare("02-05")+bare("02-06")), "or a file that has both")
	require.Equal(t, counts{0, 1, 1, 0}, s.load("external", header+bare("02-06")+bare("02-07")))
	s.load("external", header+",fee,2027-03-05,,USD,-3.00,,po_1\n")
	lagging := header + ",fee,2027-03-04,,USD,-0.10,,po_2\n,fee,2027-03-06,,USD,-3.00,,po_2\n"
	require.Equal(t, counts{0, 2, 0, 0}, s.load("external", lagging), "a batch that reaches back into the last")
}

func linesMovedByADay(t *testing.T, s *shop) {
	for i, moved := range []string{"01-04", "01-06", "01-06 07:30"} {
		fee := func(at string) string { return fmt.Sprintf("%s,fee,2027-%s,,USD,-%d.00,,\n", header, at, i+1) }
		s.load("external", fee("01-05"))
		assert.Equal(t, counts{0, 0, 0, 1}, s.load("external", fee(moved)), moved)
	}
	assert.EqualValues(t, 600, s.Balance("fees:external"))
}

func strayMovedFar(t *testing.T, s *shop) {
	sale := func(id, date, batch string) string {
		return "id,type,date,payment_reference,currency,gross,fee,batch\n" + id + ",payment," + date + ",ch_1,USD,10.00,0.59," + batch + "\n"
	}
	s.load("external", sale("", "2027-01-05", "po_1"))
	s.sell()
	s.load("external", sale("named", "2027-01-12", "po_2"))
	require.Equal(t, 1, s.explain(sale("", "2027-01-05", "po_1")))
	assert.EqualValues(t, 59, s.Balance("fees:external"))
	require.Equal(t, []domain.DiscrepancyKind{domain.SettledTwice}, s.open())
	s.Must(resolve("a second sale", s.Discrepancies("status=open")[0]))
	assert.EqualValues(t, 2*941, s.Balance("processor:external"))
}

func linesMovedWithinAFile(t *testing.T, s *shop) {
	const opening = ",fee,2027-01-01,,USD,-0.10,,po_1\n"
	fee := func(at, amount, batch string) string {
		return ",fee,2027-" + at + ",,USD," + amount + ",," + batch + "\n"
	}
	for name, tc := range map[string]struct{ first, second string }{
		"to the next day":    {fee("01-05", "-1.00", ""), fee("01-06", "-1.00", "")},
		"to its date alone":  {fee("01-05 23:30", "-2.00", ""), fee("01-05", "-2.00", "")},
		"to the next batch":  {fee("01-05", "-3.00", "po_1"), fee("01-12", "-3.00", "po_2")},
		"to a renamed batch": {fee("01-05 10:00", "-4.00", "po_7"), fee("01-05 11:00", "-4.00", "7")},
	} {
		s.load("external", header+opening+tc.first)
		require.Equal(t, counts{0, 0, 1, 1}, s.load("external&dry_run=true", header+opening+tc.second), name)
		require.Equal(t, counts{0, 0, 1, 1}, s.load("external", header+opening+tc.second), name)
	}
	assert.EqualValues(t, 1010, s.Balance("fees:external"))
}

func TestTwoDownloadsAtOnceAreBookedOnce(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	tenant := in.NewTenant(t)
	shops := []*shop{openShop(t, in, tenant, in.Start(t)), openShop(t, in, tenant, in.Start(t))}
	const fees = 300
	var imports errgroup.Group
	for hour, s := range shops {
		file := header
		for yen := range fees {
			file += fmt.Sprintf(",fee,2027-01-05 1%d:00,,JPY,-%d,,\n", hour, yen+1)
		}
		imports.Go(func() error { _, err := s.Persist(upload("external", file)); return err })
	}
	require.NoError(t, imports.Wait())
	assert.EqualValues(t, fees*(fees+1)/2, shops[0].Balances("account=fees:external")[0].Balance.Int64())
	assert.Len(t, shops[0].open(), fees)
}

func movedPayment(t *testing.T, s *shop) {
	s.sell()
	require.Equal(t, counts{1, 0, 0, 0}, s.load("external", header+",payment,2027-01-05,ch_1,USD,10.00,0.59,\n"))
	require.Equal(t, counts{0, 0, 0, 1}, s.load("external", header+",payment,2027-01-05,ch_1,USD,10.00,0.59,po_1\n"))
	assert.EqualValues(t, 59, s.Balance("fees:external"))
	s.Must(resolve("a second sale", s.Discrepancies("status=open")[0]))
	assert.EqualValues(t, 2*941, s.Balance("processor:external"))
}

func paymentMovedFar(t *testing.T, s *shop) {
	s.sell()
	const columns = "type,date,payment_reference,currency,gross,fee,batch\n"
	require.Equal(t, counts{1, 0, 0, 0}, s.load("external", columns+"payment,2027-01-05,ch_1,USD,10.00,0.59,po_1\n"))
	require.Equal(t, counts{0, 0, 0, 1}, s.load("external", columns+"payment,2027-01-12,ch_1,USD,10.00,0.59,po_2\n"))
	assert.EqualValues(t, 59, s.Balance("fees:external"))
}

func movedStray(t *testing.T, s *shop) {
	sale := func(id, batch string) string {
		return header + id + ",payment,2027-01-05,ch_1,USD,10.00,0.59," + batch + "\n"
	}
	s.load("external", sale("", ""))
	s.load("external", sale("", "po_1"))
	s.load("external", sale("named", ""))
	s.sell()
	s.load("external", sale("", "po_2"))
	assert.EqualValues(t, 59, s.Balance("fees:external"))
	require.Equal(t, 1, s.explain(sale("", "")))
	assert.Equal(t, []domain.DiscrepancyKind{domain.SettledTwice, domain.SettledTwice, domain.SettledTwice}, s.open())
	assert.EqualValues(t, 941, s.Balance("processor:external"))
}

func (s *shop) recordDisputeWithFee(reference string) {
	payment := s.Must(rig.Create(reference, domain.CreatePayment{Amount: 1000})).Payment.ID
	s.Must(rig.Post(reference, rig.PaymentPath(payment)+"/disputes",
		`{"reference": "`+reference+`", "status": "open", "movements": [{"id": "ours", "amount": -1000, "fee": 1500}]}`))
}

func unnamedFee(t *testing.T, s *shop) {
	s.recordDisputeWithFee("dp_1")
	s.recordDisputeWithFee("dp_2")
	fee := func(id string) string { return id + ",fee,2027-01-05,,USD,-15.00,,\n" }
	require.Equal(t, 1, s.summary("external", header+fee("1")+"other,fee,2027-01-05,,USD,-14.00,,\n").DoubledFees)
	require.Equal(t, 1, s.summary("external", header+fee("1")+fee("2")+fee("3")).DoubledFees)
	require.Zero(t, s.summary("external", header+fee("4")).DoubledFees)
	for _, d := range s.Discrepancies("status=open") {
		s.Must(resolve(d.ID.String(), d))
	}
	assert.EqualValues(t, 4*1500+1400, s.Balance("fees:external"))
}

func unnamedFeeFirst(t *testing.T, s *shop) {
	s.load("external", header+"1,fee,2020-01-05,,USD,-15.00,,\n")
	s.recordDisputeWithFee("dp_1")
	rig.Await(t, "the review", func() bool { return len(s.Discrepancies("kind=settled_twice")) == 1 })
}

const lateLines = "id,type,date,reference,payment_reference,currency,gross,fee,batch\n" +
	"1,payment,2020-01-05,ch_1,,USD,10.00,0.59,po_1\n2,refund,2020-01-06,re_1,ch_1,USD,-1.00,,po_1\n" +
	"3,dispute,2020-01-07,dp_1,ch_1,USD,-2.00,15.00,po_1\n4,payout,2020-01-08,tr_1,,USD,-3.00,0.25,po_1\n"

func (s *shop) recordLate() {
	s.Must(rig.Refund("refund", s.sell().Payment.ID, 100))
	s.Must(rig.Post("p", "/v1/payouts", `{"account":"main","amount":300,"currency":"USD","processor":"external","processor_reference":"tr_1"}`))
}

func (s *shop) requireLateLinesMatched() {
	require.Empty(s.t, s.open())
	assert.Empty(s.t, s.Operations("settled=false"))
	assert.Len(s.t, s.lines("result=matched&batch=po_1"), 4)
	assert.EqualValues(s.t, 59+1500+25, s.Balance("fees:external"))
	batch := rig.List[queries.Settlement](s.Client, "/v1/settlements")[0]
	assert.EqualValues(s.t, 4, batch.Lines)
	assert.EqualValues(s.t, batch.Net.Int64(), s.Balance("processor:external"))
}

func recordedLate(t *testing.T, s *shop) {
	require.Equal(t, counts{0, 0, 0, 4}, s.load("external", lateLines))
	s.recordLate()
	require.Zero(t, s.summary("external&dry_run=true", lateLines).Explained)
	require.Equal(t, 4, s.explain(lateLines))
	require.Zero(t, s.explain(lateLines))
	s.Must(rig.Post("d", rig.PaymentPath(s.Disputes("")[0].Payment)+"/disputes",
		`{"reference": "dp_1", "status": "lost", "movements": [{"id": "ours", "amount": -200, "fee": 1500}]}`))
	s.requireLateLinesMatched()
}

func disputedLate(t *testing.T, s *shop) {
	s.load("external", lateLines)
	s.recordLate()
	s.Must(rig.Post("d", rig.PaymentPath(s.sell().Payment.ID)+"/disputes",
		`{"reference": "dp_1", "status": "open", "movements": [{"id": "ours", "amount": -200, "fee": 1500}]}`))
	require.Equal(t, 4, s.explain(lateLines))
	require.Zero(t, s.explain(lateLines))
	s.requireLateLinesMatched()
}

func reviewedLate(t *testing.T, s *shop) {
	require.Equal(t, counts{0, 0, 0, 4}, s.load("external", lateLines))
	s.recordLate()
	rig.Await(t, "the review", func() bool { return len(s.open()) == 0 })
	s.requireLateLinesMatched()
}

func refundedLate(t *testing.T, s *shop) {
	payment := s.sell().Payment.ID
	file, _, _ := strings.Cut(lateLines, "3,dispute")
	require.Equal(t, counts{1, 0, 0, 1}, s.load("external", file))
	s.Must(rig.Refund("another", payment, 50))
	require.Zero(t, s.explain(file))
	refund := s.Must(rig.Refund("refund", payment, 100)).Operation.ID
	require.Equal(t, 1, s.explain(file))
	assert.Len(t, s.lines("settles="+refund.String()), 1)
	assert.Empty(t, s.open())
}

func recordedOtherwise(t *testing.T, s *shop) {
	file := header + "1,payment,2027-01-05,ch_1,USD,9.00,,\n"
	s.load("external", file)
	s.sell()
	s.load("external", file)
	assert.Equal(t, []domain.DiscrepancyKind{domain.AmountDiffers}, s.open())
}

func searched(t *testing.T, s *shop) {
	s.in.Run(t, "processors", "add", "till", "--tenant", s.tenant.Name, "--kind", "external")
	s.load("external", header+"txn_1,payment,2027-01-05,ch_9,USD,10.00,,\n")
	s.load("till", header+"txn_1,fee,2027-01-05,,USD,-1.00,,\n")
	search := func(c *rig.Client, text string) (found []string) {
		for _, hit := range rig.Read[queries.List[queries.Hit]](c, "/v1/search?q="+text).Data {
			found = append(found, hit.Type+" "+hit.ID+" "+hit.Matched)
		}
		return found
	}
	assert.Equal(t, []string{"settlement_line txn_1 id", "settlement_line txn_1 id"}, search(s.Client, "txn_1"))
	assert.Equal(t, []string{"settlement_line txn_1 processor_reference"}, search(s.Client, "ch_9"))
	stranger := s.node.Client(t, s.in.NewTenant(t).Key)
	assert.Empty(t, append(search(stranger, "txn_1"), search(stranger, "ch_9")...))
}
