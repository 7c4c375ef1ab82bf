package queries

import (
	"context"

	"daybook/domain"
)

// Moment is an event with the webhooks that told of it.
type Moment struct {
	domain.Event
	Deliveries []Delivery
}

// Story is a payment's or a debit's Timeline, decoded, with each event's deliveries.
func (r *Reader) Story(ctx context.Context, view View, subject domain.Subject, page Page) (List[Moment], error) {
	timeline, err := r.Timeline(ctx, view, subject, page)
	if err != nil {
		return List[Moment]{}, err
	}
	story := List[Moment]{Next: timeline.Next, Data: make([]Moment, len(timeline.Data))}
	for i, stored := range timeline.Data {
		if story.Data[i].Event, err = domain.Decode(stored); err != nil {
			return List[Moment]{}, err
		}
	}
	if len(story.Data) == 0 {
		return story, nil
	}
	told, err := r.deliveriesOf(ctx, view, subject, story.Data)
	for i, moment := range story.Data {
		story.Data[i].Deliveries = told[moment.ID]
	}
	return story, err
}

// deliveriesOf finds a run of a subject's events again, since deliveries are kept by position.
func (r *Reader) deliveriesOf(ctx context.Context, view View, subject domain.Subject, run []Moment) (map[domain.EventID][]Delivery, error) {
	first, err := r.event(ctx, view, run[0].ID)
	if err != nil {
		return nil, err
	}
	positions, next := []int64{int64(first.Position)}, first.Revision+1
	if first.Stream != subject.Stream { // a debit opens in its account's stream
		next = 0
	}
	rest, err := r.store.Read(ctx, subject.Stream, next, len(run))
	if err != nil {
		return nil, unavailable(err)
	}
	for _, record := range rest {
		positions = append(positions, int64(record.Position))
	}
	deliveries, err := deliveryShape.fetch(ctx, r, of(view).where("position = ANY(?)", positions), len(positions)*domain.MaxEndpoints)
	told := make(map[domain.EventID][]Delivery)
	for _, delivery := range deliveries {
		told[delivery.Event] = append(told[delivery.Event], delivery)
	}
	return told, err
}
