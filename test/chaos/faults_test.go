package chaos_test

import (
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor/sandbox"
	"daybook/test/esdbtest"
	"daybook/test/netfault"
	"daybook/test/rig"
)

// part is what a fault breaks. Those of a wave are struck in this order, so each still has the traffic that it needs to land.
type part int

const (
	partReadModels part = iota
	partReplies
	partReceiver
	partProcessor
	partNATS
	partNode
	partStorage
)

// fault is one kind of fault. Strike returns once it has landed.
type fault struct {
	name    string
	part    part
	strike  func(c *campaign, victim *node) (heal func())
	prepare func(*campaign)
	// hold is how long it lasts at least.
	hold time.Duration
	// only is the one store that can suffer it.
	only rig.Store
	// rounds, if set, keeps a fault that costs a pass over the whole log out of later decks.
	rounds int
}

var (
	// Every append carries appendMarker, and the transactions of read models, webhooks and consumers end with commitMarker.
	appendMarker = []byte(`"specversion"`)
	commitMarker = []byte("commit\x00")
)

// syncBytes is the length of the message that ends a PostgreSQL statement.
const syncBytes = 5

var faults = []fault{
	{name: "rebuild", part: partReadModels, strike: rebuild, rounds: 3},
	{name: "killed rebuild", part: partReadModels, strike: killRebuild},

	{name: "lost reply to an append", part: partReplies, strike: loseReply(appendMarker), only: rig.Postgres},
	{name: "lost reply to an append", part: partReplies, strike: loseWriteReply, only: rig.EventStoreDB},
	{name: "lost reply to a commit", part: partReplies, strike: loseReply(commitMarker)},
	{name: "lost reply to a consumer", part: partReplies, strike: loseConsumersReply},

	{name: "receiver refuses", part: partReceiver, strike: spoilWebhooks(func(r *receiver) *atomic.Bool { return &r.refusing })},
	{name: "receiver hangs up", part: partReceiver, strike: spoilWebhooks(func(r *receiver) *atomic.Bool { return &r.mute })},

	{name: "processor down", part: partProcessor, strike: setProcessor(sandbox.Down), hold: 200 * time.Millisecond},
	{name: "processor hung", part: partProcessor, strike: setProcessor(sandbox.Hung)},

	{name: "NATS cut off", part: partNATS, strike: func(_ *campaign, n *node) func() { return cut(n.toNATS) }},
	{name: "NATS restarted", part: partNATS, strike: stopNATS},
	{name: "NATS wiped", part: partNATS, strike: wipeNATS, rounds: 3},

	{name: "kill -9", part: partNode, strike: killNode},
	{name: "kill -9 in an append", part: partNode, strike: midStatement(appendMarker, killNode), only: rig.Postgres},
	{name: "SIGSTOP", part: partNode, strike: freezeNode},
	// These last until the other node has evicted the frozen one.
	{name: "SIGSTOP in an append", part: partNode, strike: midStatement(appendMarker, freezeNode), hold: 2500 * time.Millisecond, only: rig.Postgres},
	{name: "SIGSTOP in a commit", part: partNode, strike: midStatement(commitMarker, freezeNode), hold: 2500 * time.Millisecond},

	{name: "PostgreSQL cut off", part: partStorage, strike: func(_ *campaign, n *node) func() { return cut(n.toDatabase) }},
	{name: "PostgreSQL crashed", part: partStorage, strike: crashPostgres, prepare: shortenRecovery},
	{name: "leader lost", part: partStorage, strike: loseLeader, only: rig.EventStoreDB},
	{name: "write delayed", part: partReplies, strike: holdWrite((*esdbtest.Server).DelayWrite), hold: 2500 * time.Millisecond, only: rig.EventStoreDB},
	{name: "writes stalled", part: partStorage, strike: holdWrite((*esdbtest.Server).StallWrite), only: rig.EventStoreDB},
}

func nothingToHeal() {}

func (c *campaign) awaitLanding(landed <-chan struct{}) {
	c.t.Helper()
	c.await("a fault to land", func() bool {
		select {
		case <-landed:
			return true
		default:
			return false
		}
	})
}

func (c *campaign) startRebuild() *rig.Process {
	process := c.direct.Spawn(c.t, "rebuild")
	c.keepLog("rebuild", process)
	return process
}

// rebuild starts again if the wave's other faults have ended it.
func rebuild(c *campaign, _ *node) func() {
	process := c.startRebuild()
	return func() {
		for tries := 1; process.Wait(c.t) != 0; tries++ {
			require.Less(c.t, tries, 3, "the rebuild keeps failing: %s", process.Stderr())
			process = c.startRebuild()
		}
	}
}

func killRebuild(c *campaign, _ *node) func() {
	process := c.startRebuild()
	process.AwaitLog(c.t, "rebuilding")
	process.Kill()
	return nothingToHeal
}

func loseReply(marker []byte) func(*campaign, *node) func() {
	return func(c *campaign, victim *node) func() {
		c.awaitLanding(victim.toDatabase.LoseReply(marker))
		return nothingToHeal
	}
}

func loseWriteReply(c *campaign, _ *node) func() {
	c.awaitLanding(c.leader.LoseReply(appendMarker))
	return nothingToHeal
}

func loseConsumersReply(c *campaign, _ *node) func() {
	c.awaitLanding(c.consumers.toDatabase.LoseReply(commitMarker))
	return nothingToHeal
}

func spoilWebhooks(way func(*receiver) *atomic.Bool) func(*campaign, *node) func() {
	return func(c *campaign, _ *node) func() {
		before := c.receiver.spoilt.Load()
		way(c.receiver).Store(true)
		c.await("a webhook to fail", func() bool { return c.receiver.spoilt.Load() > before })
		return func() { way(c.receiver).Store(false) }
	}
}

func setProcessor(mode sandbox.Mode) func(*campaign, *node) func() {
	return func(c *campaign, _ *node) func() {
		require.NoError(c.t, c.sandbox.SetMode(mode))
		c.await("a call to hang", func() bool { return mode != sandbox.Hung || c.sandbox.Held() > 0 })
		return func() { require.NoError(c.t, c.sandbox.SetMode(sandbox.Up)) }
	}
}

func cut(link *netfault.Proxy) func() {
	link.Down()
	return link.Up
}

func stopNATS(c *campaign, _ *node) func() {
	c.nats.Stop()
	return func() { c.nats.Restart(c.t) }
}

// wipeNATS also restarts the consumers, which would take half a minute to find out by themselves.
func wipeNATS(c *campaign, _ *node) func() {
	c.nats.Wipe(c.t)
	return func() {
		c.nats.Restart(c.t)
		c.consumers.stop()
		c.consumers.start()
	}
}

func killNode(c *campaign, victim *node) func() {
	c.kill(victim)
	return func() { c.start(victim) }
}

func freezeNode(c *campaign, victim *node) func() {
	victim.Signal(c.t, syscall.SIGSTOP)
	return func() { victim.Signal(c.t, syscall.SIGCONT) }
}

// midStatement strikes while PostgreSQL has all but the end of a statement, a moment that a signal alone would hardly ever hit.
func midStatement(marker []byte, strike func(*campaign, *node) func()) func(*campaign, *node) func() {
	return func(c *campaign, victim *node) func() {
		stalled, resume := victim.toDatabase.Stall(marker, syncBytes)
		c.awaitLanding(stalled)
		heal := strike(c, victim)
		return func() { resume(); heal() }
	}
}

// shortenRecovery keeps a crash from replaying minutes of write-ahead log.
func shortenRecovery(c *campaign) {
	_, err := c.database.Exec(c.t.Context(), "CHECKPOINT")
	require.NoError(c.t, err)
}

// crashPostgres kills a session's process. The server then ends all others at once, drops its shared memory, and recovers from disk.
func crashPostgres(c *campaign, _ *node) func() {
	ctx := c.t.Context()
	connect := func() *pgx.Conn {
		conn, err := pgx.Connect(ctx, c.direct.DatabaseURL)
		require.NoError(c.t, err)
		return conn
	}
	doomed, witness := connect(), connect()
	defer doomed.Close(ctx)
	defer witness.Close(ctx)
	require.NoError(c.t, syscall.Kill(int(doomed.PgConn().PID()), syscall.SIGKILL))
	c.await("PostgreSQL to go down", func() bool { return witness.Ping(ctx) != nil })
	return func() {
		c.database.Reset()
		c.await("PostgreSQL to recover", func() bool { return c.database.Ping(ctx) == nil })
	}
}

// loseLeader leaves the follower referring clients to a dead leader, until it takes over.
func loseLeader(c *campaign, _ *node) func() {
	c.leader.Die()
	return func() {
		c.standby.Lead()
		c.leader.Restart()
		c.leader, c.standby = c.standby, c.leader
	}
}

func holdWrite(how func(*esdbtest.Server, []byte) *esdbtest.Hold) func(*campaign, *node) func() {
	return func(c *campaign, _ *node) func() {
		hold := how(c.leader, appendMarker)
		c.awaitLanding(hold.Caught())
		return hold.Release
	}
}
