package api

import (
	"context"

	"daybook/domain"
	"daybook/queries"
)

func (s *server) getAccount(q question) reading[domain.AccountSetup] {
	return func(ctx context.Context) (domain.AccountSetup, error) {
		return s.Reader.Account(ctx, q.view, domain.Account(q.path["name"]))
	}
}

func (s *server) listAccounts(q question) reading[queries.List[domain.AccountSetup]] {
	return list(q, queries.AccountFilter{
		Prefix: q.text("prefix"),
		Type:   oneOf(q.parameters, "type", domain.AccountTypes...),
		Frozen: q.flag("frozen"),
	}, s.Reader.Accounts)
}

func getDebit[ID subjectID, Pointer textual[ID]](reader *queries.Reader) handler {
	return byID[ID, Pointer](func(ctx context.Context, view queries.View, id ID) (domain.Debit, error) {
		return reader.Debit(ctx, view, id.Subject())
	})
}

func (s *server) listDebits(kind domain.OperationType) handler {
	return query(func(q question) reading[queries.List[domain.Debit]] {
		return list(q, queries.DebitFilter{
			Kind:      kind,
			Status:    oneOf(q.parameters, "status", domain.DebitStatuses...),
			Account:   domain.Account(q.text("account")),
			Reference: q.text("reference"),
			Currency:  q.currency(),
			Created:   q.period(),
			Metadata:  q.metadata(),
		}, s.Reader.Debits)
	})
}
