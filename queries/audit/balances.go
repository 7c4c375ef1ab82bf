package audit

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"daybook/domain"
	"daybook/queries"
)

// Bounds on a report of balances.
const (
	MaxBalances    = 10_000_000
	maxReportBytes = 2 << 30
)

// ErrTooManyBalances means that a report has more than MaxBalances.
var ErrTooManyBalances = fmt.Errorf("there are more than %d balances", MaxBalances)

var (
	balanceColumns = []string{"account", "currency", "debits", "credits", "balance"}
	decimalPattern = regexp.MustCompile(`^-?[0-9]{1,60}(\.[0-9]{1,10})?$`)
)

// ReadBalances reads what /v1/balances answers: CSV, or pages of JSON one after another. It returns the last page's cursor.
func ReadBalances(report io.Reader) (balances []queries.Balance, next string, err error) {
	text := bufio.NewReader(asText(io.LimitReader(report, maxReportBytes)))
	if start, _ := text.Peek(64); !strings.HasPrefix(strings.TrimSpace(string(start)), "{") {
		balances, err = readCSV(csv.NewReader(text))
		return balances, "", err
	}
	for pages := jsontext.NewDecoder(text); len(balances) <= MaxBalances; {
		var page struct {
			Data []queries.Balance `json:"data"`
			Next string            `json:"next"`
		}
		if err := json.UnmarshalDecode(pages, &page); errors.Is(err, io.EOF) {
			return balances, next, nil
		} else if err != nil || page.Data == nil {
			return nil, "", errors.Join(errors.New("it is not an answer of /v1/balances"), err)
		}
		balances, next = append(balances, page.Data...), page.Next
	}
	return nil, "", ErrTooManyBalances
}

func readCSV(rows *csv.Reader) (balances []queries.Balance, err error) {
	header, err := rows.Read()
	if err != nil {
		return nil, fmt.Errorf("read the header: %w", err)
	}
	for _, name := range balanceColumns {
		if !slices.Contains(header, name) {
			return nil, fmt.Errorf("the first line must name the columns %v, with commas between, and lacks %s", balanceColumns, name)
		}
	}
	for range MaxBalances {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return balances, nil
		} else if err != nil {
			return nil, err
		}
		balance, err := parseBalance(func(column string) string { return row[slices.Index(header, column)] })
		if err != nil {
			line, _ := rows.FieldPos(0)
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		balances = append(balances, balance)
	}
	return nil, ErrTooManyBalances
}

// parseBalance drops the apostrophe that keeps a spreadsheet from taking a name for a formula.
func parseBalance(cell func(column string) string) (b queries.Balance, err error) {
	b.Account, b.Currency = domain.Account(strings.TrimPrefix(cell("account"), "'")), domain.Currency(cell("currency"))
	err = errors.Join(
		parseDecimal(&b.Debits, cell("debits"), b.Currency),
		parseDecimal(&b.Credits, cell("credits"), b.Currency),
		parseDecimal(&b.Balance, cell("balance"), b.Currency),
	)
	return b, err
}

func parseDecimal(into *queries.Total, text string, of domain.Currency) error {
	if decimalPattern.MatchString(text) {
		if minor, ok := new(big.Rat).SetString(fmt.Sprint(text, "e", of.Digits())); ok && minor.IsInt() {
			into.Set(minor.Num())
			return nil
		}
	}
	return fmt.Errorf("%q is not an amount of %q, written like 1234.50", text, of)
}
