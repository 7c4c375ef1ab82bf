package commands

import (
	"context"
	"errors"

	"daybook/domain"
)

const knownAccounts = 100_000

// OnAccount opens or changes an account, or takes a guarded debit from it: a transfer, a hold or a payout.
func (l *Ledger) OnAccount(ctx context.Context, intent Intent, request domain.AccountRequest) (Result, error) {
	j, err := l.accept(ctx, intent, [16]byte{}, request)
	if err != nil || !j.unsettled() {
		return j.outcome(err)
	}
	j.account, j.subject, j.accountRequest = request.Source(), request.Source().Subject(intent.Tenant), request
	if payout, ok := request.(domain.Payout); ok {
		if j.processor, err = l.config.Processors.Setup(ctx, intent.Tenant, payout.Processor); err != nil {
			return Result{}, err
		}
	}
	result, err := l.run(ctx, j)
	if err != nil || !result.Operation.Status.Open() {
		return result, err
	}

	// A payout's attempt is in the payout's own stream, and so a second append. If that fails, recovery makes it.
	send := systemJob(target{tenant: intent.Tenant, subject: result.Operation.Debit}, j.id, domain.Send{Operation: j.id})
	if later, err := l.answer(ctx, send); err == nil {
		later.Replayed = result.Replayed
		return later, nil
	}
	return result, nil
}

// Adjust books an admin's postings.
func (l *Ledger) Adjust(ctx context.Context, intent Intent, request domain.Adjust) (Result, error) {
	j, err := l.accept(ctx, intent, [16]byte{}, request)
	if err == nil && j.unsettled() && request.Corrects != (domain.OperationID{}) {
		if _, err = l.journal.historyOf(ctx, intent.Tenant, request.Corrects); errors.Is(err, domain.ErrNotFound) {
			j.doubt(domain.Invalid("corrects", "is not one of this tenant's operations"))
			err = l.recall(ctx, j)
		}
	}
	if err != nil || !j.unsettled() {
		return j.outcome(err)
	}
	j.subject, j.command = j.id.Subject(), request
	return l.run(ctx, j)
}

// checkAccounts settles a job that names an account that has not been opened.
func (l *Ledger) checkAccounts(ctx context.Context, j *job, request domain.Naming) error {
	for _, named := range request.Accounts() {
		open, err := l.isOpen(ctx, j.tenant, named.Account)
		if err != nil {
			return err
		} else if !open {
			j.doubt(named.Unknown())
			return l.recall(ctx, j)
		}
	}
	return nil
}

// isOpen remembers its yes, because an account is never closed.
func (l *Ledger) isOpen(ctx context.Context, tenant domain.TenantID, account domain.Account) (bool, error) {
	of := target{tenant: tenant, account: account}
	if account == domain.MainAccount || account.Reserved() || l.opened.Contains(of) {
		return true, nil
	}
	first, err := l.config.Store.Read(ctx, account.Subject(tenant).Stream, 0, 1)
	if err != nil {
		return false, unavailable(err)
	}
	if len(first) > 0 {
		l.opened.Add(of, struct{}{})
	}
	return len(first) > 0, nil
}
