package esdbtest

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/gossip"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

type cluster struct {
	settings
	certificate   *certificate
	log           *log
	faults        faults
	reads, writes atomic.Int64

	mu     sync.Mutex
	nodes  []*Server
	leader *Server
	// replicated is where each follower's copy of the log ends. Followers
	// never catch up, so that a read which does not insist on the leader shows.
	replicated map[*Server]position
}

func newCluster(t testing.TB, chosen settings) *cluster {
	t.Helper()
	c := &cluster{settings: chosen, log: newLog(chosen.recentIDs), replicated: make(map[*Server]position)}
	if chosen.tls {
		c.certificate = newCertificate(t)
	}
	return c
}

// AddFollower starts another node of the server's cluster.
func (s *Server) AddFollower(t testing.TB) *Server {
	t.Helper()
	return s.startNode(t)
}

// Lead makes this node the leader. The others then refer clients to it.
func (s *Server) Lead() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.leader != nil {
		s.replicated[s.leader] = s.log.horizon()
	}
	s.leader = s
	s.log.forgetRecent()
}

// ClusterURL is a connection string that has all the nodes as gossip seeds.
func (s *Server) ClusterURL() string {
	nodes, _ := s.members()
	seeds := make([]string, len(nodes))
	for i, node := range nodes {
		seeds[i] = node.Addr()
	}
	return s.urlOf(strings.Join(seeds, ","))
}

// Calls counts the reads and appends that the cluster has received.
func (s *Server) Calls() (reads, writes int) { return int(s.reads.Load()), int(s.writes.Load()) }

func (c *cluster) urlOf(hosts string) string {
	query := url.Values{"tls": {strconv.FormatBool(c.tls)}}
	if c.tls {
		query.Set("tlsCaFile", c.certificate.file)
	}
	return (&url.URL{Scheme: "esdb", User: c.user, Host: hosts, RawQuery: query.Encode()}).String()
}

func (c *cluster) join(node *Server) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.nodes = append(c.nodes, node)
	c.replicated[node] = c.log.horizon()
}

func (c *cluster) members() (nodes []*Server, leader *Server) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.nodes), c.leader
}

// admit checks a call's credentials and its wish for the leader. It returns where the node's log ends.
func (s *Server) admit(ctx context.Context) (position, error) {
	if err := authenticate(ctx, s.user); err != nil {
		return 0, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.leader == s:
		return s.log.horizon(), nil
	case slices.Contains(metadata.ValueFromIncomingContext(ctx, "requires-leader"), "true"):
		host, number := s.leader.port.endpoint()
		return 0, exception(ctx, codes.NotFound, "not-leader",
			"leader-endpoint-host", host, "leader-endpoint-port", strconv.Itoa(number))
	default:
		return s.replicated[s], nil
	}
}

// exception is an error that the client recognizes by its trailers.
func exception(ctx context.Context, code codes.Code, name string, details ...string) error {
	if err := grpc.SetTrailer(ctx, metadata.Pairs(append(details, "exception", name)...)); err != nil {
		return err
	}
	return status.Error(code, name)
}

type gossipService struct {
	gossip.UnimplementedGossipServer
	cluster *cluster
}

// Read vouches for the leader until it dies or another takes over: a stopped leader is one that only clients cannot reach.
func (g gossipService) Read(context.Context, *shared.Empty) (*gossip.ClusterInfo, error) {
	nodes, leader := g.cluster.members()
	info := new(gossip.ClusterInfo)
	for _, node := range nodes {
		host, number := node.port.endpoint()
		member := &gossip.MemberInfo{
			State:        gossip.MemberInfo_Follower,
			IsAlive:      (node == leader && !node.dead.Load()) || node.port.alive(),
			HttpEndPoint: &gossip.EndPoint{Address: host, Port: uint32(number)},
		}
		if node == leader {
			member.State = gossip.MemberInfo_Leader
		}
		info.Members = append(info.Members, member)
	}
	return info, nil
}
