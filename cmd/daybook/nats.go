package main

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/time/rate"

	"daybook/cmd/daybook/localnats"
)

type natsFlags struct {
	Listen      string `xor:"nats" placeholder:"HOST:PORT" help:"Let subscribers reach the embedded NATS here. Its URL, with credentials, is written to nats.url in the data directory."`
	URL         string `xor:"nats" placeholder:"URL,..." help:"Use this NATS, not an embedded one. It may hold a user and password, or a token."`
	Credentials string `type:"existingfile" placeholder:"FILE" help:"A NATS credentials file."`
	CA          string `type:"existingfile" placeholder:"FILE" help:"Require TLS, and trust these certificates."`
	Cert        string `type:"existingfile" and:"nats-cert" placeholder:"FILE" help:"A client certificate."`
	Key         string `type:"existingfile" and:"nats-cert" placeholder:"FILE" help:"The client certificate's key."`
	Replicas    int    `default:"1" help:"Copies of the stream, if Daybook has to create it."`
}

func (f natsFlags) validate() error {
	switch {
	case f.Replicas < 1 || f.Replicas > 5:
		return errors.New("--nats-replicas must be from 1 to 5")
	case f.URL == "" && (f.Replicas > 1 || f.Credentials+f.CA+f.Cert != ""):
		return errors.New("--nats-replicas, --nats-credentials, --nats-ca and --nats-cert need --nats-url")
	}
	return nil
}

// connect returns a connection that keeps trying for ever, so NATS need not be up yet. It closes with the storage.
func (f natsFlags) connect(s *storage, dir dataDir, log *slog.Logger) (*nats.Conn, error) {
	complaints := rate.Sometimes{Interval: time.Minute}
	options := append(f.securityOptions(),
		nats.Name("daybook"), nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(500*time.Millisecond), nats.PingInterval(3*time.Second),
		nats.ReconnectBufSize(-1), // the log is the buffer
		nats.ReconnectErrHandler(func(_ *nats.Conn, err error) {
			complaints.Do(func() { log.Warn("cannot connect to NATS", "error", err) })
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reports an error", "error", err) }),
	)
	if f.URL == "" {
		embedded, err := f.embed(s, dir, log)
		if err != nil {
			return nil, err
		}
		options = append(options, embedded.RelayOptions()...)
	}
	conn, err := nats.Connect(f.URL, options...)
	if _, malformed := errors.AsType[*url.Error](err); malformed {
		return nil, errors.New("--nats-url is not a valid URL") // the parser's message would quote the password
	} else if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	s.onClose(conn.Close)
	return conn, nil
}

func (f natsFlags) securityOptions() []nats.Option {
	var options []nats.Option
	if f.Credentials != "" {
		options = append(options, nats.UserCredentials(f.Credentials))
	}
	if f.CA != "" {
		options = append(options, nats.RootCAs(f.CA))
	}
	if f.Cert != "" {
		options = append(options, nats.ClientCert(f.Cert, f.Key))
	}
	return options
}

func (f natsFlags) embed(s *storage, dir dataDir, log *slog.Logger) (*localnats.Server, error) {
	password, err := dir.readOrCreate(natsPasswordFile, drawSecret())
	if err != nil {
		return nil, err
	} else if password == "" {
		return nil, fmt.Errorf("%s is empty; delete it to have a password drawn", dir.path(natsPasswordFile))
	}
	embedded, err := localnats.Start(localnats.Config{Dir: dir.path(natsFolder), Listen: f.Listen, Password: password, Log: log})
	if err != nil {
		return nil, err
	}
	s.onClose(embedded.Close)
	if f.Listen == "" {
		return embedded, nil
	}
	return embedded, dir.replace(natsURLFile, embedded.URL())
}
