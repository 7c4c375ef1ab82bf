package cluster_test

import (
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"daybook/domain"
	"daybook/eventstore/database"
	"daybook/test/netfault"
	"daybook/test/rig"
)

const (
	// takeover is what a few seconds may stretch to on an overloaded machine.
	takeover = 30 * time.Second
	// syncBytes is the length of the message that ends a PostgreSQL statement.
	syncBytes = 5
)

// victim is a node that can be frozen in the middle of a statement. A signal alone would
// hardly ever hit that moment, so a proxy holds back the statement's end until the signal is sent.
type victim struct {
	member
	proxy *netfault.Proxy
	db    inspector
}

func startVictim(t *testing.T, in *rig.Installation, tenant rig.Tenant) victim {
	t.Helper()
	v, settings := victim{db: inspect(t, in.DatabaseURL)}, *in
	v.proxy, settings.DatabaseURL = netfault.Postgres(t, in.DatabaseURL)
	settings.Env = []string{"PGAPPNAME=victim"}
	v.member = join(t, &settings, tenant)
	return v
}

// holds reports whether the victim has the lock, and PostgreSQL is waiting to hear from it.
func (v victim) holds(lock database.Lock) bool {
	return v.db.ask(`
		SELECT count(*) > 0 FROM pg_locks JOIN pg_stat_activity USING (pid)
		WHERE locktype = 'advisory' AND granted AND (classid::bigint << 32 | objid::bigint) = $1
		  AND datname = current_database() AND application_name = 'victim' AND wait_event = 'ClientRead'`, int64(lock))
}

// freeze sends a command, and stops the node once it holds the lock in a statement that carries the marker.
// Thaw lets it go on, and requires the command to succeed.
func (v victim) freeze(t *testing.T, command rig.Request, lock database.Lock, marker string) (thaw func() rig.Answer) {
	t.Helper()
	stalled, resume := v.proxy.Stall([]byte(marker), syncBytes)
	var (
		sending errgroup.Group
		answer  rig.Answer
	)
	sending.Go(func() (err error) {
		answer, err = v.shop.Persist(command)
		return err
	})
	select {
	case <-stalled:
	case <-time.After(rig.Patience):
		require.FailNow(t, "no statement carried the marker")
	}
	v.Signal(t, syscall.SIGSTOP)
	rig.Await(t, "the frozen node to hold the lock", func() bool { return v.holds(lock) })

	return func() rig.Answer {
		resume()
		v.Signal(t, syscall.SIGCONT)
		require.NoError(t, sending.Wait())
		require.Equal(t, http.StatusCreated, answer.Status, answer.Body)
		return answer
	}
}

func TestNodeFrozenWithTheAppendLock(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	in.NATSURL = rig.StartNATS(t).URL()
	tenant := in.NewTenant(t)
	frozen, healthy := startVictim(t, in, tenant), join(t, in, tenant)
	interrupted := rig.Create("interrupted", domain.CreatePayment{Amount: 1000, Reference: "caught-in-the-act"})
	thaw := frozen.freeze(t, interrupted, database.AppendLock, "caught-in-the-act")

	began := time.Now()
	retried := healthy.shop.Race(interrupted)[0]
	require.Less(t, time.Since(began), takeover)
	require.Equal(t, http.StatusCreated, retried.Status)
	require.False(t, retried.Replayed, "the frozen node's append was stored")
	require.False(t, frozen.holds(database.AppendLock))

	require.Equal(t, retried.Operation, thaw().Operation)
	frozen.shop.Must(rig.Sale("afterwards", 1))
	require.EqualValues(t, 1001, frozen.shop.Balance("main"))
	healthy.check(in.NATSURL)
}

func TestFrozenOwnerOfAllBackgroundWork(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		in.NATSURL = rig.StartNATS(t).URL()
		tenant := in.NewTenant(t)
		owner := startVictim(t, in, tenant)
		owner.check(in.NATSURL)
		rig.Await(t, "the only node to own the relay, expiry and recovery", func() bool {
			return owner.db.ask("SELECT count(*) = 3 FROM daybook.leases WHERE name ~ '^(relay|expiry|recovery)'")
		})
		thaw := owner.freeze(t, rig.Sale("before", 1000), database.ReadModelLock, "UPDATE daybook.checkpoints")

		heir := join(t, in, tenant)
		began := time.Now()
		expire(t, heir, "while frozen")
		heir.check(in.NATSURL)
		require.Less(t, time.Since(began), takeover)

		thaw()
		expire(t, owner.member, "after the thaw")
		owner.check(in.NATSURL)

		heir.Kill()
		expire(t, owner.member, "alone again")
		require.Len(t, owner.shop.Events("type=payment.expired"), 3)
		require.EqualValues(t, 1000, owner.shop.Balance("main"))
		owner.check(in.NATSURL)
	})
}

// expire makes an authorization with a short life, and waits until it has been released.
func expire(t *testing.T, at member, key string) {
	t.Helper()
	var answer rig.Answer
	for life := time.Second; answer.Status != http.StatusCreated; life *= 2 { // a slow request outlives a short one
		require.Less(t, life, rig.Patience, answer.Body)
		answer = at.shop.Race(rig.Create(key+life.String(), domain.CreatePayment{
			Amount: 500, Capture: domain.CaptureManual, ExpiresAt: new(time.Now().Add(life)),
		}))[0]
	}
	rig.Await(t, "the authorization to expire", func() bool { return at.shop.Payment(answer.Payment.ID).Status == "expired" })
}
