package projections

import (
	"context"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/domain"
	"daybook/eventstore/database"
)

// Viewer is a database role that can read one tenant's rows in the views of daybook_bi, and nothing else.
type Viewer string

var viewerPattern = regexp.MustCompile(`^[a-z_][a-z0-9_]{0,62}$`)

// Validate allows only names that PostgreSQL takes as they are.
func (v Viewer) Validate() error {
	if !viewerPattern.MatchString(string(v)) {
		return errors.New("the role's name must be 1 to 63 lower-case letters, digits or _, and not start with a digit")
	}
	return nil
}

func (v Viewer) quoted() string { return pgx.Identifier{string(v)}.Sanitize() }

// Create makes the role and returns its password. It never takes over an existing role, which may have other rights.
// It calls record just before it commits, and makes nothing if that fails.
func (v Viewer) Create(ctx context.Context, pool *pgxpool.Pool, tenant domain.TenantID, record func() error) (password string, err error) {
	password = rand.Text()
	verifier, err := scramVerifier(password)
	if err != nil {
		return "", err
	}
	return password, pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		// The timeouts keep a forgotten query from holding up a rebuild's swap.
		_, err := tx.Exec(ctx, fmt.Sprintf(`
			CREATE ROLE %[1]s LOGIN NOINHERIT CONNECTION LIMIT 10 PASSWORD '%[2]s';
			ALTER ROLE %[1]s SET search_path = daybook_bi;
			ALTER ROLE %[1]s SET default_transaction_read_only = on;
			ALTER ROLE %[1]s SET statement_timeout = '30s';
			ALTER ROLE %[1]s SET idle_in_transaction_session_timeout = '10s';
			GRANT USAGE ON SCHEMA daybook_bi TO %[1]s`, v.quoted(), verifier))
		if err == nil {
			_, err = tx.Exec(ctx, "INSERT INTO daybook.viewers VALUES ($1, $2) ON CONFLICT (role) DO UPDATE SET tenant = excluded.tenant",
				string(v), database.UUID(tenant))
		}
		if err != nil {
			return err
		}
		return record()
	})
}

// Drop removes a role that Create made. Just before it commits, it calls record with the tenant whose rows the role saw.
func (v Viewer) Drop(ctx context.Context, pool *pgxpool.Pool, record func(domain.TenantID) error) error {
	return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		var tenant [16]byte
		err := tx.QueryRow(ctx, "DELETE FROM daybook.viewers WHERE role = $1 RETURNING tenant", string(v)).Scan(&tenant)
		if errors.Is(err, pgx.ErrNoRows) {
			return fmt.Errorf("%s is not a role that Daybook has made", v)
		} else if err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, fmt.Sprintf("REVOKE USAGE ON SCHEMA daybook_bi FROM %[1]s; DROP ROLE %[1]s", v.quoted())); err != nil {
			return err
		}
		return record(tenant)
	})
}

// scramVerifier hashes a password as PostgreSQL would, so that it is in no statement that the server might log.
func scramVerifier(password string) (string, error) {
	const iterations = 4096
	salt := []byte(rand.Text())
	salted, err := pbkdf2.Key(sha256.New, password, salt, iterations, sha256.Size)
	key := func(name string) []byte {
		mac := hmac.New(sha256.New, salted)
		mac.Write([]byte(name))
		return mac.Sum(nil)
	}
	stored, encode := sha256.Sum256(key("Client Key")), base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", iterations, encode(salt), encode(stored[:]), encode(key("Server Key"))), err
}
