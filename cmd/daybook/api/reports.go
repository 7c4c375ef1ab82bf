package api

import (
	"context"
	"net/http"

	"daybook/domain"
	"daybook/queries"
	"daybook/queries/export"
)

func (s *server) getStatement(q question) reading[queries.Statement] {
	filter, page := queries.StatementFilter{Account: domain.Account(q.path["name"]), Currency: q.currency(), Posted: q.period()}, q.paging()
	return func(ctx context.Context) (queries.Statement, error) {
		return s.Reader.Statement(ctx, q.view, filter, *page)
	}
}

func (s *server) getTrialBalance(q question) reading[queries.List[queries.TrialTotals]] {
	return list(q, queries.TrialFilter{Currency: q.currency(), Before: q.asOf(), Basis: q.basis()}, s.Reader.TrialBalance)
}

func (s *server) listDays(q question) reading[queries.List[queries.DailyTotals]] {
	return list(q, queries.DailyFilter{Zone: q.calendar(), Period: q.period(), Currency: q.currency(), Basis: q.basis()}, s.Reader.Daily)
}

func (p *parameters) basis() queries.Basis {
	return oneOf(p, "basis", queries.Posted, queries.Effective)
}

func (s *server) search(q question) reading[queries.List[queries.Hit]] {
	text := q.text("q")
	if text == "" {
		q.fail("q", "is required")
	}
	return func(ctx context.Context) (queries.List[queries.Hit], error) {
		return s.Reader.Search(ctx, q.view, text)
	}
}

func (s *server) exportJournal(w http.ResponseWriter, r *http.Request, key domain.Key) error {
	journal := new(export.Hledger)
	return stream(w, r, key, journal, func(q question) reading[queries.List[queries.Entry]] {
		journal.Zone = q.calendar()
		return s.listEntries(q)
	})
}
