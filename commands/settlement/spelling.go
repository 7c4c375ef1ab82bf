package settlement

import (
	"fmt"
	"slices"
	"strings"

	"daybook/domain"
)

// otherNames are what people call optional columns, bare and in the singular.
var otherNames = map[string][]string{
	"fee":               {"feeamount", "totalfee", "processingfee", "processorfee", "transactionfee", "commission"},
	"net":               {"netamount"},
	"operation_id":      {"operation"},
	"reference":         {"ref", "referenceid", "processorreference"},
	"payment_reference": {"paymentref"},
	"batch":             {"batchid", "batchnumber"},
}

// checkSpelling refuses a header that lacks an optional column and has one very like it, which would be passed over as extra.
func (l *layout) checkSpelling(line int) error {
	for _, column := range l.format.optional {
		if i := slices.IndexFunc(l.header, func(cell string) bool { return resembles(cell, column) }); i >= 0 && !l.has(column) {
			return &Error{line, fmt.Sprintf("the column %.60q would not be read; rename it to %s, or add an empty column %[2]s if it is something else",
				domain.StorableReason(l.header[i]), column)}
		}
	}
	return nil
}

// resembles overlooks a plural and a unit in brackets. Too many words are one slip away from id and net.
func resembles(cell, column string) bool {
	name, _, _ := strings.Cut(bare(cell), "(")
	singular := strings.TrimSuffix(name, "s")
	return singular == bare(column) || slices.Contains(otherNames[column], singular) ||
		(column != "id" && column != "net" && oneSlipApart(name, bare(column)))
}

// oneSlipApart allows for a letter that is added, dropped, changed, or swapped with the next.
func oneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a)+len(b) <= 1
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:]
	return swapped || a[1:] == b || a == b[1:] || a[1:] == b[1:]
}
