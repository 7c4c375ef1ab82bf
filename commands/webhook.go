package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/google/uuid"

	"daybook/commands/processor"
	"daybook/domain"
	"daybook/eventstore"
)

// Receive checks a processor's webhook and stores it, once. Recovery looks into it afterwards.
// It fails with an error of package processor if the webhook is at fault.
func (l *Ledger) Receive(ctx context.Context, tenant domain.TenantID, from domain.Processor, header http.Header, body []byte) error {
	adapter, err := l.config.Processors.adapter(ctx, lane{tenant, from})
	if errors.Is(err, ErrNoSuchProcessor) {
		return processor.ErrBadSignature // which tells a stranger nothing
	} else if err != nil {
		return unavailable(err)
	}
	notice, err := adapter.ReadWebhook(header, body)
	if errors.Is(err, processor.ErrIrrelevant) {
		return nil
	} else if err != nil {
		return err
	}
	if err := notice.Validate(); err != nil {
		return fmt.Errorf("%w: %w", processor.ErrMalformed, err)
	}

	subject := from.Webhook(tenant, notice.WebhookID)
	first := domain.Header{ID: subject.Stream, Tenant: tenant, Subject: subject, Actor: domain.Actor(from.Account())}
	err = l.journal.record(ctx, first, l.config.Now(), &domain.WebhookReceived{Processor: from, Notice: notice})
	if _, repeat := errors.AsType[*eventstore.DuplicateError](err); repeat {
		return nil
	}
	return err
}

// lookInto asks the processor what a stored webhook is about, and notes in the webhook's stream how that went.
func (l *Ledger) lookInto(ctx context.Context, f *flight, on target) error {
	defer l.flights.land(f)
	var webhook domain.Webhook
	for event, err := range l.journal.read(ctx, on.subject, 0) {
		if err != nil {
			return err
		}
		webhook = webhook.Evolve(event)
	}
	if !webhook.Due(l.config.Now()) {
		return nil
	}

	err := l.inspect(ctx, f.lane, webhook.Notice)
	if errors.Is(err, processor.ErrIrrelevant) || errors.Is(err, domain.ErrNotFound) {
		err = nil
	} else if errors.Is(err, ErrUnavailable) {
		return err // Daybook's own trouble, whose text is not for the tenant's log
	}
	now := l.config.Now()
	next := domain.Header{ID: domain.EventID(uuid.New()), Tenant: on.tenant, Subject: on.subject, Revision: webhook.Length, Actor: domain.SystemActor}
	err = l.journal.record(context.WithoutCancel(ctx), next, now, webhook.Conclude(err, now, l.config.Policy))
	if errors.Is(err, eventstore.ErrConflict) {
		return nil // another node was at it too
	}
	return err
}

func (l *Ledger) inspect(ctx context.Context, from lane, notice domain.Notice) error {
	adapter, err := l.config.Processors.adapter(ctx, from)
	if err != nil {
		// This uses up a try, or the webhook would stay due for as long as the credentials are missing.
		l.config.Log.Error("a processor cannot be asked", "processor", from.processor, "error", err)
		return errors.New("the call could not be prepared")
	}
	limited, cancel := context.WithTimeout(ctx, l.config.Policy.CallTimeout)
	finding, err := adapter.Inspect(limited, notice)
	cancel()
	if err != nil {
		return err
	}

	history, err := l.journal.historyOf(ctx, from.tenant, cmp.Or(finding.Operation, domain.OperationID(finding.Payment)))
	if err != nil {
		return err
	}
	if history.Route().Processor != from.processor {
		return domain.ErrNotFound // a processor has no say about another's payments
	}
	on, evidence := target{tenant: from.tenant, subject: history.Subject}, domain.Evidence{Source: domain.FromWebhook, WebhookID: notice.WebhookID}
	switch {
	case finding.Operation == domain.OperationID{} && !history.Payment.Exists():
		return domain.ErrNotFound
	case finding.Dispute != nil:
		return l.hearDispute(ctx, on, *finding.Dispute)
	case finding.Refund != nil:
		evidence.Outcome = finding.Refund.Outcome
		return l.adopt(ctx, on, from.processor.OutsideRefund(from.tenant, finding.Refund.ID), domain.AdoptRefund{Origin: finding.Refund.ID, Evidence: evidence})
	case finding.Operation != domain.OperationID{}:
		return l.observeAll(ctx, from, history, evidence, finding.Operation)
	default:
		return l.observeAll(ctx, from, history, evidence, history.Unsettled()...)
	}
}

// adopt books a refund that was made at the processor, or brings the news to the one that is booked.
func (l *Ledger) adopt(ctx context.Context, on target, id domain.OperationID, refund domain.AdoptRefund) error {
	j := systemJob(on, id, refund)
	j.id = id
	result, err := l.run(ctx, j)
	if err == nil && result.Replayed {
		_, err = l.run(ctx, systemJob(on, id, domain.Report{Operation: id, Evidence: refund.Evidence}))
	}
	return err
}

// observeAll fails unless the processor answers, so that the news that a webhook announced is not lost.
func (l *Ledger) observeAll(ctx context.Context, from lane, history *domain.History, evidence domain.Evidence, ids ...domain.OperationID) error {
	var failures []error
	for _, id := range ids {
		operation := history.Operation(id)
		if operation.Recovery == nil {
			continue
		}
		outcome, _, err := l.observe(ctx, from, newCall(history, operation))
		if evidence.Outcome = outcome; err == nil && outcome.Verdict == domain.Unsure {
			err = fmt.Errorf("the processor did not answer about %s: %s", id, outcome.Reason)
		}
		if err == nil {
			_, err = l.report(ctx, systemJob(target{tenant: from.tenant, subject: history.Subject}, id, domain.Report{Operation: id, Evidence: evidence}), outcome)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
