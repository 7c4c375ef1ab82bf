package esdb

import (
	"context"
	"crypto/tls"
	"errors"
	"slices"
	"time"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/gossip"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

var errNoLeader = errors.New("the cluster has no leader")

// requireLeader fails if the seeds that answer know of no live leader. A new client would then settle
// for a follower, be referred to the dead leader, and never close the connection that it opens there.
// If no seed answers it leaves the client to search, and to say what is wrong.
func requireLeader(ctx context.Context, config *driver.Configuration) error {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(config.GossipTimeout)*time.Second)
	defer cancel()
	seeds := seedsOf(config)
	views := make(chan []*gossip.MemberInfo, len(seeds))
	for _, seed := range seeds {
		go func() { views <- members(ctx, config, seed) }()
	}
	var err error
	for range seeds {
		if view := <-views; slices.ContainsFunc(view, leads) {
			return nil
		} else if len(view) > 0 {
			err = errNoLeader
		}
	}
	return err
}

func leads(member *gossip.MemberInfo) bool {
	return member.GetIsAlive() && member.GetState() == gossip.MemberInfo_Leader
}

// seedsOf is empty for a lone server.
func seedsOf(config *driver.Configuration) (seeds []string) {
	if config.DnsDiscover {
		return []string{config.Address}
	}
	for _, seed := range config.GossipSeeds {
		seeds = append(seeds, seed.String())
	}
	return seeds
}

// members returns the cluster as a seed sees it, or nothing if the seed cannot be asked.
func members(ctx context.Context, config *driver.Configuration, seed string) []*gossip.MemberInfo {
	conn, err := grpc.NewClient(seed, grpc.WithTransportCredentials(transportOf(config)))
	if err != nil {
		return nil
	}
	defer conn.Close()
	cluster, _ := gossip.NewGossipClient(conn).Read(ctx, new(shared.Empty))
	return cluster.GetMembers()
}

// transportOf is the client's own choice, which it does not export.
func transportOf(config *driver.Configuration) credentials.TransportCredentials {
	if config.DisableTLS {
		return insecure.NewCredentials()
	}
	settings := &tls.Config{RootCAs: config.RootCAs, InsecureSkipVerify: config.SkipCertificateVerification}
	if certificate, err := tls.LoadX509KeyPair(config.UserCertFile, config.UserKeyFile); err == nil {
		settings.Certificates = []tls.Certificate{certificate}
	}
	return credentials.NewTLS(settings)
}
