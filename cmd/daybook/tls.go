package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// rereadCertificate is how soon a renewed certificate is served.
const rereadCertificate = time.Second

type tlsFlags struct {
	Cert string `type:"existingfile" and:"tls" placeholder:"FILE" help:"Serve HTTPS with this PEM certificate chain. A renewed one is picked up without a restart."`
	Key  string `type:"existingfile" and:"tls" placeholder:"FILE" help:"The certificate's private key."`
}

func (f tlsFlags) scheme() string {
	if f.Cert == "" {
		return "http"
	}
	return "https"
}

// listen speaks TLS if there is a certificate.
func (f tlsFlags) listen(ctx context.Context, address string, log *slog.Logger) (net.Listener, error) {
	config, err := f.config(log)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	if config == nil {
		return listener, nil
	}
	return tls.NewListener(listener, config), nil
}

// config keeps the last good pair while the files do not make one, as between the two writes of a renewal.
func (f tlsFlags) config(log *slog.Logger) (*tls.Config, error) {
	if f.Cert == "" {
		return nil, nil
	}
	var current atomic.Pointer[tls.Certificate]
	load := func() error {
		pair, err := tls.LoadX509KeyPair(f.Cert, f.Key)
		if err == nil {
			current.Store(&pair)
		}
		return err
	}
	reread := rate.Sometimes{Interval: rereadCertificate}
	certificate := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		reread.Do(func() {
			if err := load(); err != nil {
				log.Warn("keeping the earlier certificate", "error", err)
			}
		})
		return current.Load(), nil
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: certificate}, load()
}
