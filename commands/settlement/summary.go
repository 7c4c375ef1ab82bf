package settlement

import (
	"cmp"
	"math/big"
	"slices"

	"daybook/domain"
)

// Summary is what became of a file. Each line is counted under one heading.
type Summary struct {
	Processor       domain.Processor `json:"processor"`
	Format          Format           `json:"format"`
	DryRun          bool             `json:"dry_run"`
	Lines           int              `json:"lines"`
	Matched         int              `json:"matched"`
	Booked          int              `json:"booked"`
	AlreadyImported int              `json:"already_imported"`
	Discrepancies   int              `json:"discrepancies"`
	// Completeness is the file's.
	Completeness Completeness `json:"completeness,omitzero"`
	// Explained counts the lines, among those already imported, that were missing in the ledger and have now been found.
	Explained int `json:"explained,omitzero"`
	// DoubledFees counts the booked fee lines for which a discrepancy was raised afterwards.
	DoubledFees int `json:"doubled_fees,omitzero"`
	// Totals are in the order of their currencies.
	Totals []*Totals `json:"totals"`
}

// Totals are the lines' amounts in one currency. The last four are net, and add up to Net.
type Totals struct {
	Currency        domain.Currency `json:"currency"`
	Gross           big.Int         `json:"gross"`
	Fees            big.Int         `json:"fees"`
	Net             big.Int         `json:"net"`
	Matched         big.Int         `json:"matched"`
	Booked          big.Int         `json:"booked"`
	AlreadyImported big.Int         `json:"already_imported"`
	Discrepancies   big.Int         `json:"discrepancies"`
}

// Count adds a line. If it is a repeat, its result is an earlier import's.
func (s *Summary) Count(line domain.Line, result domain.LineResult, repeat bool) {
	totals := s.totalsIn(line.Currency)
	count, sum := &s.Discrepancies, &totals.Discrepancies
	switch {
	case repeat:
		count, sum = &s.AlreadyImported, &totals.AlreadyImported
	case result == domain.LineMatched:
		count, sum = &s.Matched, &totals.Matched
	case result == domain.LineBooked:
		count, sum = &s.Booked, &totals.Booked
	}
	s.Lines++
	*count++
	add(sum, line.Net)
	add(&totals.Gross, line.Gross)
	add(&totals.Fees, line.Fee)
	add(&totals.Net, line.Net)
}

func add(sum *big.Int, amount domain.Amount) { sum.Add(sum, big.NewInt(int64(amount))) }

func (s *Summary) totalsIn(currency domain.Currency) *Totals {
	i, found := slices.BinarySearchFunc(s.Totals, currency, func(t *Totals, c domain.Currency) int { return cmp.Compare(t.Currency, c) })
	if !found {
		s.Totals = slices.Insert(s.Totals, i, &Totals{Currency: currency})
	}
	return s.Totals[i]
}

// Progress is one message of an import that is followed as it goes. The last one has the summary.
type Progress struct {
	Done    int      `json:"done"`
	Lines   int      `json:"lines"`
	Summary *Summary `json:"summary,omitzero"`
}
