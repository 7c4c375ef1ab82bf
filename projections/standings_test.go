package projections_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/projections"
)

// onShop is an event in the stream of the first tenant's account shop.
func onShop(revision domain.Revision, fact domain.Fact) domain.Event {
	tenant := domain.TenantID{1}
	header := domain.Header{ID: domain.EventID(uuid.New()), Tenant: tenant, Subject: domain.Account("shop").Subject(tenant), Revision: revision, Time: noon}
	return domain.Record(header, fact)[0]
}

func shopOpened() domain.Event {
	return onShop(0, &domain.AccountOpened{Step: domain.Step{Account: &domain.AccountSetup{Name: "shop", Type: domain.Liability}}})
}

func shopPaysMain(revision domain.Revision, amount domain.Amount) domain.Event {
	postings := []domain.Posting{{Debit: "shop", Credit: "main", Amount: amount, Currency: "USD"}}
	return onShop(revision, &domain.TransferPosted{Step: domain.Step{Postings: postings}})
}

type standings struct {
	*projections.Standings
	t *testing.T
}

func (b books) standings(f *projections.Follower) standings {
	s := projections.NewStandings(b.pool, b.store, f)
	b.t.Cleanup(s.Close)
	return standings{s, b.t}
}

// of has more patience than a command, for the sake of a busy machine.
func (s standings) of(tenant domain.TenantID, account domain.Account) (standing domain.Standing) {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(t *assert.CollectT) {
		var err error
		standing, err = s.Standing(s.t.Context(), tenant, account)
		assert.NoError(t, err)
	}, patience, tick)
	return standing
}

func (s standings) dollars(account domain.Account) string {
	s.t.Helper()
	return s.of(domain.TenantID{1}, account).Funds["USD"].String()
}

func TestAStandingHasItsAccountsStreamAndEveryPosting(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	s := b.standings(b.follow().Follower)
	assert.Zero(t, s.of(domain.TenantID{1}, "shop"), "it is not open yet")

	frozen := domain.AccountSetup{Name: "shop", Type: domain.Liability, Frozen: true, Overdraft: domain.Overdraft{Unlimited: true}}
	b.append(shopOpened(), shopPaysMain(1, 5), sale(100), onShop(2, &domain.AccountChanged{Step: domain.Step{Account: &frozen}}))
	for name, s := range map[string]standings{"from the log": s, "from the tables": b.standings(b.follow().Follower)} {
		shop := s.of(domain.TenantID{1}, "shop")
		assert.Equal(t, frozen, shop.Setup, name)
		assert.EqualValues(t, 3, shop.Length, name)
		assert.Equal(t, "105", s.dollars("main"), name)
		state, err := s.State(t.Context(), domain.TenantID{1}, "shop")
		require.NoError(t, err)
		assert.Equal(t, "5", state.Debits.In("USD").String(), name)
		assert.Zero(t, s.of(domain.TenantID{2}, "shop"), name)

		shop.Funds.Add(1000, "USD")
		assert.Equal(t, "-5", s.dollars("shop"), "%s, whatever a caller does to its copy", name)
	}
}

func TestStandingsCountEachPostingOnceThroughARebuild(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	s := b.standings(b.follow().Follower)
	b.append(shopOpened())

	rebuilding, done := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() {
		defer done()
		assert.NoError(t, projections.Rebuild(t.Context(), b.pool, b.store, projections.Names(), func(_, _ eventstore.Position) {}))
	})
	for n := 1; n <= 20 || rebuilding.Err() == nil; n++ {
		b.append(shopPaysMain(domain.Revision(n), 1), sale(2))
		require.Equal(t, fmt.Sprint(-n), s.dollars("shop"))
		if n >= 10 { // main joins when shop is already being followed
			require.Equal(t, fmt.Sprint(3*n), s.dollars("main"))
		}
	}
}

// afterFollowing returns standings that know shop, and whose follower has then stopped.
func (b books) afterFollowing() standings {
	b.t.Helper()
	b.append(shopOpened(), shopPaysMain(1, 5))
	f, err := projections.NewFollower(b.t.Context(), b.pool, b.store, slog.New(slog.DiscardHandler))
	require.NoError(b.t, err)
	following, stop := context.WithCancel(b.t.Context())
	var running sync.WaitGroup
	running.Go(func() { f.Run(following) })
	defer running.Wait()
	defer stop()
	s := b.standings(f)
	s.KeepForever()
	require.Equal(b.t, "-5", s.dollars("shop"))
	return s
}

func TestAnotherAccountJoinsWithoutWaitingForTheReadModels(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	s := b.afterFollowing()

	b.append(shopPaysMain(2, 10))
	require.Equal(t, "-15", s.dollars("shop"))
	b.append(sale(100))
	assert.Equal(t, "115", s.dollars("main"), "5 from the tables, 10 from the window and 100 from the log")

	tenant := domain.TenantID{2}
	b.append(domain.Record(domain.Header{ID: domain.EventID(tenant), Tenant: tenant, Subject: tenant.Subject(), Time: noon}, &domain.TenantCreated{Name: "new"})...)
	assert.Equal(t, domain.MainSetup(noon), s.of(tenant, domain.MainAccount).Setup, "a new tenant's main account has no event of its own")
}

func TestStandingsTakeUpMendedTablesWhileInUse(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	s := b.afterFollowing()
	b.append(shopPaysMain(2, 10))
	b.exec("UPDATE daybook_read.balances SET debits = 7 WHERE account = 'shop'")
	require.Equal(t, "-15", s.dollars("shop"))

	s.AgeAtOnce()

	assert.Equal(t, "-17", s.dollars("shop"), "7 from the tables and 10 from the window, with no follower to wait for")
	stored, err := s.Stored(t.Context(), domain.TenantID{1}, "shop")
	require.NoError(t, err)
	assert.Equal(t, "-7", stored.Funds.In("USD").String())
}

func TestAStandingThatWaitsOutARebuildsSwapCountsEachPostingOnce(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	s := b.afterFollowing()
	b.append(shopPaysMain(2, 10))

	// The swap sets the checkpoint once it has locked the tables, and is kept there until a read waits for them.
	b.exec(`
		CREATE FUNCTION public.linger() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND locktype = 'relation' AND pg_backend_pid() = ANY (pg_blocking_pids(pid))) LOOP
				PERFORM pg_sleep(0.01);
			END LOOP;
			RETURN NEW;
		END $$;
		CREATE TRIGGER linger BEFORE INSERT ON daybook.checkpoints FOR EACH ROW EXECUTE FUNCTION public.linger()`)
	rebuilt := make(chan error, 1)
	go func() {
		rebuilt <- projections.Rebuild(t.Context(), b.pool, b.store, []projections.Name{projections.Balances}, func(_, _ eventstore.Position) {})
	}()
	require.Eventually(t, func() bool {
		return len(b.column("SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'")) > 0
	}, patience, tick)

	assert.Equal(t, "15", s.dollars("main"), "the new table has the 10 that the old checkpoint lacks")
	require.NoError(t, <-rebuilt)
}

func TestLargeEventsDoNotPileUpInTheWindow(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	s := b.standings(b.follow().Follower)
	s.KeepForever()
	b.append(shopOpened())
	require.Zero(t, s.of(domain.TenantID{1}, "shop").Funds)

	for revision := range domain.Revision(20) {
		large := shopPaysMain(revision+1, 1)
		large.Fact.(*domain.TransferPosted).Reference = strings.Repeat("x", 1<<19)
		b.append(large)
	}
	assert.Equal(t, "-20", s.dollars("shop"))
	assert.Less(t, s.WindowBytes(), 7<<20, "of the 10 MiB that were appended")
	assert.Equal(t, "20", s.dollars("main"))
}

// A crash can take back the read models' last commits, which the follower still believes in.
func TestStandingsSurviveReadModelsThatGoBack(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	s := b.afterFollowing()

	b.exec("DELETE FROM daybook_read.balances; UPDATE daybook.checkpoints SET position = 1 WHERE projection = 'balances'")
	assert.Equal(t, "5", s.dollars("main"))
	assert.Equal(t, "-5", s.dollars("shop"))
}
