package webhooks

import (
	"context"
	"errors"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/vault"
	"daybook/projections"
)

// round is some of an endpoint's due deliveries, with all that is needed to send them.
type round struct {
	projections.Route
	to     destination
	claims []claim
	events []eventstore.Record
}

// load reads the endpoint after the deliveries, so that none goes out under settings older than its event.
func (r *round) load(ctx context.Context, s *Sender, id domain.EndpointID, size int) (err error) {
	if r.claims, err = s.backlog.due(ctx, id, size); err != nil || len(r.claims) == 0 {
		return err
	}
	if r.Route, err = projections.ReadRoute(ctx, s.Pool, id); err != nil || r.Endpoint.Status != domain.Enabled {
		return err
	}
	if r.to, err = readDestination(ctx, s.Vault, r.Endpoint); err != nil && !errors.Is(err, vault.ErrNotFound) {
		return err
	}
	positions := make([]eventstore.Position, len(r.claims))
	for i, c := range r.claims {
		positions[i] = c.Position
	}
	if r.events, err = s.Store.At(ctx, positions); err != nil {
		return err
	}
	for i, event := range r.events {
		if event.ID != r.claims[i].event {
			return errOtherEvent
		}
	}
	return nil
}

// errOtherEvent keeps a restored log, whose positions have been used again, from sending one tenant's event to another.
var errOtherEvent = errors.New("the log has lost events that have deliveries; see docs/webhooks.md")

func readDestination(ctx context.Context, v *vault.Vault, endpoint domain.Endpoint) (destination, error) {
	owner := eventstore.ID(endpoint.ID)
	url, err := v.Get(ctx, vault.Slot{Owner: owner, Name: endpoint.Vault.URL.URLName()})
	if err != nil {
		return destination{}, err
	}
	to := destination{url: string(url)}
	for _, entry := range endpoint.Secrets(time.Now()) {
		secret, err := v.Get(ctx, vault.Slot{Owner: owner, Name: entry.SecretName()})
		if errors.Is(err, vault.ErrNotFound) && entry != endpoint.Vault.Secret {
			continue // it stayed behind when the log was moved, which is why it has been replaced
		} else if err != nil {
			return destination{}, err
		}
		key, err := standardwebhooks.NewWebhook(string(secret))
		if err != nil {
			return destination{}, err
		}
		to.keys = append(to.keys, key)
	}
	return to, nil
}
