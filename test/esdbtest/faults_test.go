package esdbtest_test

import (
	"strings"
	"testing"
	"time"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	"daybook/test/esdbtest"
)

func TestWriteFaults(t *testing.T) {
	server := esdbtest.Start(t, esdbtest.WithCommitTimeout(20*time.Millisecond))
	s := connect(t, server.URL())

	server.FailWrite([]byte(s.name))
	requireCode(t, driver.ErrorUnavailable, s.try(anyRevision, "a"))
	server.LoseReply([]byte(s.name))
	requireCode(t, driver.ErrorUnavailable, s.try(anyRevision, "b"))
	late := server.DelayWrite([]byte(s.name))
	requireCode(t, driver.ErrorAborted, s.try(anyRevision, "c"))
	s.append(anyRevision, "d")
	late.Release()
	assert.Equal(t, "bdc", s.letters())
}

func TestBrokenRead(t *testing.T) {
	server := esdbtest.Start(t)
	s := connect(t, server.URL())
	s.append(noStream, "abc")
	server.BreakRead(2)
	events, err := s.read(driver.ReadStreamOptions{})
	requireCode(t, driver.ErrorUnavailable, err)
	assert.Equal(t, "ab", spell(events))
}

func TestOutageClosesTheClientButKeepsTheData(t *testing.T) {
	server := esdbtest.Start(t)
	s := connect(t, server.URL()+"&discoveryInterval=1")
	s.append(noStream, "a")
	server.Stop()
	require.Eventually(t, func() bool {
		return codeOf(s.try(driver.Revision(0), "b")) == driver.ErrorCodeConnectionClosed
	}, time.Minute, time.Millisecond)

	server.Restart()
	requireCode(t, driver.ErrorCodeConnectionClosed, s.try(driver.Revision(0), "b"))
	assert.Equal(t, "a", connect(t, server.URL()).named(s.name).letters())
}

func TestFollowerIsStaleUnlessAskedForTheLeader(t *testing.T) {
	leader := esdbtest.Start(t)
	s := connect(t, leader.AddFollower(t).URL())
	s.append(noStream, "a")
	assert.Empty(t, s.letters())

	s.ctx = metadata.AppendToOutgoingContext(s.ctx, "requires-leader", "true")
	requireCode(t, driver.ErrorCodeNotLeader, s.try(driver.Revision(0), "b"))
	assert.Equal(t, "a", s.letters(), "the trailers lead the client to the leader")
}

func TestCredentials(t *testing.T) {
	url := esdbtest.Start(t, esdbtest.WithUser("ann", "right")).URL()
	connect(t, url).append(noStream, "a")
	for code, user := range map[driver.ErrorCode]string{driver.ErrorCodeUnauthenticated: "ann:wrong@", driver.ErrorCodeAccessDenied: ""} {
		_, err := connect(t, strings.Replace(url, "ann:right@", user, 1)).read(driver.ReadStreamOptions{})
		requireCode(t, code, err)
	}
}

func TestURLNamesANewLogOnTheRealServer(t *testing.T) {
	standIn := esdbtest.Start(t).URL()
	t.Setenv(esdbtest.RealServerVariable, standIn)
	assert.True(t, strings.HasPrefix(esdbtest.URL(t), standIn+"&log=test_"))
	assert.NotEqual(t, esdbtest.URL(t), esdbtest.URL(t)) //nolint:testifylint // Each call must give another log.
}
