package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"daybook/cmd/daybook/connlimit"
)

const (
	shutdownGrace = 20 * time.Second
)

type serveCommand struct {
	Listen    string `default:"127.0.0.1:8080" help:"Host and port of the API."`
	RateLimit int    `default:"50000" help:"Commands a second, and queries a second, for each tenant on this node."`
	Sandbox   bool   `help:"Run a sandbox processor for the demo tenant. Only with the private PostgreSQL."`

	CheckpointInterval time.Duration `default:"1h" help:"How often to publish a signed checkpoint of each tenant that has new events. 0 publishes none."`

	ProcessorTimeout time.Duration `group:"Processors" default:"15s" help:"How long to wait for each call to a processor."`
	RecoveryDelay    time.Duration `group:"Processors" default:"1s" help:"The pause after the first inconclusive call. It doubles each time, up to 5 minutes."`
	RecoveryBudget   int           `group:"Processors" default:"20" help:"Inconclusive calls after which an unknown outcome is left to an operator."`
	NoDispatch       bool          `group:"Processors" help:"Call no processor or webhook endpoint. Commands are accepted, and left to another node."`

	ReviewInterval time.Duration `group:"Reconciliation" default:"10m" help:"How often to look for overdue settlements and possible duplicates."`
	OverdueAfter   time.Duration `group:"Reconciliation" default:"168h" help:"How long an operation may wait for its line in a settlement file."`

	MetricsListen string        `group:"Monitoring" placeholder:"HOST:PORT" help:"Serve Prometheus metrics here, at /metrics, with no key and no TLS."`
	StuckAfter    time.Duration `group:"Monitoring" default:"15m" help:"The age at which a pending or unknown operation counts as stuck."`

	TLS      tlsFlags     `embed:"" prefix:"tls-" group:"TLS"`
	NATS     natsFlags    `embed:"" prefix:"nats-" group:"NATS"`
	Webhooks webhookFlags `embed:"" prefix:"webhook-" group:"Webhooks"`
}

func (c *serveCommand) Validate() error {
	switch {
	case c.RateLimit < 1:
		return errors.New("--rate-limit must be at least 1")
	case c.CheckpointInterval != 0 && c.CheckpointInterval < time.Millisecond:
		return errors.New("--checkpoint-interval must be 0, or at least 1ms")
	case c.ProcessorTimeout < time.Millisecond || c.ProcessorTimeout > 45*time.Second:
		return errors.New("--processor-timeout must be from 1ms to 45s")
	case c.RecoveryDelay < time.Millisecond || c.RecoveryDelay > 5*time.Minute:
		return errors.New("--recovery-delay must be from 1ms to 5m")
	case c.RecoveryBudget < 1 || c.RecoveryBudget > 100:
		return errors.New("--recovery-budget must be from 1 to 100")
	case c.ReviewInterval <= 0 || c.OverdueAfter <= 0:
		return errors.New("--review-interval and --overdue-after must be above zero")
	case c.StuckAfter <= 0:
		return errors.New("--stuck-after must be above zero")
	}
	return errors.Join(c.NATS.validate(), c.Webhooks.validate())
}

func (c *serveCommand) Run(ctx context.Context, flags storageFlags, log *slog.Logger) error {
	go tuneCollector(ctx)
	if c.Sandbox && flags.DatabaseURL != "" {
		return errors.New("--sandbox is for the private PostgreSQL's demo tenant; run 'daybook sandbox' and add it as a processor")
	}
	if flags.DatabaseURL == "" || c.NATS.URL == "" {
		release, err := flags.DataDir.claim()
		if err != nil {
			return err
		}
		defer release()
	}
	listener, err := c.TLS.listen(ctx, c.Listen, log)
	if err != nil {
		return err
	}
	defer listener.Close()

	s, err := flags.open(ctx, log)
	if err != nil {
		return err
	}
	defer s.close()
	n, err := c.wire(ctx, s, flags.DataDir, log)
	if err != nil {
		return err
	}
	if c.MetricsListen != "" {
		address, err := s.serveAside(ctx, c.MetricsListen, n.meters.Handler(), log.With("component", "metrics"))
		if err != nil {
			return fmt.Errorf("--metrics-listen: %w", err)
		}
		log.Info("serving metrics", "address", address.String())
	}
	if s.private != nil {
		if err := c.welcome(ctx, s, flags.DataDir, n.handler, listener.Addr(), log); err != nil {
			return err
		}
	}
	stop := inBackground(ctx, n.workers...)
	defer stop()
	log.Info("listening", "address", listener.Addr().String(), "version", thisBuild().Version)
	defer func() {
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		n.ledger.Close(grace)
	}()
	group, serving := errgroup.WithContext(ctx)
	group.Go(func() error { return flags.nameSecret(s.vault.Watch(serving, log)) })
	group.Go(func() error { return serveHTTP(serving, listener, n.handler, log) })
	return group.Wait()
}

// serveAside serves plain HTTP on a further address, until the storage closes.
func (s *storage) serveAside(ctx context.Context, address string, handler http.Handler, log *slog.Logger) (net.Addr, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	s.onClose(inBackground(ctx, func(ctx context.Context) {
		if err := serveHTTP(ctx, listener, handler, log); err != nil {
			log.Error("no longer serving", "address", listener.Addr().String(), "error", err)
		}
	}))
	return listener.Addr(), nil
}

// serveHTTP serves until ctx ends, and then until the requests in progress are answered.
func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       20 * time.Second,
		WriteTimeout:      time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    16 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	listener = connlimit.Limit(server, listener, maxConnections)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		log.Info("shutting down")
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		if server.Shutdown(grace) != nil {
			log.Warn("cutting off the requests that are still in progress")
		}
		return server.Close()
	})
	return group.Wait()
}
