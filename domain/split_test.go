package domain_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
)

func part(account domain.Account, amount domain.Amount) domain.Split {
	return domain.Split{Account: account, Amount: amount}
}

func shared(create domain.CreatePayment, amount domain.Amount, splits ...domain.Split) domain.CreatePayment {
	create.Amount, create.Splits = amount, splits
	return create
}

func TestSplitsAreExact(t *testing.T) {
	t.Parallel()
	const most, out = domain.MaxAmount, "processor:external"
	var (
		three   = shared(authorize, 250, part("a", 100), part("b", 83))
		withFee = shared(sale, 100, part("fee", 10))
		largest = shared(sale, most, part("a", most/3), part("b", most/3+1))
		capture = func(amount domain.Amount, splits ...domain.Split) any {
			return domain.Capture{Amount: amount, Splits: splits}
		}
		refund = func(amount domain.Amount, splits ...domain.Split) any {
			return domain.Refund{Amount: amount, Splits: splits}
		}
	)
	for name, tc := range map[string]struct {
		history commands
		want    balances
	}{
		"one part of three":    {commands{three, capture(83)}, balances{out: -83, "main": 22, "a": 33, "b": 28}},
		"two parts of three":   {commands{three, capture(83), capture(83)}, balances{out: -166, "main": 45, "a": 66, "b": 55}},
		"three parts":          {commands{three, capture(83), capture(83), capture(84)}, balances{out: -250, "main": 67, "a": 100, "b": 83}},
		"a capture's own":      {commands{three, capture(150, part("a", 150)), capture(100)}, balances{out: -250, "main": 45, "a": 150, "b": 55}},
		"33 back":              {commands{withFee, refund(33)}, balances{out: -67, "main": 60, "fee": 7}},
		"33 and 33 back":       {commands{withFee, refund(33), refund(33)}, balances{out: -34, "main": 30, "fee": 4}},
		"33, 33 and 34 back":   {commands{withFee, refund(33), refund(33), refund(34)}, balances{}},
		"a refund's own":       {commands{withFee, refund(10, part("fee", 10)), refund(40)}, balances{out: -50, "main": 50}},
		"a refund comes back":  {commands{withFee, refund(33), sendBack}, balances{out: -100, "main": 90, "fee": 10}},
		"no rest":              {commands{shared(sale, 3, part("a", 3)), refund(1)}, balances{out: -2, "a": 2}},
		"the rest's is named":  {commands{shared(sale, 5, part("main", 2), part("a", 1))}, balances{out: -5, "main": 4, "a": 1}},
		"the most, nearly all": {commands{largest, refund(most - 3)}, balances{out: -3, "main": 1, "a": 1, "b": 1}},
		"the most, all":        {commands{largest, refund(most / 2), refund(most/2 + 1)}, balances{}},
		"a refund that failed": {
			commands{shared(remoteSale, 100, part("fee", 10)), answer(domain.Done), refund(33), answer(domain.Declined), refund(100)},
			balances{"processor:bank": -100, domain.PendingRefunds: 100},
		},
	} {
		s := after(t, tc.history...)
		assert.Equal(t, tc.want, s.balances(), name)
		assert.Zero(t, lastStep(s.events).Operation.Refusal, name)
	}
}

func TestARefundTakesNoMoreThanAnAccountHasLeft(t *testing.T) {
	t.Parallel()
	for _, splits := range []domain.Splits{{part("fee", 11)}, {part("fee", 4)}, {part("stranger", 5)}} {
		events := after(t, shared(sale, 100, part("fee", 10))).do(domain.Refund{Amount: 95, Splits: splits})
		assert.Equal(t, domain.RefundExceedsCaptured, lastStep(events).Operation.Refusal.Code, splits)
		assert.Empty(t, lastStep(events).Postings, splits)
	}
}

func manySplits(count int) (splits domain.Splits) {
	for i := range count {
		splits = append(splits, part(domain.Account(fmt.Sprint("a", i)), 1))
	}
	return splits
}

func TestCapturesBringInNoMoreAccountsThanARefundCanName(t *testing.T) {
	t.Parallel()
	s := after(t, shared(authorize, 1000, manySplits(domain.MaxSplits)...))
	_, err := s.try(domain.Capture{Amount: 1, Splits: domain.Splits{part("one.more", 1)}})
	assert.Equal(t, "splits", faultyField(t, err))
}

func faultyField(t *testing.T, err error) string {
	t.Helper()
	var invalid *domain.InvalidError
	require.ErrorAs(t, err, &invalid)
	return invalid.Field
}

func TestMalformedSplits(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		field  string
		splits domain.Splits
	}{
		{"splits", domain.Splits{part("a", 600), part("b", 401)}},
		{"splits", manySplits(domain.MaxSplits + 1)},
		{"splits.0.amount", domain.Splits{part("a", 0)}},
		{"splits.1.amount", domain.Splits{part("a", 1001), part("b", -1)}},
		{"splits.0.account", domain.Splits{part("fees:bank", 1)}},
		{"splits.1.account", domain.Splits{part("a", 1), part("a", 1)}},
	} {
		moved := transfer
		moved.Splits = tc.splits
		for _, request := range []domain.Keyed{
			shared(sale, 1000, tc.splits...),
			domain.Capture{Amount: 1000, Splits: tc.splits},
			domain.Refund{Amount: 1000, Splits: tc.splits},
			moved,
			domain.Hold{Transfer: moved},
			domain.CaptureHold{Amount: 1000, Splits: tc.splits},
		} {
			assert.Equal(t, tc.field, faultyField(t, request.Validate()), "%T", request)
		}
	}
}
