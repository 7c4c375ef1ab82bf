package queries

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/projections"
)

// Basis is the time by which a report dates an entry.
type Basis string

// The bases. They differ only for entries that have an effective_at.
const (
	Posted    Basis = "posted"
	Effective Basis = "effective"
)

var endOfTime = time.Date(10001, 1, 1, 0, 0, 0, 0, time.UTC)

// place is a point in the journal, just before the entry that has, or would have, this position and leg.
type place struct {
	position eventstore.Position
	leg      int64
}

// stretch is the part of the journal that a list covers, and where in it a page begins.
type stretch struct{ start, next, end place }

// placeAt returns the place before which are all the entries posted before a time, and no others.
// It is never beyond the journal's present end, so what lies before it does not change.
func (r *Reader) placeAt(ctx context.Context, view View, t time.Time) (place, error) {
	horizon, err := r.horizon(ctx, view)
	if err != nil {
		return place{}, err
	}
	var position eventstore.Position
	err = r.pool.QueryRow(ctx, `
		WITH newest AS (SELECT high, posted FROM daybook_read.summaries WHERE tenant = $1 ORDER BY low DESC LIMIT 1)
		SELECT coalesce(
			(SELECT (SELECT min(position) FROM daybook_read.entries WHERE tenant = $1 AND position BETWEEN low AND high AND posted_at >= $2)
				FROM (SELECT low, high FROM daybook_read.summaries WHERE tenant = $1 AND posted >= $2 ORDER BY low LIMIT 1) span
				WHERE (SELECT posted >= $2 FROM newest)),
			(SELECT high + 1 FROM newest), 1)`, database.UUID(view.Tenant), t).Scan(&position)
	if err != nil {
		return place{}, unavailable(err)
	}
	return place{position: min(position, horizon+1)}, nil
}

func (r *Reader) stretchOf(ctx context.Context, view View, posted Period, cursor Cursor) (s stretch, err error) {
	if s.end, err = r.placeAt(ctx, view, cmp.Or(posted.To, endOfTime)); err != nil {
		return s, err
	}
	if !posted.From.IsZero() {
		if s.start, err = r.placeAt(ctx, view, posted.From); err != nil {
			return s, err
		}
		s.start.position = min(s.start.position, s.end.position)
	}
	if s.next, err = r.placeAfter(ctx, view, cursor); s.next.position < s.start.position {
		s.next = s.start
	}
	return s, err
}

func (r *Reader) placeAfter(ctx context.Context, view View, cursor Cursor) (place, error) {
	if cursor == "" {
		return place{}, nil
	}
	event, digits, _ := strings.Cut(string(cursor), ".")
	leg, err := strconv.ParseUint(digits, 10, 14)
	if err != nil || event == "" {
		return place{}, errBadCursor
	}
	last, err := r.locate(ctx, view, Cursor(event))
	return place{last.Position, int64(leg) + 1}, err
}

var pastModels = []projections.Name{projections.Balances, projections.Accounts, projections.Entries, projections.Summaries}

// balancesBefore selects from the balances as they were before a time, or as they are for the zero time.
func (r *Reader) balancesBefore(ctx context.Context, view View, t time.Time, basis Basis) (*selection, error) {
	if t.IsZero() && view.pin == nil {
		view, err := r.settle(ctx, view, projections.Balances, projections.Accounts)
		s := of(view)
		s.source = "daybook_read.balances b"
		return s, err
	}
	view, err := r.settle(ctx, view, pastModels...)
	if err != nil {
		return nil, err
	}
	at, err := r.placeAt(ctx, view, cmp.Or(t, endOfTime))
	if basis != Effective {
		t = time.Time{}
	}
	return balancesAt(view, at, t), err
}

// balancesAt adds the entries of a place's own span to the totals before that span. Given a time, it
// then moves the entries whose effective_at is on the other side of it than they are of the place.
func balancesAt(view View, at place, effective time.Time) *selection {
	s := of(view)
	position := s.bind("?::bigint", at.position)
	span := "(SELECT coalesce(max(low), 0) FROM daybook_read.summaries WHERE tenant = $1 AND low <= " + position + ")"
	entries := "SELECT debit, credit, currency, amount FROM daybook_read.entries WHERE tenant = $1 AND position BETWEEN " + span + " AND " + position +
		" AND (position < " + position + s.bind(" OR leg < ?)", at.leg)
	if !effective.IsZero() {
		entries += ` UNION ALL SELECT debit, credit, currency, CASE WHEN position < ` + position + ` THEN -amount ELSE amount END
			FROM daybook_read.entries WHERE tenant = $1 AND effective_at IS NOT NULL AND (position < ` + position + s.bind(") <> (effective_at < ?)", effective)
	}
	s.source = `(
		WITH rest AS MATERIALIZED (
			SELECT account COLLATE "C", currency COLLATE "C", sum(debits) AS debits, sum(credits) AS credits
			FROM (` + entries + `) e, LATERAL (VALUES (debit, amount, 0), (credit, 0, amount)) side (account, debits, credits)
			GROUP BY 1, 2)
		SELECT tenant, account, currency, debit_normal,
			coalesce(t.debits, 0) + coalesce(rest.debits, 0) AS debits, coalesce(t.credits, 0) + coalesce(rest.credits, 0) AS credits
		FROM daybook_read.balances live LEFT JOIN rest USING (account, currency) LEFT JOIN LATERAL (
			SELECT debits, credits FROM daybook_read.totals
			WHERE tenant = $1 AND account = live.account AND currency = live.currency AND span < ` + span + `
			ORDER BY span DESC LIMIT 1) t ON true
		WHERE tenant = $1) b`
	return s.where("debits + credits > 0")
}
