package model

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"daybook/commands"
	"daybook/domain"
)

const acquirerName domain.Processor = "acquirer"

// send puts a request into the ledger's terms, spelled in one of the ways that mean the same.
func (r *run) send(t *rapid.T, s submission) (commands.Result, error) {
	ctx, intent := t.Context(), commands.Intent{Tenant: r.ids[s.tenant], Actor: "model", Key: domain.IdempotencyKey(s.key)}
	otherwise, moves := rapid.Bool().Draw(t, "spelled otherwise"), s.transfer()
	if otherwise {
		moves.Currency = domain.Currency(strings.ToLower(s.currency))
	}
	switch {
	case s.payment != nil:
		var subject domain.Subject
		require.NoError(t, subject.UnmarshalText([]byte(s.payment.id)))
		return r.ledger.Change(ctx, intent, subject, s.change(moves))
	case s.target != nil:
		var id domain.OperationID
		require.NoError(t, id.UnmarshalText([]byte(s.target.id)))
		return r.ledger.Reverse(ctx, intent, id, domain.Reverse{})
	case s.route == "payment":
		return r.ledger.Create(ctx, intent, s.create(moves, otherwise))
	case s.route == "adjustment":
		posting := domain.Posting{Debit: moves.From, Credit: moves.To, Amount: moves.Amount, Currency: moves.Currency}
		return r.ledger.Adjust(ctx, intent, domain.Adjust{Postings: []domain.Posting{posting}, Reason: "a test"})
	default:
		return r.ledger.OnAccount(ctx, intent, s.onAccount(moves))
	}
}

// transfer has the fields that most requests share.
func (r request) transfer() domain.Transfer {
	moves := domain.Transfer{From: domain.Account(r.from), To: domain.Account(r.to), Amount: domain.Amount(r.amount), Currency: domain.Currency(r.currency)}
	for _, s := range r.splits {
		if s.amount > 0 {
			moves.Splits = append(moves.Splits, domain.Split{Account: domain.Account(s.account), Amount: domain.Amount(s.amount)})
		}
	}
	return moves
}

func (r request) create(moves domain.Transfer, withDefaults bool) domain.CreatePayment {
	create := domain.CreatePayment{Amount: moves.Amount, Currency: moves.Currency, Processor: "external", Splits: moves.Splits}
	if withDefaults || moves.To != "main" {
		create.Account, create.Capture = moves.To, "automatic"
	}
	if r.manual {
		create.Capture = "manual"
	}
	if r.expires != 0 {
		create.ExpiresAt = new(timeOf(r.expires))
	}
	return create
}

func (r request) change(moves domain.Transfer) domain.Request {
	dispute := domain.DisputeReport{Reference: fmt.Sprint(r.amount), Status: "open", Movements: []domain.Movement{{ID: "out", Amount: -moves.Amount}}}
	return map[string]domain.Request{
		"payment.capture": domain.Capture{Amount: moves.Amount, Final: r.final, Splits: moves.Splits},
		"payment.void":    domain.Void{},
		"payment.refund":  domain.Refund{Amount: moves.Amount, Splits: moves.Splits},
		"payment.dispute": domain.RecordDispute{DisputeReport: dispute},
		"hold.capture":    domain.CaptureHold{Amount: moves.Amount, Final: r.final, Splits: moves.Splits},
		"hold.void":       domain.VoidHold{},
	}[r.route]
}

func (r request) onAccount(moves domain.Transfer) domain.AccountRequest {
	overdraft := domain.Overdraft{Unlimited: r.settings.overdraft < 0}
	if r.settings.overdraft > 0 {
		overdraft.Limits = map[domain.Currency]domain.Amount{"USD": domain.Amount(r.settings.overdraft)}
	}
	hold := domain.Hold{Transfer: moves}
	if r.expires != 0 {
		hold.ExpiresAt = new(timeOf(r.expires))
	}
	payout := domain.Payout{Account: moves.From, Amount: moves.Amount, Currency: moves.Currency, Processor: "external", Destination: "ba_1"}
	if r.remote {
		payout.Processor = acquirerName
	}
	return map[string]domain.AccountRequest{
		"account":        domain.OpenAccount{Name: moves.From, Overdraft: overdraft},
		"account.change": domain.ChangeAccount{Name: moves.From, Overdraft: &overdraft, Frozen: &r.settings.frozen},
		"transfer":       moves,
		"hold":           hold,
		"payout":         payout,
	}[r.route]
}
