package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"time"

	"daybook/cmd/daybook/metrics"
	"daybook/commands"
	"daybook/projections/webhooks"
)

type webhookFlags struct {
	Allow     []netip.Prefix  `placeholder:"CIDR" help:"Let webhooks call these loopback, private or other addresses that are not public."`
	Timeout   time.Duration   `default:"15s" help:"How long to wait for each call to a webhook endpoint."`
	Retries   []time.Duration `default:"5s,5m,30m,2h,5h,10h,14h,20h,24h" help:"The pause before each retry of a delivery."`
	Retention time.Duration   `default:"720h" help:"How long a finished delivery is kept, and can be replayed."`
}

func (f webhookFlags) validate() error {
	switch {
	case f.Timeout < time.Millisecond || f.Timeout > time.Minute:
		return errors.New("--webhook-timeout must be from 1ms to 1m")
	case len(f.Retries) == 0 || len(f.Retries) > webhooks.MaxRetries || slices.Min(f.Retries) < time.Millisecond || slices.Max(f.Retries) > webhooks.MaxPause:
		return fmt.Errorf("--webhook-retries must be 1 to %d pauses, each from 1ms to 24h", webhooks.MaxRetries)
	case f.Retention < time.Millisecond:
		return errors.New("--webhook-retention must be at least 1ms")
	}
	return nil
}

func (f webhookFlags) sender(ctx context.Context, s *storage, ledger *commands.Ledger, meters *metrics.Meters, log *slog.Logger) (*webhooks.Sender, error) {
	return webhooks.NewSender(ctx, webhooks.Config{
		Pool: s.pool, Store: s.store, Vault: s.vault, Timeout: f.Timeout, Schedule: f.Retries, Log: log,
		Gone: ledger.EndpointGone, Attempted: meters.WebhookAttempted,
		Guard: webhooks.Guard{Allow: f.Allow, Resolver: net.DefaultResolver, Dialer: new(net.Dialer)},
	})
}
