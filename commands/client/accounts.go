package client

import (
	"context"

	"daybook/domain"
)

// OpenAccount opens an account, which other commands may then name.
func (c *Client) OpenAccount(ctx context.Context, key domain.IdempotencyKey, command domain.OpenAccount) (Result, error) {
	return c.run(ctx, key, "/v1/accounts", command)
}

// Transfer moves money between accounts.
func (c *Client) Transfer(ctx context.Context, key domain.IdempotencyKey, command domain.Transfer) (Result, error) {
	return c.run(ctx, key, "/v1/transfers", command)
}

// Hold sets a transfer's money aside. The hold's ID is the result's Hold.ID.Stream.
func (c *Client) Hold(ctx context.Context, key domain.IdempotencyKey, command domain.Hold) (Result, error) {
	return c.run(ctx, key, "/v1/holds", command)
}

// CaptureHold moves some of a hold's money on.
func (c *Client) CaptureHold(ctx context.Context, key domain.IdempotencyKey, hold domain.HoldID, command domain.CaptureHold) (Result, error) {
	return c.run(ctx, key, "/v1/holds/"+hold.String()+"/captures", command)
}

// VoidHold releases what is not captured.
func (c *Client) VoidHold(ctx context.Context, key domain.IdempotencyKey, hold domain.HoldID) (Result, error) {
	return c.run(ctx, key, "/v1/holds/"+hold.String()+"/voids", domain.VoidHold{})
}

// Payout sends an account's money out through a processor.
func (c *Client) Payout(ctx context.Context, key domain.IdempotencyKey, command domain.Payout) (Result, error) {
	return c.run(ctx, key, "/v1/payouts", command)
}
