package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"runtime/debug"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	shutdownGrace = 20 * time.Second
	// The live heap is a few megabytes, so at Go's default the collector would run all the time.
	gcPercent = 400
)

type serveCommand struct {
	Listen    string    `default:"127.0.0.1:8080" help:"Host and port of the API."`
	RateLimit int       `default:"50000" help:"Commands a second, and queries a second, for each tenant on this node."`
	NATS      natsFlags `embed:"" prefix:"nats-" group:"NATS"`
}

func (c *serveCommand) Validate() error {
	if c.RateLimit < 1 {
		return errors.New("--rate-limit must be at least 1")
	}
	return c.NATS.validate()
}

func (c *serveCommand) Run(ctx context.Context, flags storageFlags, log *slog.Logger) error {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if flags.DatabaseURL == "" || c.NATS.URL == "" {
		release, err := flags.DataDir.claim()
		if err != nil {
			return err
		}
		defer release()
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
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
	stop := inBackground(ctx, n.workers...)
	defer stop()

	if s.private != nil {
		if err := welcome(ctx, s, flags.DataDir, listener.Addr()); err != nil {
			return err
		}
	}
	log.Info("listening", "address", listener.Addr().String())
	return serveHTTP(ctx, listener, n.handler, log)
}

// serveHTTP serves until ctx ends, and then until the requests in progress are answered.
func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       20 * time.Second,
		WriteTimeout:      time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    32 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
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
