package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"time"

	"daybook/commands/logimport"
	"daybook/domain"
	"daybook/queries/audit"
)

type auditImportCommand struct{ exportFile }

// Run replays the file before it opens the ledger. An event that broke the rules could stop a read model for every tenant.
func (c *auditImportCommand) Run(ctx context.Context, flags storageFlags, log *slog.Logger) error {
	var books audit.Books
	left := handover{secrets: make(map[string]string), open: make(map[domain.OperationID]bool)}
	err := c.read("checking", func(export io.Reader, trust audit.Trust) (err error) {
		books, err = audit.Replay(ctx, export, trust, time.Time{}, left.note)
		return err
	})
	if err != nil {
		return err
	} else if left.tenant == "" {
		return errors.New("the export does not start by creating its tenant")
	}
	s, err := flags.open(ctx, log)
	if err != nil {
		return err
	}
	defer s.close()
	imports, err := logimport.Open(ctx, s.pool)
	if err != nil {
		return err
	}
	err = imports.Import(ctx, s.store, logimport.Export{Name: left.tenant, Checkpoint: books.Checkpoint, Each: c.each(ctx)})
	if err == nil {
		fmt.Printf("Imported %d events as the tenant %s, with the root %s.\n", books.Checkpoint.N, left.tenant, books.Checkpoint.Hash)
		left.print()
	}
	return err
}

func (c *auditImportCommand) each(ctx context.Context) func(func(domain.Header, []byte) error) error {
	return func(take func(domain.Header, []byte) error) error {
		return c.read("importing", func(export io.Reader, trust audit.Trust) error {
			_, err := audit.Verify(ctx, export, trust, func(e *audit.Entry) error { return take(e.Header, e.Stored) })
			return err
		})
	}
}

// handover gathers what an export cannot carry, because it is in the vault.
type handover struct {
	tenant domain.TenantName
	// secrets says how to enter each again, by what it is for.
	secrets map[string]string
	open    map[domain.OperationID]bool
}

func (h *handover) note(event domain.Event) error {
	switch fact := event.Fact.(type) {
	case *domain.TenantCreated:
		if h.tenant != "" || event.Subject != fact.Name.Subject() {
			return errors.New("it creates a second tenant, or one in another name's stream")
		}
		h.tenant = fact.Name
		return fact.Name.Validate()
	case domain.SetupFact:
		h.noteProcessor(fact.Setup())
	case domain.MoneyFact:
		h.noteStep(fact.Common())
	}
	return nil
}

func (h *handover) noteStep(step *domain.Step) {
	if step.Operation.Status.Open() {
		h.open[step.Operation.ID] = true
	} else {
		delete(h.open, step.Operation.ID)
	}
	if endpoint := step.Endpoint; endpoint != nil {
		what := "the webhook endpoint " + endpoint.ID.String()
		h.secrets[what] = fmt.Sprintf("POST /v1/webhook-endpoints/%s/rotations, and then /changes with its url at %s", endpoint.ID, endpoint.Origin)
		if endpoint.Status == domain.Deleted {
			delete(h.secrets, what)
		}
	}
}

func (h *handover) noteProcessor(setup domain.ProcessorSetup) {
	command := fmt.Sprintf("daybook processors update %s --tenant %s --secret-file FILE", setup.Name, h.tenant)
	if setup.Kind == domain.KindStripe {
		command += " --webhook-secret-file FILE"
	}
	if setup.Remote() {
		h.secrets["the processor "+string(setup.Name)] = command
	}
}

func (h *handover) print() {
	fmt.Println("API keys and idempotency keys work as before. Checkpoints have a new key: give auditors /v1/audit/key.")
	if len(h.secrets) > 0 {
		fmt.Println("These secrets must be entered again, and until then nothing is sent there:")
	}
	for _, what := range slices.Sorted(maps.Keys(h.secrets)) {
		fmt.Printf("  %s: %s\n", what, h.secrets[what])
	}
	if len(h.open) > 0 {
		fmt.Printf("Open operations: %d. Recovery takes them up, but cannot send a payment again: its payment method stayed behind.\n", len(h.open))
	}
}
