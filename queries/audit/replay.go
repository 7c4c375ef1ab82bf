package audit

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math/big"
	"slices"
	"time"

	"daybook/domain"
	"daybook/domain/merkle"
	"daybook/queries"
)

// Books is what a replay comes to.
type Books struct {
	Checkpoint merkle.Checkpoint
	// Balances are in the order of account and currency.
	Balances []queries.Balance
}

// Replay verifies an export, holds every event against the ledger's rules, and adds up the postings
// made before a time, or all of them if that is zero. Each event that passes goes to visit, if there is one.
func Replay(ctx context.Context, export io.Reader, trust Trust, before time.Time, visit func(domain.Event) error) (Books, error) {
	auditor, sums := domain.NewAuditor(), tally{before: before, totals: make(map[holding]*queries.Balance)}
	checkpoint, err := verify(ctx, export, trust, domain.Decode, func(e *Entry) error {
		if err := auditor.Check(e.Event); err != nil {
			return fmt.Errorf("%s breaks the ledger's rules: %w", e.Fact.Type(), err)
		}
		if sums.add(e.Event); visit != nil {
			return visit(e.Event)
		}
		return nil
	})
	if err != nil {
		return Books{}, err
	}
	return Books{checkpoint, sums.balances(auditor.DebitNormal)}, nil
}

type holding struct {
	account  domain.Account
	currency domain.Currency
}

func (h holding) compare(other holding) int {
	return cmp.Or(cmp.Compare(h.account, other.account), cmp.Compare(h.currency, other.currency))
}

type tally struct {
	before time.Time
	closed bool
	totals map[holding]*queries.Balance
}

// add stops at the first posting that is too late, since no entry is posted earlier than the one before it.
func (t *tally) add(event domain.Event) {
	fact, ok := event.Fact.(domain.MoneyFact)
	if !ok || len(fact.Common().Postings) == 0 {
		return
	}
	if t.closed = t.closed || (!t.before.IsZero() && !event.Time.Before(t.before)); t.closed {
		return
	}
	for _, posting := range fact.Common().Postings {
		amount := big.NewInt(int64(posting.Amount))
		debits, credits := &t.of(posting.Debit, posting.Currency).Debits.Int, &t.of(posting.Credit, posting.Currency).Credits.Int
		debits.Add(debits, amount)
		credits.Add(credits, amount)
	}
}

func (t *tally) of(account domain.Account, currency domain.Currency) *queries.Balance {
	key := holding{account, currency}
	balance := t.totals[key]
	if balance == nil {
		balance = &queries.Balance{Account: account, Currency: currency}
		t.totals[key] = balance
	}
	return balance
}

func (t *tally) balances(debitNormal func(domain.Account) bool) (balances []queries.Balance) {
	for _, key := range slices.SortedFunc(maps.Keys(t.totals), holding.compare) {
		b := t.totals[key]
		if b.Balance.Sub(&b.Credits.Int, &b.Debits.Int); debitNormal(key.account) {
			b.Balance.Neg(&b.Balance.Int)
		}
		balances = append(balances, *b)
	}
	return balances
}

// Totals returns a row for each currency, with no account. Its balance is the debits less the credits.
func (b Books) Totals() []queries.Balance {
	sums := tally{totals: make(map[holding]*queries.Balance)}
	for _, balance := range b.Balances {
		total := sums.of("", balance.Currency)
		total.Debits.Add(&total.Debits.Int, &balance.Debits.Int)
		total.Credits.Add(&total.Credits.Int, &balance.Credits.Int)
	}
	return sums.balances(func(domain.Account) bool { return true })
}

// Compare returns a line for each balance that is not as the history has it.
func (b Books) Compare(reported []queries.Balance) (differences []string) {
	const none = "no postings"
	sides := make(map[holding][2]string)
	for side, balances := range [][]queries.Balance{b.Balances, reported} {
		for _, balance := range balances {
			key := holding{balance.Account, balance.Currency}
			both := sides[key]
			both[side] += fmt.Sprintf("(debits %d, credits %d, balance %d)", &balance.Debits.Int, &balance.Credits.Int, &balance.Balance.Int)
			sides[key] = both
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(sides), holding.compare) {
		if both := sides[key]; both[0] != both[1] {
			differences = append(differences, fmt.Sprintf("%s %s: the history has %s, the report %s", key.account, key.currency, cmp.Or(both[0], none), cmp.Or(both[1], none)))
		}
	}
	return differences
}
