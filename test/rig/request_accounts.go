package rig

import (
	"daybook/domain"
)

// Open asks for an account with the default settings, under its name as the key.
func Open(name domain.Account) Request {
	return Post(string(name), "/v1/accounts", domain.OpenAccount{Name: name})
}

// Transfer moves USD between accounts.
func Transfer(key string, from, to domain.Account, amount domain.Amount, splits ...domain.Split) Request {
	return Post(key, "/v1/transfers", domain.Transfer{From: from, To: to, Amount: amount, Currency: "USD", Splits: splits})
}

// Hold sets such a transfer's money aside.
func Hold(key string, from, to domain.Account, amount domain.Amount, splits ...domain.Split) Request {
	return Post(key, "/v1/holds", Transfer(key, from, to, amount, splits...).Body)
}

// CaptureHold takes some of a hold and leaves the rest.
func CaptureHold(key string, hold domain.Subject, amount domain.Amount) Request {
	return Post(key, HoldPath(hold)+"/captures", domain.CaptureHold{Amount: amount})
}

// VoidHold releases what is not captured.
func VoidHold(key string, hold domain.Subject) Request {
	return Post(key, HoldPath(hold)+"/voids", nil)
}

// Payout records USD that left an account through the external processor.
func Payout(key string, account domain.Account, amount domain.Amount) Request {
	return Post(key, "/v1/payouts", domain.Payout{Account: account, Amount: amount, Currency: "USD", Processor: domain.ExternalProcessor})
}

// HoldPath is where the API keeps a hold.
func HoldPath(id domain.Subject) string { return "/v1/holds/" + id.String() }
