// Package database connects to the PostgreSQL database that the nodes of one
// installation share, and lets them take turns in it. Nothing here keeps session
// state, so it all works behind PgBouncer in transaction mode.
package database

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const connectTimeout = 5 * time.Second

// Open returns a pool of up to size connections, having checked that the database answers.
func Open(ctx context.Context, url string, size int32) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if malformed, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		malformed.ConnString = "…" // pgx quotes it, and hides the password only in some of its spellings
	}
	if err != nil {
		return nil, fmt.Errorf("read the database URL: %w", err)
	}
	config.MaxConns = size
	// Named statements would fail behind a pooler, and would keep plans made while the tables were small.
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	config.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if config.PingTimeout == 0 {
		config.PingTimeout = connectTimeout // or an idle connection to a vanished server would hang its next user
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("connect to PostgreSQL: %w", err)
	}
	if err := checkEncoding(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
}

// checkEncoding refuses a database in which a client's text could fail to store,
// which would stop a projection.
func checkEncoding(ctx context.Context, pool *pgxpool.Pool) error {
	var encoding string
	if err := pool.QueryRow(ctx, "SHOW server_encoding").Scan(&encoding); err != nil {
		return fmt.Errorf("connect to PostgreSQL: %w", err)
	}
	if !strings.EqualFold(encoding, "UTF8") {
		return fmt.Errorf("the database's encoding is %s; create it with ENCODING 'UTF8'", encoding)
	}
	return nil
}

// State is a SQLSTATE code.
type State string

// The states on which callers act.
const (
	LockNotAvailable State = "55P03"
	DeadlockDetected State = "40P01"
	DiskFull         State = "53100"
)

// StateOf returns the SQLSTATE of an error that PostgreSQL reported, and "" for any other.
func StateOf(err error) State {
	if reported, ok := errors.AsType[*pgconn.PgError](err); ok {
		return State(reported.Code)
	}
	return ""
}
