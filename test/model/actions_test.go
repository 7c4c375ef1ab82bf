package model

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"
)

var (
	// Small amounts often add up to a payment's or a balance exactly.
	amounts    = rapid.SampledFrom([]int64{1, 2, 3, 4, 5, 6, 10, 999_999_999_999_999})
	currencies = rapid.SampledFrom([]string{"USD", "USD", "JPY"})
	// Every run opens all of these but the last at its start.
	accountNames = []string{"shop", "main", "fee", "late"}
)

func (r *run) actions() map[string]func(*rapid.T) {
	return map[string]func(*rapid.T){
		"create": r.create, "capture": r.change("payment.capture"), "void": r.change("payment.void"),
		"refund": r.change("payment.refund"), "transfer": r.debit("transfer"), "payout": r.debit("payout"),
		"hold": r.debit("hold"), "hold capture": r.change("hold.capture"), "hold void": r.change("hold.void"),
		"repeat": r.repeat, "wait": r.wait,
		"rarity": func(t *rapid.T) { pick(t, r.reverse, r.setUp, r.adjust, r.change("payment.dispute"))(t) },
	}
}

func oneIn(t *rapid.T, n int, label string) bool { return rapid.IntRange(1, n).Draw(t, label) == n }

// latest favours the end of a list.
func latest[T any](t *rapid.T, items []T) T { return items[len(items)-1-index(t, items)] }

// offer sends a request, mostly by its owner and under a new key, and otherwise under one that all routes and tenants share.
func (r *run) offer(t *rapid.T, owner *tenant, request request) {
	if owner == nil || oneIn(t, 6, "by anyone") {
		owner = pick(t, r.tenants...)
	}
	key := fmt.Sprint(len(r.sent))
	if oneIn(t, 4, "shared key") {
		key = pick(t, "a", "b")
	}
	r.submit(t, submission{owner, key, request})
}

func accountBeside(t *rapid.T, taken ...string) string {
	free := slices.DeleteFunc(slices.Clone(accountNames), func(name string) bool { return slices.Contains(taken, name) })
	if !oneIn(t, 5, "perhaps not open") {
		free = slices.DeleteFunc(free, func(name string) bool { return name == "late" && len(free) > 1 })
	}
	return pick(t, free...)
}

// drawSplits may name the account that takes the rest, and may leave it nothing.
func (r *request) drawSplits(t *rapid.T) {
	left := r.amount
	for i := range rapid.IntRange(0, len(r.splits)).Draw(t, "splits") {
		if left > 0 {
			r.splits[i] = split{accountBeside(t, r.from, r.splits[0].account), min(left, pick(t, 1, 2, r.amount/3+1))}
			left -= r.splits[i].amount
		}
	}
}

func (r *run) drawExpiry(t *rapid.T) int {
	if rapid.Bool().Draw(t, "has expiry") {
		return max(1, r.hour+rapid.IntRange(0, 4).Draw(t, "life"))
	}
	return 0
}

func (r *run) create(t *rapid.T) {
	request := request{
		route: "payment", to: accountBeside(t), amount: amounts.Draw(t, "amount"), currency: currencies.Draw(t, "currency"),
		manual: !oneIn(t, 2, "sale"), expires: r.drawExpiry(t),
	}
	request.drawSplits(t)
	r.offer(t, nil, request)
}

func (r *run) change(route string) func(*rapid.T) {
	return func(t *rapid.T) {
		request := request{route: route, payment: latest(t, r.payments)}
		if route == "hold.capture" || route == "hold.void" {
			request.payment = latest(t, r.holds)
		}
		switch route {
		case "payment.capture", "hold.capture", "payment.refund":
			request.amount, request.final = amounts.Draw(t, "amount"), route != "payment.refund" && oneIn(t, 3, "final")
			if oneIn(t, 3, "own splits") {
				request.drawSplits(t)
			}
		case "payment.dispute":
			request.amount = amounts.Draw(t, "amount")
		}
		r.offer(t, request.payment.owner, request)
	}
}

func (r *run) debit(route string) func(*rapid.T) {
	return func(t *rapid.T) {
		request := request{route: route, from: accountBeside(t), amount: amounts.Draw(t, "amount"), currency: currencies.Draw(t, "currency")}
		if route == "payout" {
			request.remote = oneIn(t, 2, "remote")
		} else {
			request.to = accountBeside(t, request.from)
			request.drawSplits(t)
		}
		if route == "hold" {
			request.expires = r.drawExpiry(t)
		}
		r.offer(t, nil, request)
	}
}

func (r *run) reverse(t *rapid.T) {
	r.offer(t, nil, request{route: "operation.reversal", target: latest(t, r.targets)})
}

func (r *run) setUp(t *rapid.T) {
	request := request{route: pick(t, "account.change", "account"), from: pick(t, accountNames...)}
	request.settings = account{overdraft: pick[int64](t, -1, 5, 0), frozen: request.route != "account" && oneIn(t, 2, "frozen")}
	if request.route == "account" && !oneIn(t, 3, "any name") {
		request.from = "late"
	}
	r.offer(t, nil, request)
}

func (r *run) adjust(t *rapid.T) {
	request := request{route: "adjustment", from: "bank:external", to: accountBeside(t), amount: amounts.Draw(t, "amount"), currency: "USD"}
	if oneIn(t, 2, "takes away") {
		request.from, request.to = request.to, request.from
	}
	r.offer(t, nil, request)
}

func (r *run) repeat(t *rapid.T) { r.submit(t, latest(t, r.sent)) }
