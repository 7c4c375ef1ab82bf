package queries

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/projections"
)

// endOfLog is beyond every position, and leaves room to add one.
const endOfLog = eventstore.Position(math.MaxInt64 - 1)

// route is what a selection knows about where in the log its rows are. Most columns have
// no index, to keep payments cheap, so a query reads only the spans that the summaries point to.
type route struct {
	low, high eventstore.Position
	marks     []string
	// account, if set, is one that the entries post to: in this currency, or else in any.
	account  domain.Account
	currency domain.Currency
	// indexed is set if an index finds the rows, which is better than going span by span.
	indexed bool
}

// between keeps the rows from one position through another.
func (s *selection) between(low, high eventstore.Position) *selection {
	s.low, s.high = max(s.low, low), min(s.high, high)
	return s
}

// marked filters on a column whose values the summaries list, unless the value is empty.
func (s *selection) marked(model projections.Name, column, value string) *selection {
	if value != "" {
		s.marks = append(s.marks, projections.Mark{Model: model, Column: column, Value: value}.String())
	}
	return s.equal(column, value)
}

func (s *selection) indexedIf(indexed bool) *selection {
	s.indexed = s.indexed || indexed
	return s
}

// postingTo filters entries. Either value may be empty.
func (s *selection) postingTo(account domain.Account, currency domain.Currency) *selection {
	if account == "" {
		return s.marked(projections.Entries, "currency", string(currency))
	}
	s.account, s.currency = account, currency
	return s.where("? IN (debit, credit)", string(account)).equal("currency", string(currency))
}

// createdDuring filters on created_at. Times are not quite in the log's order, so it takes every span that might hold one.
func (r *Reader) createdDuring(ctx context.Context, s *selection, period Period) error {
	if period == (Period{}) {
		return nil
	}
	if err := r.await(ctx, s.view, projections.Summaries); err != nil {
		return err
	}
	var low, high eventstore.Position
	err := r.pool.QueryRow(ctx, `
		SELECT coalesce(min(low), 1), coalesce(max(high), 0) FROM daybook_read.summaries WHERE tenant = $1 AND latest >= $2 AND earliest < $3`,
		database.UUID(s.view.Tenant), period.From, cmp.Or(period.To, endOfTime)).Scan(&low, &high)
	if err != nil {
		return unavailable(err)
	}
	s.between(low, high).during("created_at", period)
	return nil
}

func (r route) bySpans() bool { return !r.indexed && (len(r.marks) > 0 || r.account != "") }

// needs lists the read models that a query of these reads.
func (r route) needs(models []projections.Name) []projections.Name {
	if r.bySpans() {
		return append(slices.Clip(models), projections.Summaries)
	}
	return models
}

// statement completes the selection, whose args then go with it.
func (s *selection) statement(table, columns, order string, limit int) string {
	s.when(s.low > 0, "position >= ?", s.low).when(s.high < endOfLog, "position <= ?", s.high)
	if s.bySpans() {
		s.where("position BETWEEN span.low AND span.high")
	}
	limited := s.bind(" LIMIT ?", limit)
	rows := "SELECT " + columns + " FROM " + cmp.Or(s.source, table) +
		" WHERE " + strings.Join(s.conditions, " AND ") + " ORDER BY " + order + limited
	if !s.bySpans() {
		return rows
	}
	// This can only run as a nested loop, which keeps both orders and stops as soon as the page is full.
	return "SELECT found.* FROM (" + s.spans(order == newestFirst, limit) + ") span, LATERAL (" + rows + ") found" + limited
}

// spans lists those that may hold the rows. It starts at the right one, or the pages of an export would each cost more than the last.
func (s *selection) spans(backward bool, limit int) string {
	first := s.bind("(SELECT coalesce(max(low), 0) FROM daybook_read.summaries WHERE tenant = $1 AND low <= ?)", s.low)
	within := s.bind("tenant = $1 AND high >= ? AND low <= ?", s.low, s.high)
	if s.account == "" {
		sql := "SELECT low, high FROM daybook_read.summaries WHERE " + within + " AND low >= " + first + s.bind(" AND marks @> ? ORDER BY low", s.marks)
		if backward {
			sql += " DESC"
		}
		return sql
	}
	// Each span but the first has an entry for the page, so no currency need list more of them than this.
	return `
		SELECT min(low) AS low, max(high) AS high FROM daybook_read.balances b, LATERAL (
			SELECT span, low, high FROM daybook_read.totals
			WHERE account = b.account AND currency = b.currency AND span >= ` + first + " AND " + within + s.bind(" ORDER BY span LIMIT ?", limit+1) + `
		) t WHERE b.tenant = $1` + s.bind(" AND b.account = ? AND ? IN ('', b.currency)", string(s.account), string(s.currency)) + " GROUP BY span ORDER BY span"
}
