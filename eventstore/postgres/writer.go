package postgres

import (
	"context"
	"errors"
	"net"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

var errHungUp = errors.New("an append is never cancelled")

// openWriter returns the one connection on which appends are committed, renewed whenever it breaks.
func openWriter(ctx context.Context, config *pgxpool.Config) (*pgxpool.Pool, error) {
	config.MaxConns, config.MinConns, config.MinIdleConns = 1, 0, 0
	config.BeforeConnect = hangUpInsteadOfCancelling
	return pgxpool.NewWithConfig(ctx, config)
}

// hangUpInsteadOfCancelling changes how pgx gives up on a statement, which is by dialling again
// to cancel it. A commit that is cancelled while it waits for a synchronous standby becomes visible
// unreplicated: a retry would find it and be acknowledged, and a promotion would then lose it.
// After a mere hang-up it goes on waiting, unseen and with the append lock held.
func hangUpInsteadOfCancelling(_ context.Context, config *pgx.ConnConfig) error {
	var established net.Conn
	config.AfterConnect = func(_ context.Context, conn *pgconn.PgConn) error {
		established = conn.Conn()
		return nil
	}
	dial := config.DialFunc
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		if established != nil {
			return nil, errors.Join(errHungUp, established.Close())
		}
		return dial(ctx, network, address)
	}
	return nil
}
