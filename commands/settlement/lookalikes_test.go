package settlement_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/commands/settlement"
	"daybook/domain"
)

const feeHeader = "type,currency,gross,date,id,reference,payment_reference,batch\n"

func lookalikes(t *testing.T, text string, earlier []domain.Line) (*settlement.File, settlement.Lookalikes, error) {
	t.Helper()
	file, err := settlement.Open(strings.NewReader(text), int64(len(text)), settlement.Options{})
	require.NoError(t, err)
	found, err := file.Lookalikes(func(like []domain.Likeness, visit func(domain.Line)) error {
		for _, line := range earlier {
			if slices.Contains(like, line.Likeness()) {
				visit(line)
			}
		}
		return nil
	})
	return file, found, err
}

func TestNoEarlierLineThatAFileMayRepeatIsPassedOver(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	fees := func(count int) (text string) {
		for range count {
			text += fmt.Sprintf("fee,USD,-1,2027-01-0%d %s,%s,%s,%s,%s\n", 1+random.IntN(6), pick("00:00", "23:00"),
				pick("", "", fmt.Sprint("id", random.Int32())), pick("", "a", "b"), pick("", "a", "b"), pick("", "po_1", "PO_1", "po_2"))
		}
		return feeHeader + text
	}
	for range 500 {
		text, earlier := fees(3), mustRead(t, fees(1))
		file, found, err := lookalikes(t, text, earlier)
		require.NoError(t, err)
		for _, line := range mustRead(t, text) {
			if !file.Has(earlier[0].ID) && slices.Contains(line.Likenesses(), earlier[0].Likeness()) && line.MayRepeat(earlier[0], domain.Overlap{}) {
				require.Equal(t, &earlier[0], found.Of(line), text)
			}
		}
	}
}

func TestLinesThatArePlainlyOthersNeverRefuseAFile(t *testing.T) {
	t.Parallel()
	var many strings.Builder
	for i := range 5001 {
		fmt.Fprintf(&many, "fee,USD,-1,2027-01-05 10:00,,r%d,p%[1]d,po_1\n", i)
	}
	earlier := mustRead(t, feeHeader+many.String())
	for name, rows := range map[string]string{
		"the same file":     many.String(),
		"another reference": "fee,USD,-1,2027-01-05 10:00,,other,,\n",
		"another payment":   "fee,USD,-1,2027-01-05 10:00,,,other,\n",
		"the next batch":    "fee,USD,-1,2027-01-05 11:00,,,,po_2\n",
		"the next week":     "fee,USD,-1,2027-01-12 10:00,,,,\n",
	} {
		_, _, err := lookalikes(t, feeHeader+rows, earlier)
		require.NoError(t, err, name)
	}
	_, _, err := lookalikes(t, feeHeader+strings.ReplaceAll(many.String(), "10:00", "11:00"), earlier)
	require.ErrorContains(t, err, "may repeat more than 5000 lines")
}
