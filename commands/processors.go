package commands

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"

	"daybook/commands/processor"
	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/vault"
)

const (
	// setupTrust is how long a processor's settings are used before the log is asked again.
	setupTrust      = 500 * time.Millisecond
	knownProcessors = 10_000
)

// What can be wrong with a processor's name.
var (
	ErrProcessorExists = errors.New("the tenant has a processor of that name")
	ErrNoSuchProcessor = errors.New("the tenant has no such processor")
)

// Connect makes the adapter for a kind of processor. It calls nobody.
type Connect func(domain.ProcessorKind, processor.Settings) (processor.Adapter, error)

// Processors manages tenants' processors: their settings in the log, and their credentials in the vault.
type Processors struct {
	journal journal
	now     func() time.Time
	vault   Vault
	connect Connect

	setups   *lru.Cache[lane, trustedSetup]
	adapters *lru.Cache[domain.ProcessorSetup, processor.Adapter]
}

type trustedSetup struct {
	domain.ProcessorSetup
	length domain.Revision
	until  time.Time
}

// NewProcessors returns a Processors that stamps events with the given clock.
func NewProcessors(store eventstore.Store, now func() time.Time, vault Vault, connect Connect) *Processors {
	return &Processors{
		journal: journal{store}, now: now, vault: vault, connect: connect,
		setups: newCache[lane, trustedSetup](knownProcessors), adapters: newCache[domain.ProcessorSetup, processor.Adapter](knownProcessors),
	}
}

func newCache[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // fails only for a size below 1
	return cache
}

// Setup returns a processor's settings, or the zero value if the tenant has no such processor.
// A nil Processors has only the external one.
func (p *Processors) Setup(ctx context.Context, tenant domain.TenantID, name domain.Processor) (domain.ProcessorSetup, error) {
	if name == domain.ExternalProcessor {
		return domain.ProcessorSetup{Name: name, Kind: domain.KindExternal}, nil
	} else if p == nil {
		return domain.ProcessorSetup{}, nil
	}
	of, asked := lane{tenant, name}, p.now()
	known, _ := p.setups.Get(of)
	if asked.Before(known.until) {
		return known.ProcessorSetup, nil
	}
	known, err := p.load(ctx, of, known)
	if err == nil && known.length > 0 {
		known.until = asked.Add(setupTrust)
		p.setups.Add(of, known)
	}
	return known.ProcessorSetup, err
}

// load folds in what has been stored since.
func (p *Processors) load(ctx context.Context, of lane, known trustedSetup) (trustedSetup, error) {
	for event, err := range p.journal.read(ctx, of.processor.Subject(of.tenant), known.length) {
		if err != nil {
			return trustedSetup{}, err
		}
		if fact, ok := event.Fact.(domain.SetupFact); ok {
			known.ProcessorSetup, known.length = fact.Setup(), event.Revision+1
		}
	}
	return known, nil
}

// adapter is kept for as long as the settings stand, and with it its connections.
func (p *Processors) adapter(ctx context.Context, of lane) (processor.Adapter, error) {
	setup, err := p.Setup(ctx, of.tenant, of.processor)
	if err != nil {
		return nil, err
	} else if !setup.Remote() {
		return nil, ErrNoSuchProcessor
	}
	if adapter, ok := p.adapters.Get(setup); ok {
		return adapter, nil
	}
	settings, err := p.settings(ctx, of, setup)
	if err != nil {
		return nil, err
	}
	adapter, err := p.connect(setup.Kind, settings)
	if err != nil {
		return nil, err
	}
	if first, raced, _ := p.adapters.PeekOrAdd(setup, adapter); raced {
		return first, nil
	}
	return adapter, nil
}

func credentialsSlot(of lane, setup domain.ProcessorSetup) vault.Slot {
	return vault.Slot{Owner: of.processor.Subject(of.tenant).Stream, Name: setup.Credentials}
}

func (p *Processors) settings(ctx context.Context, of lane, setup domain.ProcessorSetup) (processor.Settings, error) {
	settings := processor.Settings{URL: setup.URL}
	content, err := p.vault.Get(ctx, credentialsSlot(of, setup))
	if err != nil {
		return settings, fmt.Errorf("read the credentials of the processor %s: %w", setup.Name, err)
	}
	err = json.Unmarshal(content, &settings)
	return settings, err
}

// Add connects a processor. One of kind external has no settings.
func (p *Processors) Add(ctx context.Context, by domain.Actor, tenant domain.TenantID, name domain.Processor, kind domain.ProcessorKind, settings processor.Settings) error {
	if err := name.Validate(); err != nil {
		return err
	}
	of := lane{tenant, name}
	if existing, err := p.Setup(ctx, tenant, name); err != nil {
		return err
	} else if existing.Kind != "" {
		return fmt.Errorf("%w: %s", ErrProcessorExists, name)
	}
	setup, err := p.deposit(ctx, of, domain.ProcessorSetup{Name: name, Kind: kind}, settings)
	if err != nil {
		return err
	}
	return p.record(ctx, by, of, 0, &domain.ProcessorAdded{ProcessorSetup: setup})
}

// Update stores the settings that change leaves, and enables a disabled processor if asked to.
// Settings whose credentials are missing from the vault reach change without them.
func (p *Processors) Update(
	ctx context.Context, by domain.Actor, tenant domain.TenantID, name domain.Processor, enable bool,
	change func(domain.ProcessorKind, *processor.Settings) error,
) error {
	of := lane{tenant, name}
	before, err := p.existing(ctx, of)
	if err != nil {
		return err
	}
	settings, err := p.settings(ctx, of, before.ProcessorSetup)
	if err != nil && !errors.Is(err, vault.ErrNotFound) {
		return err
	}
	if err := change(before.Kind, &settings); err != nil {
		return err
	}
	setup, err := p.deposit(ctx, of, before.ProcessorSetup, settings)
	if err != nil {
		return err
	}
	setup.Disabled = setup.Disabled && !enable
	if err := p.record(ctx, by, of, before.length, &domain.ProcessorUpdated{ProcessorSetup: setup}); err != nil {
		return err
	}
	return p.vault.Forget(ctx, credentialsSlot(of, before.ProcessorSetup))
}

// Disable stops new payments through a processor, on every node within a second.
func (p *Processors) Disable(ctx context.Context, by domain.Actor, tenant domain.TenantID, name domain.Processor) error {
	of := lane{tenant, name}
	current, err := p.existing(ctx, of)
	if err != nil || current.Disabled {
		return err
	}
	current.Disabled = true
	return p.record(ctx, by, of, current.length, &domain.ProcessorDisabled{ProcessorSetup: current.ProcessorSetup})
}

func (p *Processors) existing(ctx context.Context, of lane) (trustedSetup, error) {
	if of.processor == domain.ExternalProcessor {
		return trustedSetup{}, fmt.Errorf("the processor %s is built in and cannot be changed", of.processor)
	}
	current, err := p.load(ctx, of, trustedSetup{})
	if err == nil && current.length == 0 {
		err = fmt.Errorf("%w: %s", ErrNoSuchProcessor, of.processor)
	}
	return current, err
}

// deposit checks that the settings make an adapter, and puts their secrets in a new entry of the vault.
func (p *Processors) deposit(ctx context.Context, of lane, setup domain.ProcessorSetup, settings processor.Settings) (domain.ProcessorSetup, error) {
	if !setup.Remote() {
		return setup, nil
	}
	if _, err := p.connect(setup.Kind, settings); err != nil {
		return setup, err
	}
	content, err := json.Marshal(settings)
	if err != nil {
		return setup, errors.New("a secret is not valid text") // the encoder's message could quote it
	}
	setup.URL, setup.Credentials = settings.URL, rand.Text()
	return setup, p.vault.Keep(ctx, credentialsSlot(of, setup), content)
}

func (p *Processors) record(ctx context.Context, by domain.Actor, of lane, revision domain.Revision, fact domain.Fact) error {
	header := domain.Header{ID: domain.EventID(uuid.New()), Tenant: of.tenant, Subject: of.processor.Subject(of.tenant), Revision: revision, Actor: by}
	err := p.journal.record(ctx, header, p.now(), fact)
	if errors.Is(err, eventstore.ErrConflict) {
		return fmt.Errorf("someone else changed the processor %s just now; look at it and try again", of.processor)
	}
	p.setups.Remove(of)
	return err
}
