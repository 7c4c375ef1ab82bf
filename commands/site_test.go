package commands_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"daybook/commands"
	"daybook/commands/processor"
	"daybook/domain"
	"daybook/eventstore/vault"
	"daybook/test/testdb"
)

const patience, tick = time.Minute, 5 * time.Millisecond

var (
	policy = domain.RecoveryPolicy{CallTimeout: 10 * time.Minute, FirstDelay: time.Second, Budget: 5}
	charge = domain.CreatePayment{Amount: 1000, Currency: "USD", Processor: "bank", PaymentMethod: "tok_1"}
)

// site is a log and a vault, with the processors "bank" and "other".
type site struct {
	node
	t           *testing.T
	pool        *pgxpool.Pool
	vault       *vault.Vault
	bank, other *bank
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{t: t, pool: testdb.Pool(t), bank: &bank{onSend: domain.Done}, other: &bank{onSend: domain.Done}}
	s.node = nodeOn(t, s.pool)
	var err error
	s.vault, err = vault.Open(t.Context(), s.pool, strings.Repeat("s", vault.MinSecretCharacters))
	require.NoError(t, err)
	t.Cleanup(s.vault.Close)
	for _, name := range []domain.Processor{"bank", "other"} {
		settings := processor.Settings{URL: string(name), Secret: "hush-" + string(name)}
		require.NoError(t, s.processors().Add(t.Context(), "operator", tenant, name, domain.KindHTTP, settings))
	}
	s.Ledger = s.ledger(nil)
	return s
}

var errNoSecret = errors.New("a secret is required")

// processors starts with nothing cached, like another node's.
func (s *site) processors() *commands.Processors {
	return commands.NewProcessors(hooked{Store: s.store}, s.now, s.vault, func(_ domain.ProcessorKind, settings processor.Settings) (processor.Adapter, error) {
		if settings.Secret == "" {
			return nil, errNoSecret
		}
		return map[string]*bank{"bank": s.bank, "other": s.other}[settings.URL], nil
	})
}

func (s *site) config(around func(send func() error) error) commands.Config {
	return commands.Config{
		Store: hooked{s.store, around}, Now: s.now, Vault: s.vault, Processors: s.processors(), Policy: policy, Log: slog.New(slog.DiscardHandler),
	}
}

func (s *site) ledger(around func(send func() error) error) *commands.Ledger {
	return commands.NewLedger(s.config(around))
}

// submit sends a payment through a new node, and waits until that node has recorded all that it started.
func (s *site) submit(config commands.Config, key string, request domain.CreatePayment) (commands.Result, error) {
	ledger := commands.NewLedger(config)
	defer ledger.Close(s.t.Context())
	return ledger.Create(s.t.Context(), intent(key), request)
}

func (s *site) pay(key string) domain.Task {
	s.t.Helper()
	_, err := s.submit(s.config(nil), key, charge)
	require.NoError(s.t, err)
	return taskOf(key)
}

func taskOf(key string) domain.Task {
	id := domain.IdempotencyKey(key).Operation(tenant, domain.ScopePayment)
	return domain.Task{Tenant: tenant, Processor: "bank", Subject: domain.PaymentID(id).Subject(), Operation: id}
}

type agenda []domain.Task

func (a agenda) Due(context.Context, time.Time, int) ([]domain.Task, error) { return a, nil }

// recoverOn has a new node for each config take up the task, all at once, and waits for them.
func (s *site) recoverOn(task domain.Task, configs ...commands.Config) {
	s.t.Helper()
	for _, config := range configs {
		ledger := commands.NewLedger(config)
		defer ledger.Close(s.t.Context())
		_, err := ledger.Recovery(agenda{task})(s.t.Context())
		require.NoError(s.t, err)
	}
}

func (s *site) recoverAfter(pause time.Duration, task domain.Task) {
	s.t.Helper()
	s.advance(pause)
	s.recoverOn(task, s.config(nil))
}

func (s *site) timeline(task domain.Task) []domain.EventType {
	return s.events(s.t, task.Subject.Stream)
}

func (s *site) last(task domain.Task) domain.EventType {
	timeline := s.timeline(task)
	return timeline[len(timeline)-1]
}

func (s *site) count(sql string) (n int) {
	s.t.Helper()
	require.NoError(s.t, s.pool.QueryRow(s.t.Context(), "SELECT count(*) FROM "+sql).Scan(&n))
	return n
}

// lent counts the vault's temporary entries.
func (s *site) lent() int { return s.count("daybook.vault WHERE review_at IS NOT NULL") }

func (s *site) exec(sql string) {
	s.t.Helper()
	_, err := s.pool.Exec(s.t.Context(), sql)
	require.NoError(s.t, err)
}
