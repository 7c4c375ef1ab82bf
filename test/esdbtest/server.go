// Package esdbtest is a stand-in for EventStoreDB that speaks its gRPC protocol to
// the real client on loopback. It keeps the server's awkward habits, above all in
// what it does with a repeated event ID, and fails on request.
//
// It serves appends, reads, deletions and gossip. It has no subscriptions, filters,
// access lists, $maxAge or scavenging, and its speed says nothing of the real server's.
package esdbtest

import (
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/gossip"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
)

// RealServerVariable names the environment variable that holds a real server's connection string.
const RealServerVariable = "DAYBOOK_TEST_EVENTSTORE_URL"

// URL returns a connection string for a log that no other test uses: on the real
// server if RealServerVariable is set, and otherwise on a new test server.
func URL(t testing.TB) string {
	t.Helper()
	server := os.Getenv(RealServerVariable)
	switch {
	case server == "":
		return Start(t).URL()
	case strings.Contains(server, "?"):
		return server + "&log=test_" + rand.Text()
	default:
		return server + "?log=test_" + rand.Text()
	}
}

type settings struct {
	tls           bool
	user          *url.Userinfo
	commitTimeout time.Duration
	recentIDs     int
}

// Option changes how a server starts.
type Option func(*settings)

// WithTLS serves TLS under a new certificate, which the server's URL trusts.
func WithTLS() Option { return func(s *settings) { s.tls = true } }

// WithUser demands these credentials. It implies TLS, without which the client sends none.
func WithUser(name, password string) Option {
	return func(s *settings) { s.tls, s.user = true, url.UserPassword(name, password) }
}

// WithCommitTimeout sets how long a write may wait before it is answered with Aborted. The default is 2 s.
func WithCommitTimeout(d time.Duration) Option { return func(s *settings) { s.commitTimeout = d } }

// WithRecentIDs sets the size of the cache against which an append without a revision is checked.
func WithRecentIDs(n int) Option { return func(s *settings) { s.recentIDs = n } }

// Server is one node. The nodes of a cluster share their data, faults and counts.
type Server struct {
	*cluster
	port *port
	// dead is set while gossip says so.
	dead atomic.Bool
}

// Start runs an empty single-node cluster until the test ends.
func Start(t testing.TB, options ...Option) *Server {
	t.Helper()
	chosen := settings{commitTimeout: 2 * time.Second, recentIDs: 60_000}
	for _, option := range options {
		option(&chosen)
	}
	s := newCluster(t, chosen).startNode(t)
	s.Lead()
	return s
}

func (c *cluster) startNode(t testing.TB) *Server {
	t.Helper()
	s := &Server{cluster: c, port: listen(t)}
	server := grpc.NewServer(
		grpc.Creds(c.certificate.transport()),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
	)
	streams.RegisterStreamsServer(server, streamsService{node: s})
	gossip.RegisterGossipServer(server, gossipService{cluster: c})
	c.join(s)
	go func() { _ = server.Serve(s.port) }()
	t.Cleanup(server.Stop)
	return s
}

// Addr is the node's host and port.
func (s *Server) Addr() string { return s.port.Addr().String() }

// URL is the node's connection string. It has a query, so more settings can follow after "&".
func (s *Server) URL() string { return s.urlOf(s.Addr()) }

// Stop begins an outage: it breaks every connection, and each new one, until Restart.
func (s *Server) Stop() { s.port.shut() }

// Die is a Stop of which the other nodes know. If this one leads, they still refer clients to it until another does.
func (s *Server) Die() {
	s.dead.Store(true)
	s.Stop()
}

// Restart serves the same data on the same port, having forgotten the recent IDs.
func (s *Server) Restart() {
	s.Stop()
	s.log.forgetRecent()
	s.port.open()
	s.dead.Store(false)
}

// Connections counts the node's open connections.
func (s *Server) Connections() int { return s.port.connections() }
