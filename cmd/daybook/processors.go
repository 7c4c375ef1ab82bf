package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"strings"

	"github.com/alecthomas/kong"

	"daybook/commands/processor"
	"daybook/commands/processor/gateway"
	"daybook/commands/processor/stripe"
	"daybook/domain"
)

func connectProcessor(kind domain.ProcessorKind, settings processor.Settings) (processor.Adapter, error) {
	switch kind {
	case domain.KindHTTP:
		return gateway.New(settings)
	case domain.KindStripe:
		return stripe.New(settings)
	default:
		return nil, fmt.Errorf("this release has no adapter of kind %q", kind)
	}
}

type processorName struct {
	Name   domain.Processor  `arg:"" help:"The processor's name, as payments give it."`
	Tenant domain.TenantName `required:"" placeholder:"NAME" help:"The tenant's name."`
}

// connectionFlags take secrets from files, since anyone on the machine can read a command line.
type connectionFlags struct {
	URL               string               `env:"DAYBOOK_PROCESSOR_URL" placeholder:"URL" help:"The processor's address. Required for the kind http."`
	AllowHTTP         bool                 `help:"Allow an address without TLS that is not on this machine."`
	SecretFile        kong.FileContentFlag `env:"DAYBOOK_PROCESSOR_SECRET_FILE" placeholder:"FILE" help:"Holds Stripe's API key, or for the kind http a shared secret of your own (whsec_…)."`
	WebhookSecretFile kong.FileContentFlag `placeholder:"FILE" help:"Holds Stripe's webhook secrets, one on each line."`
}

// apply changes the settings for which a flag is given.
func (f connectionFlags) apply(kind domain.ProcessorKind, settings *processor.Settings) error {
	switch {
	case kind == domain.KindExternal && (f.URL != "" || f.SecretFile != nil || f.WebhookSecretFile != nil):
		return errors.New("a processor of kind external is never called, and takes no address or secret")
	case kind == domain.KindHTTP && f.WebhookSecretFile != nil:
		return errors.New("a processor of kind http signs webhooks with its shared secret, and takes no --webhook-secret-file")
	case f.WebhookSecretFile != nil && len(strings.Fields(string(f.WebhookSecretFile))) == 0:
		return errors.New("--webhook-secret-file is empty")
	case !f.AllowHTTP && inTheClear(f.URL):
		return errors.New("--url would send secrets without TLS; use https, or give --allow-http for a network that you trust")
	}
	if f.URL != "" {
		settings.URL = f.URL
	}
	if f.SecretFile != nil {
		settings.Secret = strings.TrimSpace(string(f.SecretFile))
	}
	if f.WebhookSecretFile != nil {
		settings.WebhookSecrets = strings.Fields(string(f.WebhookSecretFile))
	}
	if kind == domain.KindHTTP {
		settings.WebhookSecrets = []string{settings.Secret}
	}
	return nil
}

func inTheClear(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" {
		return false // the adapter judges what is no URL at all
	}
	ip, _ := netip.ParseAddr(parsed.Hostname())
	return !ip.IsLoopback() && parsed.Hostname() != "localhost"
}

type addProcessorCommand struct {
	processorName
	Kind domain.ProcessorKind `required:"" enum:"external,http,stripe" placeholder:"KIND" help:"One of ${enum}."`
	connectionFlags
}

func (c *addProcessorCommand) Run(ctx context.Context, flags storageFlags, log *slog.Logger) error {
	var settings processor.Settings
	switch {
	case c.Kind == domain.KindStripe && (c.SecretFile == nil || c.WebhookSecretFile == nil):
		return errors.New("a processor of kind stripe needs --secret-file and --webhook-secret-file")
	case c.Kind == domain.KindHTTP && c.URL == "":
		return errors.New("a processor of kind http needs --url")
	case c.Kind == domain.KindHTTP:
		settings.Secret = gateway.NewSecret()
	}
	if err := c.apply(c.Kind, &settings); err != nil {
		return err
	}
	return flags.withTenant(ctx, log, c.Tenant, func(s *storage, tenant domain.TenantID) error {
		err := s.processors().Add(ctx, operator(), tenant, c.Name, c.Kind, settings)
		if err == nil && c.Kind == domain.KindHTTP {
			_, err = fmt.Println(settings.Secret)
		}
		return err
	})
}

type updateProcessorCommand struct {
	processorName
	connectionFlags
	RotateSecret bool `help:"For the kind http: replace the shared secret, and print the new one."`
	Enable       bool `help:"Take new payments again."`
}

func (c *updateProcessorCommand) Run(ctx context.Context, flags storageFlags, log *slog.Logger) error {
	if c.URL == "" && c.SecretFile == nil && c.WebhookSecretFile == nil && !c.RotateSecret && !c.Enable {
		return errors.New("nothing to change; see 'daybook processors update --help'")
	}
	rotated := gateway.NewSecret()
	change := func(kind domain.ProcessorKind, settings *processor.Settings) error {
		if c.RotateSecret && (kind != domain.KindHTTP || c.SecretFile != nil) {
			return errors.New("--rotate-secret is for a processor of kind http, and replaces --secret-file")
		} else if c.RotateSecret {
			settings.Secret = rotated
		}
		return c.apply(kind, settings)
	}
	return flags.withTenant(ctx, log, c.Tenant, func(s *storage, tenant domain.TenantID) error {
		err := s.processors().Update(ctx, operator(), tenant, c.Name, c.Enable, change)
		if err == nil && c.RotateSecret {
			_, err = fmt.Println(rotated)
		}
		return err
	})
}

type disableProcessorCommand struct{ processorName }

func (c *disableProcessorCommand) Run(ctx context.Context, flags storageFlags, log *slog.Logger) error {
	return flags.withTenant(ctx, log, c.Tenant, func(s *storage, tenant domain.TenantID) error {
		return s.processors().Disable(ctx, operator(), tenant, c.Name)
	})
}
