// Package localnats runs NATS with JetStream inside this process.
package localnats

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"daybook/projections/fanout"
)

const (
	startTimeout   = time.Minute
	relayUser      = "relay"
	subscriberUser = "daybook"
	// maxStore leaves subscribers' own streams as much as Daybook's. NATS's default, a share of
	// the disk that is free at the start, would refuse Daybook's stream on a disk that is nearly full.
	maxStore = 2 * fanout.EmbeddedBytes
)

// Config says where NATS keeps its streams, and who else may connect.
type Config struct {
	Dir string
	// Listen is a host and port. If it is empty, only this process can connect.
	Listen string
	// Password is the subscribers'.
	Password string
	Log      *slog.Logger
}

// Server is a running NATS.
type Server struct {
	server        *server.Server
	config        Config
	relayPassword string
	stopWatching  context.CancelFunc
	watching      sync.WaitGroup
}

// Start returns once NATS accepts connections.
func Start(config Config) (*Server, error) {
	s := &Server{config: config, relayPassword: rand.Text()}
	options, err := s.options()
	if err != nil {
		return nil, err
	}
	if s.server, err = server.NewServer(options); err != nil {
		return nil, fmt.Errorf("set up NATS: %w", err)
	}
	log := &logger{log: config.Log.With("component", "nats"), fatal: make(chan error, 1)}
	s.server.SetLogger(log, false, false)
	s.server.Start()
	ctx, cancel := context.WithCancel(context.Background())
	s.stopWatching = cancel
	if err := s.awaitReady(log.fatal); err != nil {
		s.Close()
		return nil, fmt.Errorf("start NATS: %w", err)
	}
	s.watching.Go(func() { s.watch(ctx) })
	return s, nil
}

func (s *Server) options() (*server.Options, error) {
	// Subscribers may use JetStream freely, but only the relay may say that money moved.
	noForging := &server.Permissions{Publish: &server.SubjectPermission{Deny: []string{"daybook.>"}}}
	options := &server.Options{
		JetStream: true, JetStreamMaxStore: maxStore, StoreDir: s.config.Dir, NoSigs: true, DontListen: s.config.Listen == "",
		Users: []*server.User{
			{Username: relayUser, Password: s.relayPassword},
			{Username: subscriberUser, Password: s.config.Password, Permissions: noForging},
		},
	}
	if options.DontListen {
		return options, nil
	}
	address, err := net.ResolveTCPAddr("tcp", s.config.Listen)
	if err != nil {
		return nil, fmt.Errorf("--nats-listen: %w", err)
	}
	if options.Port = address.Port; address.Port == 0 {
		options.Port = server.RANDOM_PORT
	}
	if address.IP != nil {
		options.Host = address.IP.String()
	}
	return options, nil
}

func (s *Server) awaitReady(fatal <-chan error) error {
	for deadline := time.Now().Add(startTimeout); time.Now().Before(deadline); {
		select {
		case err := <-fatal:
			return err
		default:
		}
		if s.server.ReadyForConnections(100 * time.Millisecond) {
			return nil
		}
	}
	return errors.New("it did not become ready")
}

// RelayOptions connect to the server from inside the process, with the right to publish events.
func (s *Server) RelayOptions() []nats.Option {
	return []nats.Option{nats.InProcessServer(s.server), nats.UserInfo(relayUser, s.relayPassword)}
}

// URL holds the subscribers' credentials. It is empty if the server does not listen.
func (s *Server) URL() string {
	address, listening := s.server.Addr().(*net.TCPAddr)
	if !listening {
		return ""
	}
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host = "localhost"
	}
	return (&url.URL{
		Scheme: "nats", User: url.UserPassword(subscriberUser, s.config.Password), Host: net.JoinHostPort(host, strconv.Itoa(address.Port)),
	}).String()
}

// Close stops the server and waits for it.
func (s *Server) Close() {
	s.stopWatching()
	s.watching.Wait()
	s.server.Shutdown()
	s.server.WaitForShutdown()
}
