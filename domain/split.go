package domain

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"
)

// MaxSplits bounds the splits of one request, and the accounts among which one payment is shared.
const MaxSplits = 100

var errTooManyAccounts = Invalid("splits", "would share the money among more than %d accounts in all", MaxSplits)

// Split is one account's part of an amount.
type Split struct {
	Account Account `json:"account"`
	Amount  Amount  `json:"amount"`
}

// Splits take their amounts. Whatever they leave belongs to one more account, which they do not name.
type Splits []Split

func (s Splits) total() (sum Amount) {
	for _, split := range s {
		sum += split.Amount
	}
	return sum
}

func (s Splits) of(account Account) Amount {
	if i := s.index(account); i >= 0 {
		return s[i].Amount
	}
	return 0
}

func (s Splits) index(account Account) int {
	return slices.IndexFunc(s, func(split Split) bool { return split.Account == account })
}

func (s Splits) validate(whole Amount) error {
	if len(s) > MaxSplits {
		return Invalid("splits", "must be at most %d", MaxSplits)
	}
	for i, split := range s {
		field := "splits." + strconv.Itoa(i)
		if err := cmp.Or(split.Account.validate(field+".account"), split.Amount.validate(field+".amount")); err != nil {
			return err
		}
		if s.index(split.Account) < i {
			return Invalid(field+".account", "is in an earlier split")
		}
	}
	if s.total() > whole {
		return Invalid("splits", "must not add up to more than the amount")
	}
	return nil
}

func (s Splits) named() []NamedAccount {
	var named []NamedAccount
	for i, split := range s {
		named = append(named, NamedAccount{"splits." + strconv.Itoa(i) + ".account", split.Account})
	}
	return named
}

func (s Splits) fields(f fields) fields {
	for _, split := range s {
		f = f.text("split", string(split.Account)).number("amount", int64(split.Amount))
	}
	return f
}

// spelledOut names every account's part of the whole, that of the rest's account first.
func (s Splits) spelledOut(whole Amount, rest Account) Splits {
	return Splits{{rest, whole - s.total()}}.plus(s, 1)
}

// plus adds other parts, or with a sign of -1 takes them away. It may change s.
func (s Splits) plus(other Splits, sign Amount) Splits {
	for _, part := range other {
		if i := s.index(part.Account); i >= 0 {
			s[i].Amount += sign * part.Amount
		} else {
			s = append(s, Split{part.Account, sign * part.Amount})
		}
	}
	return s
}

// postings moves the whole from one account to the splits and the rest's. A negative sign moves it back.
func (s Splits) postings(from, rest Account, whole, sign Amount, currency Currency) []Posting {
	if len(s) == 0 {
		return move(from, rest, sign*whole, currency)
	}
	var postings []Posting
	for _, part := range s.spelledOut(whole, rest) {
		postings = append(postings, move(from, part.Account, sign*part.Amount, currency)...)
	}
	return postings
}

// share divides an amount in proportion to weights that are spelled out and add up to at least as much.
// Each part is rounded down and the units left over go to the largest remainders, so the parts
// sum exactly and none exceeds its weight. The first account is left unnamed, to take the rest.
func (s Splits) share(amount Amount) Splits {
	var total uint64
	for _, weight := range s {
		total += uint64(max(0, weight.Amount))
	}
	parts, remainders, order := slices.Clone(s), make([]uint64, len(s)), make([]int, len(s))
	for i, weight := range s {
		high, low := bits.Mul64(uint64(amount), uint64(max(0, weight.Amount)))
		quotient, remainder := bits.Div64(high, low, total)
		parts[i].Amount, remainders[i], order[i] = Amount(quotient), remainder, i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(remainders[b], remainders[a]) })
	for _, i := range order[:amount-parts.total()] {
		parts[i].Amount++
	}
	if parts = slices.DeleteFunc(parts[1:], func(part Split) bool { return part.Amount == 0 }); len(parts) == 0 {
		return nil
	}
	return parts
}

// sum adds up, for each account, the operations that have succeeded or may yet. Counts gives each its sign.
func (h *History) sum(rest Account, counts func(*Tracked) Amount) Splits {
	total := Splits{{Account: rest}}
	for i := range h.operations {
		if operation := &h.operations[i]; operation.Status == Succeeded || operation.Status.Open() {
			if sign := counts(operation); sign != 0 {
				total = total.plus(operation.Splits.spelledOut(operation.Amount, rest), sign)
			}
		}
	}
	return total
}

// captureSplits returns a capture's own splits, or else shares it by what each account has still to get.
// It reports false if they would bring in more accounts than a refund could name.
func (h *History) captureSplits(c Capture, planned Splits, whole Amount, rest Account) (Splits, bool) {
	if len(planned)+len(c.Splits) == 0 {
		return nil, true
	}
	captured := h.sum(rest, func(operation *Tracked) Amount {
		if operation.Type == OperationCapture {
			return 1
		}
		return 0
	})
	left := planned.spelledOut(whole, rest).plus(captured, -1)
	if len(c.Splits) > 0 {
		return c.Splits, len(left.plus(c.Splits, 0)) <= MaxSplits+1
	}
	return left.share(c.Amount), true
}

// refundable is what each account has received and not given back. An open capture has given nothing yet.
func (h *History) refundable() Splits {
	return h.sum(h.Payment.Account, func(operation *Tracked) Amount {
		switch {
		case operation.Type == OperationRefund:
			return -1
		case operation.Status == Succeeded && (operation.Type == OperationSale || operation.Type == OperationCapture):
			return 1
		default:
			return 0
		}
	})
}

// exceeds returns the first part of a refund that is more than its account has left.
func (s Splits) exceeds(left Splits) (Split, bool) {
	for _, part := range s {
		if part.Amount > left.of(part.Account) {
			return part, true
		}
	}
	return Split{}, false
}
