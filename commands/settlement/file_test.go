package settlement_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"daybook/commands/settlement"
	"daybook/domain"
)

func read(text string, options settlement.Options) (lines []domain.Line, err error) {
	file, err := settlement.Open(strings.NewReader(text), int64(len(text)), options)
	if err != nil {
		return nil, err
	}
	for line, err := range file.All() {
		if err != nil {
			panic(fmt.Sprint("a checked file failed: ", err))
		}
		lines = append(lines, line)
	}
	return lines, nil
}

func mustRead(t *testing.T, text string) []domain.Line {
	t.Helper()
	lines, err := read(text, settlement.Options{})
	require.NoError(t, err, text)
	return lines
}

func fixture(t testing.TB, format settlement.Format) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + string(format) + ".csv")
	require.NoError(t, err)
	return string(text)
}

func TestFormats(t *testing.T) {
	t.Parallel()
	for format, want := range map[settlement.Format][]string{
		settlement.Stripe: {
			"payment ch_1/pi_1 125000-3655=121345 USD 115000EUR po_1 01-04 10:11",
			"dispute dp_1/pi_2 -3000-1500=-4500 USD 0 po_1 01-15 08:00",
			"fee / -50-0=-50 USD 0 po_1 01-31 23:59",
		},
		settlement.Adyen: {
			"payment MOD1/PSP1 2500-30=2470 EUR 0 Shop/7 01-04 15:10",
			"refund MOD2/PSP2 -300-10=-310 EUR -500JPY Shop/7 01-15 08:00",
			"bank_payout / -2160-0=-2160 EUR 0 Shop/7 01-16 01:00",
		},
		settlement.PayPal: {
			"payment TX1/ 1500-94=1406 JPY 0  01-15 16:00",
			"refund TX2/TX0 -1200--35=-1165 USD 0  01-15 17:00",
			"bank_payout TX3/ -50000-0=-50000 USD 0  01-15 18:00",
		},
	} {
		var got []string
		for _, l := range mustRead(t, fixture(t, format)) {
			got = append(got, fmt.Sprintf("%s %s/%s %d-%d=%d %s %d%s %s %s", l.Kind, l.Reference, l.Parent,
				l.Gross, l.Fee, l.Net, l.Currency, l.Original, l.OriginalCurrency, l.Batch, l.EffectiveAt.Format("01-02 15:04")))
		}
		assert.Equal(t, want, got)
	}
}

func TestIdentitiesNeverChange(t *testing.T) {
	t.Parallel()
	lines := mustRead(t, fixture(t, settlement.Plain))
	assert.Equal(t, []string{"row_574622ce91f6a02f24fff128cc9600f2_1", "row_574622ce91f6a02f24fff128cc9600f2_2"}, []string{lines[1].ID, lines[2].ID})
}

func TestAnIdentityDoesNotDependOnHowTextIsEncoded(t *testing.T) {
	t.Parallel()
	id := func(reference string) string { return mustRead(t, header+"fee,2027-01-02,"+reference+",USD,-1")[0].ID }
	assert.Equal(t, id("caf\u00e9"), id("cafe\u0301\x00"))
}

func TestAFileKnowsItsOwnLines(t *testing.T) {
	t.Parallel()
	const twin = ",fee,2027-01-02,USD,-1\n"
	text := "id,type,date,currency,gross\n" + twin + twin + "a" + twin
	file, err := settlement.Open(strings.NewReader(text), int64(len(text)), settlement.Options{})
	require.NoError(t, err)
	for i, line := range mustRead(t, text+twin+"b"+twin+",fee,2027-01-03,USD,-1\n") {
		assert.Equal(t, i < 3, file.Has(line.ID), line.ID)
	}
}

func TestAFileAsASpreadsheetSavesIt(t *testing.T) {
	t.Parallel()
	clean := fixture(t, settlement.Plain)
	replaced := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replaced(",", "\t"))
	require.NoError(t, err)
	for name, saved := range map[string]string{
		"byte-order mark": "\ufeff" + replaced("type", `"type"`),
		"CRLF":            replaced("\n", "\r\n"),
		"CR":              replaced("\n", "\r"),
		"spaced names":    replaced("batch", "Bat ch"),
		"UTF-16, tabs":    wide,
		"decimal commas":  replaced(",", ";", "1250.00", "1.250,00", ".", ","),
		"thousands":       replaced("1250.00", `"$1,250"`, "-0.50", "(0.50)"),
		"letter case":     replaced("type", "TYPE", "payment", "Payment", "USD", "usd"),
		"extra column":    `"a, b",` + strings.TrimSuffix(replaced("\n", "\nx,"), "x,"),
		"empty rows":      replaced("\n", "\n,,,,,,\n\n"),
		"title":           "The \"January\" report\n\n" + clean,
		"day first":       replaced("2027-01-04", "04.01.2027", "2027-01-31", "31.01.2027"),
		"month first":     replaced("2027-01-04", "1/4/2027 12:00 AM", "2027-01-31", "1/31/2027"),
		"month's name":    replaced("2027-01-04", "4 Jan 2027", "2027-01-31", `"January 31, 2027"`),
	} {
		assert.Equal(t, mustRead(t, clean), mustRead(t, saved), name)
	}
}

const header = "type,date,reference,currency,gross\n"

func TestRefusalsNameTheLineTheValueAndTheFix(t *testing.T) {
	t.Parallel()
	for row, want := range map[string]string{
		"fee,01/02/2027,,USD,1":                    `line 2: date is "01/02/2027", which can be read day first or month first; set the option dates`,
		"fee,2027-01-02,,KWD,1.234":                `line 2: gross is "1.234", which can be read as a fraction or as thousands; set the option decimal`,
		"fee,2027-01-02,,USD,0.001":                "more decimals than the 2 of USD",
		"fee,2027-01-02,,USD,1e3":                  "is not an amount",
		"fee,2027-01-02,,USD,1.25E+03":             "a spreadsheet may have rounded",
		`fee,2027-01-02,"8,815,123,456",USD,1`:     "a spreadsheet has written as a number",
		"Total,2027-01-02,,,12":                    "if the row holds totals or units, remove it",
		"fee,2027-01-02,,USD,":                     "is not an amount",
		"fee,2027-01-02,,USD,1,50":                 "has 6 cells",
		"fee,2027-01-02 10:00 IST,,USD,1":          "set the option tz",
		"fee,2027-01-02,1.2302E+22,USD,1":          "a spreadsheet has rounded",
		"fee,2027-01-02,,4242424242424242,1":       "withheld",
		"fee,2027-01-02,,USD":                      "line 2: the row has 4 cells",
		`fee,"` + strings.Repeat("x\n", 1_000_000): "line 2: the row is over 1 MiB",
	} {
		_, err := read(header+row, settlement.Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestAMisspeltColumnIsNotTakenForAnExtraOne(t *testing.T) {
	t.Parallel()
	with := func(columns string) string {
		return "type,date,currency,gross," + columns + "\npayment,2027-01-05,USD,10.00,0.59" + strings.Repeat(",", strings.Count(columns, ","))
	}
	for cell, column := range map[string]string{
		"fees": "fee", "Fee (USD)": "fee", "Fee Amount": "fee", "fe": "fee", "net_amount": "net",
		"batchh": "batch", "bacth": "batch", "orig1nal_amount": "original_amount",
	} {
		_, err := read(with(cell), settlement.Options{})
		require.ErrorContains(t, err, fmt.Sprintf("line 1: the column %q would not be read; rename it to %s,", cell, column))
	}
	assert.EqualValues(t, 59, mustRead(t, with("fee,fees,note,ip,new,order_id,customer_reference"))[0].Fee)
}

func TestAPayPalFileIsHeldToItsCounts(t *testing.T) {
	t.Parallel()
	report, body, _ := strings.Cut(fixture(t, settlement.PayPal), "\n")
	section := "SH\n" + body + "SC,3\n"
	whole := report + "\nFH,01\n" + section + section + "RC,6\nFF,6\n"
	assert.Len(t, mustRead(t, whole), 6)
	assert.Len(t, mustRead(t, "FH,02\n"+body+"SC,9\nRC,9\nFF,3\n"), 3, "the last file of a report")
	for text, want := range map[string]string{
		strings.Replace(whole, "SC,3", "SC,4", 1): "line 9: SC counts 4 rows and the file has 3",
		strings.Replace(whole, section, "", 1):    "RC counts 6 rows and the file has 3",
		strings.Replace(whole, "FF,6", "FF,5", 1): "FF counts 5 rows and the file has 6",
		report + "\nFH,01\n" + section:            "cut off before its footer",
	} {
		_, err := read(text, settlement.Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestAPayPalFileThatIsCutAnywhereIsRefusedOrUnconfirmed(t *testing.T) {
	t.Parallel()
	const whole = "FH,01\nSH\nCH,Transaction ID,Transaction Event Code,Transaction Completion Date,Transaction Debit or Credit," +
		"Gross Transaction Amount,Gross Transaction Currency,Fee Debit or Credit,Fee Amount\n" +
		"SB,TX1,T0006,2027/01/15,CR,5000,USD,DR,175\nSB,TX2,T0006,2027/01/15,CR,6000,USD,DR,204\nSC,2\nFF,2"
	all := mustRead(t, whole)
	for size := range len(whole) + 1 {
		file, err := settlement.Open(strings.NewReader(whole), int64(size), settlement.Options{})
		if err == nil {
			assert.Equal(t, size == len(whole), file.Completeness == settlement.Confirmed, whole[:size])
			assert.Subset(t, all, mustRead(t, whole[:size]), whole[:size])
		}
	}
	_, err := read(whole[:strings.Index(whole, "175")+2], settlement.Options{})
	assert.ErrorContains(t, err, `line 4: the file ends in the column "Fee Amount"`)
}

func TestAConversionIsGivenInOneWay(t *testing.T) {
	t.Parallel()
	const both = "type,date,currency,gross,original_amount,original_currency\nconversion,2027-01-05,USD,10.00,9.00,EUR\n"
	for _, other := range []string{"conversion,2027-01-05,EUR,-9.00,,\n", "conversion,2027-01-05,EUR,-9.00,10.00,USD\n"} {
		_, err := read(both+other, settlement.Options{})
		require.ErrorContains(t, err, "line 3: an earlier conversion of this day may be the other side")
	}
	assert.Len(t, mustRead(t, both+"conversion,2027-01-05,USD,10.00,9.00,EUR\nconversion,2027-01-06,EUR,-9.00,,\n"), 3)
}

func TestOptionsSettleWhatIsAmbiguous(t *testing.T) {
	t.Parallel()
	lines, err := read(header+"fee,01/02/2027,,KWD,1.234", settlement.Options{Decimal: settlement.Point, Dates: settlement.DayFirst, Zone: time.FixedZone("", 3600)})
	require.NoError(t, err)
	assert.EqualValues(t, 1234, lines[0].Gross)
	assert.Equal(t, time.Date(2027, 1, 31, 23, 0, 0, 0, time.UTC), lines[0].EffectiveAt)
}

// fuzz requires a file to be refused with a reason, or to give lines that can be stored.
func fuzz(f *testing.F, format settlement.Format) {
	f.Add(fixture(f, format))
	f.Fuzz(func(t *testing.T, text string) {
		lines, err := read(text, settlement.Options{})
		if err != nil {
			require.ErrorAs(t, err, new(*settlement.Error))
		}
		for _, line := range lines {
			require.NoError(t, line.Validate())
			require.NoError(t, domain.ValidateText("text", line.Label+line.Reference+line.Parent+line.Batch))
		}
	})
}

func FuzzStripe(f *testing.F) { fuzz(f, settlement.Stripe) }
func FuzzAdyen(f *testing.F)  { fuzz(f, settlement.Adyen) }
func FuzzPayPal(f *testing.F) { fuzz(f, settlement.PayPal) }
func FuzzPlain(f *testing.F)  { fuzz(f, settlement.Plain) }

func FuzzAmountsAreExact(f *testing.F) {
	f.Add(int64(domain.MaxAmount), uint8(0))
	f.Add(int64(-1234), uint8(2))
	f.Fuzz(func(t *testing.T, units int64, pick uint8) {
		amount := domain.Amount(units) % (domain.MaxAmount + 1)
		lines := []domain.Line{{
			ID: "1", Kind: domain.LineFee, Gross: amount, Net: amount,
			Currency: []domain.Currency{"USD", "JPY", "KWD", "CLF"}[pick%4], EffectiveAt: time.Unix(0, 0).UTC(),
		}}
		var file strings.Builder
		require.NoError(t, settlement.Write(&file, slices.Values(lines)))
		require.Equal(t, lines, mustRead(t, file.String()))
	})
}
