package reconcile_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/settlement"
	"daybook/domain"
	"daybook/queries"
	"daybook/test/rig"
)

const header = "id,type,date,reference,currency,gross,fee,batch\n"

func TestFiles(t *testing.T) {
	scenarios{
		"an unknown type is unexplained, and closed once": unknownType,
		"fees are booked once":                            feesOnce,
		"a sale is in transit until its line comes":       inTransit,
		"a file that cannot be read stores nothing":       unreadable,
		"twins are two movements":                         twins,
		"an ID that is used again is a discrepancy":       reusedID,
		"a dry run finds repeats however far apart":       farRepeats,
		"a conversion goes through fx":                    conversion,
		"a recorded dispute is not booked again":          recordedDispute,
		"nor is one that is recorded after its file":      lateDispute,
		"a recorded fee with its own line is flagged":     recordedFee,
		"no text stalls the books or leaks a card":        hostileText,
		"lines are exported in their own currencies":      exported,
		"a line that has moved is not booked again":       movedLines,
		"a fee that recurs is":                            recurringLines,
		"nor is the fee of a sale's line that has moved":  movedPayment,
		"even in another batch on another day":            paymentMovedFar,
		"or that was missing in the ledger":               movedStray,
		"daily files may have equal lines":                dailyLines,
		"a file that lacks a line may have it elsewhere":  linesMovedWithinAFile,
		"a line may have moved by a whole day":            linesMovedByADay,
		"a missing line takes back its copy's fee":        strayMovedFar,
		"whose copy with an ID books none":                strayNamedLater,
		"a recorded fee with a nameless line is flagged":  unnamedFee,
		"a file finds what was recorded after it":         recordedLate,
		"and a refund in a payment that it had found":     refundedLate,
		"and a dispute that was recorded with its fee":    disputedLate,
		"what is found may still differ":                  recordedOtherwise,
		"a conversion by itself has two sides":            loneConversion,
		"a search finds lines":                            searched,
		"the command line":                                commandLine,
	}.run(t)
}

func unknownType(t *testing.T, s *shop) {
	s.sell()
	require.Equal(t, counts{1, 0, 0, 1}, s.load("external", header+"1,payment,2027-01-05,ch_1,USD,10.00,,\n2,reserve,2027-01-05,,USD,-2.50,,\n"))
	d := s.Discrepancies("status=open&processor=external")[0]
	assert.Equal(t, domain.UnexplainedLine, d.Kind)
	assert.EqualValues(t, -250, d.AtProcessor.Amount)
	assert.EqualValues(t, 1000, s.Balance("processor:external"), "nothing is fixed silently")

	writer := s.node.Client(t, s.in.NewKey(t, s.tenant, domain.RoleWrite, "till"))
	assert.Equal(t, http.StatusForbidden, writer.Send(resolve("a", d)).Status)
	assert.Equal(t, http.StatusNotFound, s.node.Client(t, s.in.NewTenant(t).Key).Send(resolve("a", d)).Status)
	misspelt := d
	misspelt.Proposed = []domain.Posting{{Debit: "mian", Credit: "main", Amount: 1, Currency: "USD"}}
	assert.Equal(t, "postings.0.debit", s.Send(resolve("a", misspelt)).Field)

	answers := s.Race(resolve("a", d), resolve("b", d))
	assert.ElementsMatch(t, []string{"", "invalid_state"}, []string{answers[0].Code, answers[1].Code})
	assert.True(t, s.Send(resolve("a", d)).Replayed)
	assert.EqualValues(t, 750, s.Balance("processor:external"))
	assert.Empty(t, s.open())
}

func feesOnce(t *testing.T, s *shop) {
	s.sell()
	file := header + "1,payment,2027-01-05,ch_1,USD,10.00,0.59,\n2,fee,2027-01-31,,USD,-3.00,,\n"
	require.Equal(t, counts{1, 1, 0, 0}, s.load("external&dry_run=true", file))
	require.Empty(t, s.Operations("type=settlement"))
	require.Equal(t, counts{1, 1, 0, 0}, s.load("external", file))
	require.Equal(t, counts{0, 0, 2, 0}, s.load("external&dry_run=true", file))

	withPayout := strings.ReplaceAll(file, ",\n", ",po_1\n") + "3,bank_payout,2027-02-01,,USD,-6.41,,po_1\n"
	require.Equal(t, counts{0, 1, 2, 0}, s.load("external", withPayout))
	assert.EqualValues(t, 359, s.Balance("fees:external"))
	assert.EqualValues(t, 641, s.Balance("bank:external"))
	assert.Zero(t, s.Balance("processor:external"))
	payout := rig.List[queries.Settlement](s.Client, "/v1/settlements")[0]
	assert.Equal(t, []any{"po_1", int64(3), "641", "641"}, []any{payout.Batch, payout.Lines, payout.Net.String(), payout.PaidOut.String()})
	assert.Len(t, rig.List[queries.SettlementLine](s.Client, "/v1/settlements/lines?batch=po_1"), 3)

	restated := strings.Replace(file, "0.59", "0.60", 1)
	require.Equal(t, counts{0, 0, 1, 1}, s.load("external", restated))
	require.Equal(t, counts{0, 0, 2, 0}, s.load("external", restated))
	assert.EqualValues(t, 359, s.Balance("fees:external"))
}

func inTransit(t *testing.T, s *shop) {
	sale := s.sell().Operation
	assert.Equal(t, []domain.Operation{sale}, s.Operations("settled=false"))
	before, settledOn := s.Entries(""), time.Now().UTC().AddDate(0, 1, 0).Truncate(24*time.Hour)

	s.load("external", header+"1,payment,"+settledOn.Format(time.DateOnly)+",ch_1,USD,10.00,0.59,\n")
	assert.Empty(t, s.Operations("settled=false"))
	assert.Equal(t, []domain.Operation{sale}, s.Operations("settled=true"))
	assert.Equal(t, before, s.Entries("")[:1], "the month of the sale is unchanged")
	assert.Equal(t, settledOn, s.Events("type=settlement.line_imported")[0].Data.EffectiveAt)
}

func unreadable(t *testing.T, s *shop) {
	s.sell()
	s.in.Run(t, "processors", "add", "till", "--tenant", s.tenant.Name, "--kind", "external")
	good := header + "1,payment,2027-01-05,ch_1,USD,10.00,0.59,\n"
	for _, refusal := range []struct{ processor, file, want string }{
		{"external", good + "2,fee,2027-01-31,,US", `"line":3`},
		{"external", strings.Replace(good, "gross", "sum", 1), "lacks the column gross"},
		{"external", good + "2,fee,01/02/2027,,USD,-1,,\n", "set the option dates"},
		{"till", good, "match the processor external"},
		{"nobody", good, "is not one of this tenant's processors"},
	} {
		answer := s.Send(upload(refusal.processor, refusal.file))
		assert.Equal(t, http.StatusBadRequest, answer.Status)
		assert.Contains(t, answer.Body, refusal.want)
	}
	assert.Empty(t, s.Operations("type=settlement"))
}

func twins(t *testing.T, s *shop) {
	twin := ",fee,2027-01-05,,USD,-1.00,,\n"
	require.Equal(t, counts{0, 2, 0, 0}, s.load("external", header+twin+twin))
	require.Equal(t, counts{0, 1, 2, 0}, s.load("external", header+twin+twin+twin))
	assert.EqualValues(t, 300, s.Balance("fees:external"))
}

func reusedID(t *testing.T, s *shop) {
	s.sell()
	month := func(reference string) string {
		return header + "1,payment,2027-01-05," + reference + ",USD,10.00,0.59,\n"
	}
	require.Equal(t, counts{1, 0, 0, 0}, s.load("external", month("ch_1")))
	require.Equal(t, counts{0, 0, 1, 0}, s.load("external", month("")))
	require.Equal(t, counts{0, 0, 0, 1}, s.load("external&dry_run=true", month("ch_2")))
	require.Equal(t, counts{0, 0, 0, 1}, s.load("external", month("ch_2")))
	d := s.Discrepancies("status=open")[0]
	assert.Equal(t, []string{"ch_1", "ch_2"}, []string{d.InLedger.Reference, d.AtProcessor.Reference})
	require.Equal(t, counts{0, 0, 1, 0}, s.load("external", month("ch_2")))
	require.Equal(t, counts{0, 0, 0, 1}, s.load("external", month("ch_3")))
	assert.EqualValues(t, 59, s.Balance("fees:external"))
}

func farRepeats(t *testing.T, s *shop) {
	s.sell()
	const between = 4000
	file := header + "1,payment,2027-01-05,ch_1,USD,10.00,,\n2,fee,2027-01-05,,USD,-1.00,,\n3,fee,2027-01-05,,USD,-1.00,,\n" +
		strings.Repeat(",fee,2027-01-05,,USD,-0.01,,\n", between) +
		"4,payment,2027-01-06,ch_1,USD,10.00,,\n2,fee,2027-01-05,,USD,-1.00,,\n3,fee,2027-01-05,,USD,-2.00,,\n"
	assert.Equal(t, counts{1, between + 2, 1, 2}, s.load("external&dry_run=true", file))
}

func conversion(t *testing.T, s *shop) {
	s.Must(rig.Create("a", domain.CreatePayment{Amount: 900, Currency: "EUR", ProcessorReference: "ch_1"}))
	require.Equal(t, counts{1, 1, 0, 0}, s.load("external", "type,date,reference,currency,gross,fee,original_amount,original_currency\n"+
		"payment,2027-01-05,ch_1,USD,10.00,0.50,9.00,EUR\nbank_payout,2027-01-06,,USD,-9.50,,,\n"))
	for _, balance := range s.Balances("account=processor:external") {
		assert.Zero(t, balance.Balance.Sign(), balance.Currency)
	}
	assert.Len(t, s.Balances("account=fx:external"), 2)
}

func loneConversion(t *testing.T, s *shop) {
	require.Equal(t, counts{0, 1, 0, 0}, s.load("external",
		"type,date,currency,gross,fee,original_amount,original_currency\nconversion,2027-01-05,USD,10.00,0.10,9.00,EUR\n"))
	held := map[domain.Currency]int64{}
	for _, balance := range s.Balances("account=processor:external") {
		held[balance.Currency] = balance.Balance.Int64()
	}
	assert.Equal(t, map[domain.Currency]int64{"USD": 990, "EUR": -900}, held)
}

func exported(t *testing.T, s *shop) {
	s.load("external", "type,date,currency,gross,original_amount,original_currency\npayment,2027-01-05,USD,10.00,1500,JPY\n")
	request := rig.Get("/v1/settlements/lines")
	request.Header = http.Header{"Accept": {"text/csv"}}
	assert.Contains(t, s.Send(request).Body, "10.00,USD,1500,JPY")
}

func recordedDispute(t *testing.T, s *shop) {
	s.Must(rig.Post("d", rig.PaymentPath(s.sell().Payment.ID)+"/disputes",
		`{"reference": "dp_1", "status": "open", "movements": [{"id": "ours", "amount": -1000}]}`))
	require.Equal(t, counts{2, 0, 0, 0}, s.load("external", header+"1,dispute,2027-01-05,dp_1,USD,-10.00,15.00,\n2,dispute,2027-01-09,dp_1,USD,10.00,,\n"))
	assert.EqualValues(t, 1000, s.Balance("main"))
	assert.EqualValues(t, 1500, s.Balance("fees:external"))
	assert.Equal(t, domain.DisputeWon, s.Disputes("")[0].Status)
}

func lateDispute(t *testing.T, s *shop) {
	path := rig.PaymentPath(s.sell().Payment.ID) + "/disputes"
	require.Equal(t, counts{1, 0, 0, 0}, s.load("external", "type,date,reference,payment_reference,currency,gross,fee\ndispute,2027-01-05,dp_1,ch_1,USD,-4.00,15.00\n"))
	s.Must(rig.Post("d", path, `{"reference": "case-7", "status": "open", "movements": [{"id": "ours", "amount": -400, "fee": 1500}]}`))
	s.Must(rig.Post("e", path, `{"reference": "case-7", "status": "lost"}`))
	assert.EqualValues(t, 600, s.Balance("main"))
	assert.EqualValues(t, 1500, s.Balance("fees:external"))
	require.Len(t, s.Disputes(""), 1)
	assert.Equal(t, domain.DisputeLost, s.Disputes("")[0].Status)
	assert.Empty(t, s.open())
}

func recordedFee(t *testing.T, s *shop) {
	s.Must(rig.Post("d", rig.PaymentPath(s.sell().Payment.ID)+"/disputes",
		`{"reference": "dp_1", "status": "open", "movements": [{"id": "ours", "amount": -1000, "fee": 1500}]}`))
	file := "type,date,reference,payment_reference,currency,gross\nfee,2027-01-05,f_1,dp_1,USD,-15.00\nfee,2027-01-05,f_2,ch_1,USD,-0.05\n"
	require.Equal(t, counts{0, 1, 0, 1}, s.load("external", file))
	require.Equal(t, counts{0, 0, 2, 0}, s.load("external", file))
	require.Equal(t, []domain.DiscrepancyKind{domain.SettledTwice}, s.open())
	assert.EqualValues(t, 1505, s.Balance("fees:external"))
	s.Must(resolve("a second fee", s.Discrepancies("status=open")[0]))
	assert.EqualValues(t, 3005, s.Balance("fees:external"))
}

func hostileText(t *testing.T, s *shop) {
	const card = "4242 4242 4242 4242"
	file := "type,date,reference,currency,gross,batch,note\n" +
		strings.Join([]string{card, "2027-01-05", "card " + card, "USD", "1.00", "for " + card, card}, ",") + "\n" +
		"a\x00\xff,2027-01-05,b\x00" + strings.Repeat("é", 5000) + ",USD,1.00,c\x00,\n"
	require.Equal(t, counts{0, 0, 0, 2}, s.load("external", file))
	for _, event := range s.Events("") {
		assert.NotContains(t, string(event.Raw), card)
	}
}

func commandLine(t *testing.T, s *shop) {
	s.sell()
	path := filepath.Join(t.TempDir(), "january.csv")
	saved := "\ufeffJanuary\r\n\r\nGross;Note;Type;Reference;Date;Currency\r\n10,00;\"a; b, c\";Payment;ch_1;01/02/2027;usd\r\n"
	require.NoError(t, os.WriteFile(path, []byte(saved), 0o600))
	args := []string{"reconcile", path, "--processor", "external", "--url", "http://" + s.node.Addr, "--api-key", string(s.tenant.Key)}

	assert.Contains(t, s.in.Fail(t, args...), `line 4: Date is "01/02/2027"`)
	assert.Contains(t, s.in.Run(t, append(args, "--dates", "dmy", "--dry-run")...), "Nothing was stored")
	assert.Regexp(t, `matched +1 +10\.00`, s.in.Run(t, append(args, "--dates", "dmy")...))

	footless := "FH,01\nCH,Transaction ID,Transaction Event Code,Transaction Completion Date,Transaction Debit or Credit," +
		"Gross Transaction Amount,Gross Transaction Currency,Fee Debit or Credit,Fee Amount\nSB,TX1,T0400,2027/01/15,DR,500,USD,,\n"
	assert.Contains(t, s.Send(upload("external", footless+"SC,1\n")).Body, "cut off before its footer")
	require.NoError(t, os.WriteFile(path, []byte(footless), 0o600))
	assert.Equal(t, settlement.Unconfirmed, s.summary("external&dry_run=true", footless).Completeness)
	assert.Contains(t, s.in.Run(t, args...), "could not be checked to be whole")
}
