package cluster_test

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"daybook/test/rig"
)

const (
	// natsServerCommand, as its first argument, turns the test binary into a NATS server. One
	// inside the test could only be shut down, and would hand over its leadership as it went.
	natsServerCommand      = "nats-server"
	natsUser, natsPassword = "daybook", "only-for-tests"
)

var natsListening = regexp.MustCompile(`Listening for client connections on (\S+)\n`)

// serveNATS takes nats-server's own flags, and never returns.
func serveNATS(args []string) {
	options, err := server.ConfigureOptions(flag.NewFlagSet(natsServerCommand, flag.ExitOnError), args, nil, nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	s, err := server.NewServer(options)
	if err != nil {
		log.Fatal(err)
	}
	s.ConfigureLogger()
	s.Start()
	s.WaitForShutdown()
	os.Exit(0)
}

// natsCluster holds the servers that are running, by name.
type natsCluster map[string]natsServer

type natsServer struct {
	*service
	url string
}

func startNATSCluster(t *testing.T, size int) natsCluster {
	t.Helper()
	routes := make([]string, size) // each server must be told the others' ports
	for i := range routes {
		routes[i] = "nats://" + rig.ReservePort(t).String()
	}
	self, err := os.Executable()
	require.NoError(t, err)

	cluster := natsCluster{}
	for i, route := range routes {
		name, s := fmt.Sprint("nats-", i), newService(t)
		s.account = nil
		s.serve(self, natsServerCommand, "--name", name, "--addr", "127.0.0.1", "--port", "-1", "--user", natsUser, "--pass", natsPassword,
			"--jetstream", "--store_dir", s.dir, "--cluster_name", "test", "--cluster", route, "--routes", strings.Join(routes, ","))
		t.Cleanup(func() { s.end(syscall.SIGKILL) })
		rig.Await(t, "NATS to listen", func() bool {
			require.False(t, s.exited(), "the server has ended")
			return natsListening.MatchString(s.output())
		})
		cluster[name] = natsServer{s, "nats://" + natsUser + ":" + natsPassword + "@" + natsListening.FindStringSubmatch(s.output())[1]}
	}
	return cluster
}

func (c natsCluster) url() string {
	var urls []string
	for _, s := range c {
		urls = append(urls, s.url)
	}
	return strings.Join(urls, ",")
}

func (c natsCluster) kill(name string) {
	c[name].end(syscall.SIGKILL)
	delete(c, name)
}

// awaitStream describes the stream once a running server leads it, and the cluster can create consumers.
func (c natsCluster) awaitStream(t *testing.T) (info *jetstream.StreamInfo) {
	t.Helper()
	js := rig.JetStream(t, c.url())
	rig.Await(t, "the stream to have a leader", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second) // during an election nobody answers
		defer cancel()
		stream, err := js.Stream(ctx, rig.StreamName)
		if err != nil {
			return false
		}
		info = stream.CachedInfo()
		_, running := c[info.Cluster.Leader]
		_, err = js.AccountInfo(ctx) // answered by the leader of the whole cluster
		return running && err == nil
	})
	return info
}
