package webhooks

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/projections"
)

// sorting is what a stretch of the log means for webhooks.
type sorting struct {
	through    eventstore.Position
	imported   map[domain.TenantID]eventstore.Position
	deliveries []newDelivery
	replays    []replayRequest
}

// envelope is all that is read of an event, which may be of a type that this release does not know.
type envelope struct {
	ID     domain.EventID   `json:"id"`
	Tenant domain.TenantID  `json:"source"`
	Type   domain.EventType `json:"type"`
	Time   time.Time        `json:"time"`

	position eventstore.Position
}

type newDelivery struct {
	envelope
	endpoint domain.EndpointID
}

// earliest returns the position up to which no event has a route.
func earliest(routes []projections.Route) eventstore.Position {
	position := routes[0].Since
	for _, route := range routes {
		position = min(position, route.Since)
	}
	return position
}

// sortOut matches a page's events, as far as limit, with the endpoints that wanted them at the time.
func sortOut(page eventstore.Page, limit eventstore.Position, routes []projections.Route, imported map[domain.TenantID]eventstore.Position) (sorting, error) {
	byTenant := make(map[domain.TenantID][]projections.Route)
	for _, route := range routes {
		byTenant[route.Tenant] = append(byTenant[route.Tenant], route)
	}
	sorted := sorting{through: min(page.Through, limit), imported: imported}
	for _, record := range page.Records {
		if record.Position > limit {
			break
		}
		if err := sorted.add(record, byTenant); err != nil {
			return sorting{}, fmt.Errorf("read event %s: %w", record.ID, err)
		}
	}
	return sorted, nil
}

func (s *sorting) add(record eventstore.Record, routes map[domain.TenantID][]projections.Route) error {
	e := envelope{position: record.Position}
	if err := json.Unmarshal(record.Data, &e); err != nil || e.position <= s.imported[e.Tenant] {
		return err
	}
	for _, route := range routes[e.Tenant] {
		if route.Since < e.position && e.position <= route.Until && route.Endpoint.Wants(e.Type) {
			s.deliveries = append(s.deliveries, newDelivery{e, route.Endpoint.ID})
		}
	}
	if e.Type != domain.ReplayRequestedType {
		return nil
	}
	event, err := domain.Decode(record.Data)
	if err == nil {
		s.replays = append(s.replays, replayRequest{e, event.Fact.(*domain.ReplayRequested).Replay})
	}
	return err
}
