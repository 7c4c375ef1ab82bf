package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"

	"daybook/domain"
)

// waves is how often the demo imports a settlement file.
const waves = 6

const commission domain.Account = "revenue:commission"

var (
	sellers    = []domain.Account{"seller:ceramics", "seller:prints", "seller:textiles"}
	currencies = []domain.Currency{"USD", "USD", "USD", "USD", "USD", "USD", "EUR", "EUR", "GBP", "JPY"}
	goods      = []string{"Stoneware bowls", "Linen tablecloth", "Framed print", "Wool blanket", "Teapot", "Gift card"}
)

// trade spreads the orders over a time, so that the charts have a shape. The faults run beside them.
func (s *shop) trade(ctx context.Context, orders int, over time.Duration) error {
	if err := s.openAccounts(ctx); err != nil {
		return err
	}
	group, trading := errgroup.WithContext(ctx)
	for _, story := range []func(context.Context) error{s.faults, s.repeats, s.disputes, s.moveFunds, s.disagree} {
		group.Go(func() error { return story(trading) })
	}
	group.Go(func() error { return s.orders(trading, orders, over) })
	if err := group.Wait(); err != nil {
		return err
	}
	return s.settle(ctx)
}

// orders does not pause after a repeat, which the charts will not show.
func (s *shop) orders(ctx context.Context, count int, over time.Duration) error {
	due := time.Now()
	for n := range count {
		repeat, err := s.order(ctx, n)
		if err == nil && n > 0 && n%(count/waves) == 0 {
			err = s.settle(ctx)
		}
		if err != nil {
			return err
		}
		if !repeat {
			due = due.Add(over / time.Duration(count))
			time.Sleep(time.Until(due))
		}
	}
	return nil
}

func (s *shop) openAccounts(ctx context.Context) error {
	accounts := []domain.OpenAccount{
		{Name: commission, Type: domain.Revenue},
		{Name: "reserve", Overdraft: domain.Overdraft{Limits: map[domain.Currency]domain.Amount{"USD": 50_000}}},
	}
	for _, seller := range sellers {
		accounts = append(accounts, domain.OpenAccount{Name: seller})
	}
	for _, account := range accounts {
		if err := staged(s.OpenAccount(ctx, keyOf("open-%s", account.Name), account)); err != nil {
			return err
		}
	}
	return nil
}

// order makes the nth ordinary order, which is the same on every run.
func (s *shop) order(ctx context.Context, n int) (repeat bool, err error) {
	random := rand.New(rand.NewPCG(2027, uint64(n)))
	number := 1001 + n
	sale := domain.CreatePayment{
		Amount: domain.Amount(2500 * math.Exp(random.Float64()*2.6)), Currency: currencies[random.IntN(len(currencies))], Processor: sandbox,
		Reference: fmt.Sprint("ORD-", number), Description: goods[random.IntN(len(goods))],
		Metadata: domain.Metadata{"channel": []string{"web", "app", "store"}[random.IntN(3)]},
	}
	if random.IntN(3) == 0 {
		sale.Account, sale.Splits = sellers[random.IntN(len(sellers))], domain.Splits{{Account: commission, Amount: sale.Amount / 10}}
	}
	fate := random.IntN(100)
	if fate < 12 {
		sale.Capture = domain.CaptureManual
	} else if fate < 17 {
		sale.PaymentMethod = "decline"
	}
	made, err := s.Create(ctx, keyOf("order-%d", number), sale)
	if err != nil {
		return false, staged(made, err)
	}
	switch id := made.Payment.ID; {
	case fate < 6:
		err = staged(s.Capture(ctx, keyOf("shipment-%d", number), id, domain.Capture{Amount: sale.Amount / 2}))
	case fate < 9:
		err = staged(s.Void(ctx, keyOf("cancel-%d", number), id, domain.Void{}))
	case fate >= 94:
		err = staged(s.Refund(ctx, keyOf("return-%d", number), id, domain.Refund{Amount: sale.Amount, Reason: "Returned within 30 days"}))
	case fate >= 84:
		err = staged(s.Refund(ctx, keyOf("return-%d", number), id, domain.Refund{Amount: sale.Amount / 4, Reason: "One item arrived damaged"}))
	}
	return made.Replayed, err
}

// moveFunds takes a seller's money through a transfer, holds and payouts.
func (s *shop) moveFunds(ctx context.Context) error {
	seller := sellers[0]
	wholesale := domain.CreatePayment{Amount: 48_000, Currency: "USD", Processor: sandbox, Account: seller, Reference: "WHOLESALE-17"}
	if _, err := s.Create(ctx, keyOf("wholesale"), wholesale); err != nil {
		return err
	}
	transfer := func(to domain.Account, amount domain.Amount, reference string) domain.Transfer {
		return domain.Transfer{From: seller, To: to, Amount: amount, Currency: "USD", Reference: reference}
	}
	for _, t := range []domain.Transfer{transfer(commission, 2900, "PLAN-FEE"), transfer("reserve", 5000, "RESERVE"), transfer("reserve", 900_000_000, "TOO-MUCH")} {
		if err := staged(s.Transfer(ctx, keyOf("transfer-%s", t.Reference), t)); err != nil {
			return err
		}
	}
	held, err := s.Hold(ctx, keyOf("hold"), domain.Hold{Transfer: transfer(domain.MainAccount, 6000, "SHIPPING-LABELS")})
	if err != nil {
		return err
	}
	if err := staged(s.CaptureHold(ctx, keyOf("hold-capture"), held.Hold.ID.Stream, domain.CaptureHold{Amount: 2250})); err != nil {
		return err
	}
	for i, destination := range []string{"bank_7", "bank_7,lose_reply", "bank_9,payout_fails_late=2s", "bank_7,pending"} {
		payout := domain.Payout{Account: seller, Amount: domain.Amount(7500 - 1100*i), Currency: "USD", Processor: sandbox, Destination: destination, Reference: fmt.Sprint("WEEK-", i+1)}
		if err := staged(s.hasty.Payout(ctx, keyOf("payout-%d", i+1), payout)); err != nil {
			return err
		}
	}
	return nil
}
