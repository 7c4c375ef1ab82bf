package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"daybook/commands"
	"daybook/commands/processor"
	"daybook/commands/processor/gateway"
	"daybook/commands/processor/sandbox"
	"daybook/domain"
)

const demoSandbox domain.Processor = "sandbox"

type sandboxCommand struct {
	Listen     string               `default:"127.0.0.1:8081" env:"DAYBOOK_SANDBOX_LISTEN" help:"Host and port of the sandbox."`
	SecretFile kong.FileContentFlag `required:"" placeholder:"FILE" help:"Holds the shared secret that 'daybook processors add' printed."`
	WebhookURL string               `placeholder:"URL" help:"Where to send webhooks: Daybook's /v1/processors/TENANT/NAME/webhook."`
	Delay      time.Duration        `help:"Added to each operation."`
	StateFile  string               `placeholder:"FILE" help:"Keep the sandbox's books here, across restarts."`
}

func (c *sandboxCommand) Run(ctx context.Context, log *slog.Logger) error {
	box, listener, err := openSandbox(ctx, c.Listen, sandbox.Config{
		Secret: strings.TrimSpace(string(c.SecretFile)), WebhookURL: c.WebhookURL, Delay: c.Delay, StateFile: c.StateFile, Log: log,
	})
	if err != nil {
		return err
	}
	log.Info("listening", "address", listener.Addr().String())
	return serveSandbox(ctx, listener, box, log)
}

func openSandbox(ctx context.Context, address string, config sandbox.Config) (*sandbox.Sandbox, net.Listener, error) {
	box, err := sandbox.New(config)
	if err != nil {
		return nil, nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, nil, errors.Join(err, box.Close())
	}
	return box, listener, nil
}

// serveSandbox closes the sandbox as soon as ctx ends, or the shutdown would wait for its stalled calls.
func serveSandbox(ctx context.Context, listener net.Listener, box *sandbox.Sandbox, log *slog.Logger) error {
	context.AfterFunc(ctx, func() { _ = box.Close() })
	return serveHTTP(ctx, listener, box, log)
}

// startDemoSandbox runs a sandbox inside the server, until the storage closes, and makes it a processor of the demo tenant.
func startDemoSandbox(ctx context.Context, s *storage, dir dataDir, api http.Handler, log *slog.Logger) error {
	log = log.With("component", "sandbox")
	secret, err := dir.readOrCreate(sandboxSecretFile, gateway.NewSecret())
	if err != nil {
		return err
	}
	// Its webhooks have a way in of their own, since the API's certificate need not be good for a loopback address.
	path, webhooks := fmt.Sprintf("/v1/processors/%s/%s/webhook", demoTenant, demoSandbox), http.NewServeMux()
	webhooks.Handle(path, api)
	address, err := s.serveAside(ctx, "127.0.0.1:0", webhooks, log)
	if err != nil {
		return err
	}
	box, listener, err := openSandbox(ctx, "127.0.0.1:0", sandbox.Config{
		Secret: secret, StateFile: dir.path(sandboxStateFile), WebhookURL: "http://" + address.String() + path, Log: log,
	})
	if err != nil {
		return err
	}
	s.onClose(inBackground(ctx, func(ctx context.Context) {
		if err := serveSandbox(ctx, listener, box, log); err != nil {
			log.Error("the sandbox has stopped", "error", err)
		}
	}))

	settings := processor.Settings{URL: "http://" + listener.Addr().String(), Secret: secret, WebhookSecrets: []string{secret}}
	if err := connectDemoSandbox(ctx, s, settings); err != nil {
		return err
	}
	return dir.replace(sandboxURLFile, settings.URL)
}

// connectDemoSandbox points the processor at this start's port, unless someone has made it another processor.
func connectDemoSandbox(ctx context.Context, s *storage, ours processor.Settings) error {
	tenant, err := s.access().Tenant(ctx, demoTenant)
	if err != nil {
		return err
	}
	processors := s.processors()
	err = processors.Add(ctx, domain.SystemActor, tenant, demoSandbox, domain.KindHTTP, ours)
	if !errors.Is(err, commands.ErrProcessorExists) {
		return err
	}
	return processors.Update(ctx, domain.SystemActor, tenant, demoSandbox, false, func(_ domain.ProcessorKind, stored *processor.Settings) error {
		if stored.Secret != ours.Secret {
			return errors.New("the demo tenant has a processor of its own named sandbox; start with DAYBOOK_SANDBOX=false")
		}
		*stored = ours
		return nil
	})
}
