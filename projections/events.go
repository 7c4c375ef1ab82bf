package projections

import (
	"context"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
)

// RollEvents is the number of events on each of a tenant's rolls but the last.
const RollEvents = 256

// events says where each tenant's events are. Their bytes stay in the log. A row for each would
// cost more than a hundred bytes, so they are listed on rolls, where each takes about three.
var events = projection{
	name: Events, version: 3, apply: applyEvents, annexes: []Name{"aliases"},
	create: `
		CREATE TABLE events (
			tenant uuid   NOT NULL,
			low    bigint NOT NULL,
			before bigint NOT NULL,
			names  text[] NOT NULL,
			packed bytea  NOT NULL,
			PRIMARY KEY (tenant, low)
		) WITH (fillfactor = 90);
		CREATE TABLE aliases (
			tenant   uuid   NOT NULL,
			position bigint NOT NULL,
			alias    text   NOT NULL,
			PRIMARY KEY (tenant, alias, position)
		)`,
}

// Roll lists a run of one tenant's events. It is a row of events, less the tenant.
type Roll struct {
	// Low is the position of its first event, and Before counts the tenant's events on earlier rolls.
	Low    eventstore.Position
	Before int64
	// Names holds each of its events' types and actors, once.
	Names []string
	// Packed has three varints for each event: its distance from the one before, and the places of its type and actor in Names.
	Packed []byte
}

// Listed is an event on a roll.
type Listed struct {
	Position eventstore.Position
	Type     domain.EventType
	Actor    domain.Actor
}

// Events yields the roll's events in order.
func (r Roll) Events() iter.Seq[Listed] {
	return func(yield func(Listed) bool) {
		rest := r.Packed
		next := func() uint64 {
			number, size := binary.Uvarint(rest)
			rest = rest[size:]
			return number
		}
		for position := r.Low; len(rest) > 0; {
			position += eventstore.Position(next())
			if !yield(Listed{position, domain.EventType(r.Names[next()]), domain.Actor(r.Names[next()])}) {
				return
			}
		}
	}
}

// openRoll is a roll that is being written.
type openRoll struct {
	Roll
	tenant domain.TenantID
	high   eventstore.Position
	count  int64
}

// with returns the roll that takes in the event: this one or, if it is full or nil, the next.
func (r *openRoll) with(event *logged) *openRoll {
	if r == nil || r.count == RollEvents {
		next := &openRoll{Roll: Roll{Low: event.position}, tenant: event.Tenant, high: event.position}
		if r != nil {
			next.Before = r.Before + r.count
		}
		r = next
	}
	r.Packed = binary.AppendUvarint(r.Packed, uint64(event.position-r.high))
	r.refer(string(event.Fact.Type()))
	r.refer(string(event.Actor))
	r.high, r.count = event.position, r.count+1
	return r
}

func (r *openRoll) refer(name string) {
	place := slices.Index(r.Names, name)
	if place < 0 {
		place, r.Names = len(r.Names), append(r.Names, name)
	}
	r.Packed = binary.AppendUvarint(r.Packed, uint64(place))
}

func applyEvents(ctx context.Context, tx pgx.Tx, batch []logged) error {
	open, err := lastRolls(ctx, tx, batch)
	if err != nil {
		return err
	}
	changed := make(map[eventstore.Position]*openRoll)
	for i := range batch {
		r := open[batch[i].Tenant].with(&batch[i])
		open[r.tenant], changed[r.Low] = r, r
	}
	err = execSet(ctx, tx, `
		INSERT INTO events SELECT tenant, low, before, ARRAY(SELECT json_array_elements_text(names)), packed
		FROM unnest($1::uuid[], $2::bigint[], $3::bigint[], $4::json[], $5::bytea[]) AS r (tenant, low, before, names, packed)
		ON CONFLICT (tenant, low) DO UPDATE SET (names, packed) = (excluded.names, excluded.packed)`,
		changed, func(_ eventstore.Position, r *openRoll) []any {
			return []any{database.UUID(r.tenant), int64(r.Low), r.Before, r.Names, r.Packed}
		})
	if err != nil {
		return err
	}
	return writeAliases(ctx, tx, batch)
}

func lastRolls(ctx context.Context, tx pgx.Tx, batch []logged) (map[domain.TenantID]*openRoll, error) {
	rows := latestRows(ctx, tx, batch, Events, "low", "*")
	last := make(map[domain.TenantID]*openRoll)
	var r openRoll
	_, err := pgx.ForEachRow(rows, []any{(*[16]byte)(&r.tenant), &r.Low, &r.Before, &r.Names, &r.Packed}, func() error {
		for event := range r.Events() {
			r.high, r.count = event.Position, r.count+1
		}
		last[r.tenant] = new(r)
		r = openRoll{}
		return nil
	})
	return last, err
}

// writeAliases keeps the IDs by which other systems know events, and a search finds them.
func writeAliases(ctx context.Context, tx pgx.Tx, batch []logged) error {
	aliases := make(map[*logged]string)
	for i := range batch {
		if received, ok := batch[i].Fact.(*domain.WebhookReceived); ok {
			aliases[&batch[i]] = received.WebhookID
		}
	}
	return execSet(ctx, tx, "INSERT INTO aliases SELECT * FROM unnest($1::uuid[], $2::bigint[], $3::text[])",
		aliases, func(event *logged, alias string) []any {
			return []any{database.UUID(event.Tenant), int64(event.position), alias}
		})
}
