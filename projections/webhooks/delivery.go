// Package webhooks sends each tenant's events to its endpoints, signed as Standard Webhooks.
//
// The intake turns events into deliveries, exactly one for each event and endpoint. The sender works
// them off, at least once each. Deliveries are not in the log, and a rebuild leaves them alone.
package webhooks

import (
	"context"
	"embed"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/eventstore/database"
)

//go:embed migrations
var migrations embed.FS

func migrate(ctx context.Context, pool *pgxpool.Pool) error {
	return database.Migrate(ctx, pool, "webhooks", migrations)
}

// Status is how far a delivery has got.
type Status string

// The statuses of a delivery. Only a replay makes a finished one pending again.
const (
	Pending   Status = "pending"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	// Canceled was pending when its endpoint was deleted.
	Canceled Status = "canceled"
)

// Statuses lists every Status.
var Statuses = []Status{Pending, Succeeded, Failed, Canceled}

// Fault is why an attempt got no answer. The error's own text is not kept, since it may quote the URL or the answer.
type Fault string

// The faults.
const (
	AddressRefused   Fault = "address_refused"
	NameUnresolved   Fault = "name_unresolved"
	BadCertificate   Fault = "bad_certificate"
	TimedOut         Fault = "timeout"
	ConnectionFailed Fault = "connection_failed"
	// NotInVault means that the log was restored or moved without the endpoint's URL or secret.
	NotInVault Fault = "not_in_vault"
)

// Attempt is one call. It has a status or a fault.
type Attempt struct {
	At         time.Time `json:"at"`
	DurationMS int64     `json:"duration_ms"`
	Status     int       `json:"status,omitzero"`
	Fault      Fault     `json:"fault,omitzero"`

	retryAfter time.Duration
}

func (a Attempt) succeeded() bool { return a.Status >= 200 && a.Status < 300 }

const (
	// MaxRetries bounds a schedule.
	MaxRetries = 30
	// MaxPause bounds each pause of a schedule, and how far a receiver can put a delivery off.
	MaxPause = 24 * time.Hour
)

// Schedule is the pause before each retry.
type Schedule []time.Duration

// next returns the pause after a delivery's nth failure, or false if it has run out.
// It adds up to a tenth, so that what failed together does not come back together.
func (s Schedule) next(failures int, retryAfter time.Duration) (time.Duration, bool) {
	if failures > len(s) {
		return 0, false
	}
	pause := max(s[failures-1], retryAfter)
	return pause + rand.N(pause/10+1), true
}
