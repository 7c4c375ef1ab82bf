package model

const external = "processor:external"

type account struct {
	overdraft int64 // in dollars only; -1 is unlimited in every currency
	frozen    bool
}

func (t *tenant) setUp(r request) string {
	if _, open := t.accounts[r.from]; open && r.route == "account" {
		return "account_exists"
	}
	t.accounts[r.from] = r.settings
	return ""
}

func (t *tenant) guard(r request) string {
	source, available := t.accounts[r.from], t.books[holding{r.from, r.currency}].net()
	if r.currency == "USD" {
		available += source.overdraft
	}
	switch {
	case source.frozen:
		return "account_frozen"
	case source.overdraft >= 0 && r.amount > available:
		return "insufficient_funds"
	}
	return ""
}

// debit is a transfer, a hold or a payout. No processor ever answers, so a remote payout stays pending.
func (t *tenant) debit(o *operation, hour int) string {
	r := o.request
	if refusal := t.guard(r); refusal != "" {
		return refusal
	}
	switch {
	case r.route == "transfer":
		t.books.spread(r.from, r.parts(r.to), r.currency)
	case r.route == "hold":
		o.payment = t.authorize(r, "held:"+r.from, hour)
		t.holds = append(t.holds, o.payment)
		t.books.post(r.from, o.payment.source, r.currency, r.amount)
	case r.remote:
		t.books.post(r.from, "pending:payouts", r.currency, r.amount)
		return "pending"
	default:
		o.paidOut = parts{r.from: r.amount}
		t.books.post(r.from, external, r.currency, r.amount)
	}
	return ""
}

type split struct {
	account string
	amount  int64
}

// parts is an amount by account.
type parts map[string]int64

// parts gives the splits their amounts, and one more account the rest.
func (r request) parts(rest string) parts { return partsOf(r.amount, r.splits[:], rest) }

func partsOf(whole int64, splits []split, rest string) parts {
	p := parts{rest: whole}
	for _, s := range splits {
		p[rest] -= s.amount
		p[s.account] += s.amount
	}
	return p
}

func (p parts) add(other parts, sign int64) {
	for name, amount := range other {
		p[name] += sign * amount
	}
}

// rounding shares an amount in proportion to what each account has left. Who gets the odd units is the ledger's choice.
type rounding func(amount int64, left parts, rest string) parts

type (
	holding  struct{ account, currency string }
	sides    struct{ debits, credits int64 }
	turnover map[holding]sides
)

func (s sides) net() int64 { return s.credits - s.debits }

func (t turnover) post(debit, credit, currency string, amount int64) {
	if amount > 0 {
		debited, credited := holding{debit, currency}, holding{credit, currency}
		t[debited] = sides{t[debited].debits + amount, t[debited].credits}
		t[credited] = sides{t[credited].debits, t[credited].credits + amount}
	}
}

func (t turnover) spread(debit string, credits parts, currency string) {
	for credit, amount := range credits {
		t.post(debit, credit, currency, amount)
	}
}
