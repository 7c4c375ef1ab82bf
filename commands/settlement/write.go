package settlement

import (
	"encoding/csv"
	"io"
	"iter"
	"math/big"
	"time"

	"daybook/domain"
)

// Write writes lines as a file in the plain format.
func Write(w io.Writer, lines iter.Seq[domain.Line]) error {
	file := csv.NewWriter(w)
	// The writer keeps its first error for the end.
	_ = file.Write([]string{
		"id", "type", "date", "operation_id", "reference", "payment_reference",
		"currency", "gross", "fee", "net", "original_amount", "original_currency", "batch",
	})
	for l := range lines {
		var operation, original string
		if l.Operation != (domain.OperationID{}) {
			operation = l.Operation.String()
		}
		if l.OriginalCurrency != "" {
			original = major(l.Original, l.OriginalCurrency)
		}
		_ = file.Write([]string{
			l.ID, string(l.Kind), l.EffectiveAt.Format(time.RFC3339), operation, l.Reference, l.Parent,
			string(l.Currency), major(l.Gross, l.Currency), major(l.Fee, l.Currency), major(l.Net, l.Currency), original, string(l.OriginalCurrency), l.Batch,
		})
	}
	file.Flush()
	return file.Error()
}

// major adds a zero to three decimals, which could be taken for thousands.
func major(amount domain.Amount, currency domain.Currency) string {
	text := currency.Decimal(big.NewInt(int64(amount)))
	if len(text) > 4 && text[len(text)-4] == '.' {
		return text + "0"
	}
	return text
}
