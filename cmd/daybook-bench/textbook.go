package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"runtime/debug"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/gorilla/mux"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const textbookSchema = `
	CREATE SCHEMA IF NOT EXISTS textbook;
	CREATE TABLE IF NOT EXISTS textbook.keys (key text PRIMARY KEY, fingerprint bytea NOT NULL, answer bytea NOT NULL);
	CREATE TABLE IF NOT EXISTS textbook.payments (
		id uuid PRIMARY KEY, amount bigint NOT NULL, currency text NOT NULL, status text NOT NULL, created_at timestamptz NOT NULL);
	CREATE TABLE IF NOT EXISTS textbook.postings (
		id bigserial PRIMARY KEY, payment uuid NOT NULL, debit text NOT NULL, credit text NOT NULL, amount bigint NOT NULL, currency text NOT NULL);
	CREATE TABLE IF NOT EXISTS textbook.outbox (id bigserial PRIMARY KEY, body bytea NOT NULL);
	CREATE TABLE IF NOT EXISTS textbook.balances (account text, currency text, balance bigint NOT NULL, PRIMARY KEY (account, currency));
	INSERT INTO textbook.balances VALUES ('main', 'USD', 0) ON CONFLICT DO NOTHING`

// textbookCommand serves the usual design: one transaction for each request. It has every
// fair advantage: Daybook's router, JSON library and collector setting, prepared and pipelined
// statements, the busy balance row locked last, no authentication, and an outbox that nobody reads.
type textbookCommand struct {
	DatabaseURL string `required:""`
}

func (c *textbookCommand) Run(ctx context.Context) error {
	debug.SetGCPercent(400)
	config, err := pgxpool.ParseConfig(c.DatabaseURL)
	if err != nil {
		return err
	}
	config.MaxConns = 16
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	defer pool.Close()
	if _, err := pool.Exec(ctx, textbookSchema); err != nil {
		return err
	}

	router := mux.NewRouter()
	router.Methods(http.MethodPost).Path("/v1/payments").Handler(textbook{pool})
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	slog.New(slog.NewJSONHandler(os.Stderr, nil)).Info("listening", "address", listener.Addr().String())
	if err := http.Serve(listener, router); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

type textbook struct{ pool *pgxpool.Pool }

type textbookPayment struct {
	ID        uuid.UUID `json:"id"`
	Amount    int64     `json:"amount"`
	Currency  string    `json:"currency"`
	Status    string    `json:"status"`
	CreatedAt time.Time `json:"created_at"`
}

func (t textbook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var payment textbookPayment
	body, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(body, &payment) != nil {
		http.Error(w, "bad request", http.StatusBadRequest)
		return
	}
	payment.ID, payment.Status, payment.CreatedAt = uuid.New(), "captured", time.Now()
	fingerprint := sha256.Sum256(body)
	answer, err := t.pay(r.Context(), r.Header.Get("Idempotency-Key"), fingerprint[:], payment)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusCreated)
	_, _ = w.Write(answer)
}

func (t textbook) pay(ctx context.Context, key string, fingerprint []byte, p textbookPayment) ([]byte, error) {
	answer, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	err = pgx.BeginFunc(ctx, t.pool, func(tx pgx.Tx) error {
		claimed, err := tx.Exec(ctx, "INSERT INTO textbook.keys VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", key, fingerprint, answer)
		if err != nil {
			return err
		}
		if claimed.RowsAffected() == 0 {
			return tx.QueryRow(ctx, "SELECT answer FROM textbook.keys WHERE key = $1 AND fingerprint = $2", key, fingerprint).Scan(&answer)
		}
		id := [16]byte(p.ID)
		var rows pgx.Batch
		rows.Queue("INSERT INTO textbook.payments VALUES ($1, $2, $3, $4, $5)", id, p.Amount, p.Currency, p.Status, p.CreatedAt)
		rows.Queue(`INSERT INTO textbook.postings (payment, debit, credit, amount, currency)
			VALUES ($1, 'processor:external', 'main', $2, $3)`, id, p.Amount, p.Currency)
		rows.Queue("INSERT INTO textbook.outbox (body) VALUES ($1)", answer)
		rows.Queue("UPDATE textbook.balances SET balance = balance + $1 WHERE account = 'main' AND currency = $2", p.Amount, p.Currency)
		return tx.SendBatch(ctx, &rows).Close()
	})
	return answer, err
}
