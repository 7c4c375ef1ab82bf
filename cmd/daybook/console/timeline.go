package console

import (
	"time"

	"daybook/domain"
	"daybook/queries"
)

// passage is a moment of a timeline, or a run of questions that all had the same answer.
type passage struct {
	queries.Moment
	telling
	Postings []domain.Posting
	Times    int
	Until    time.Time
}

func timeline(story []queries.Moment) (passages []passage) {
	for _, moment := range story {
		p := passage{Moment: moment, telling: telling{Title: words(string(moment.Fact.Type())), Tone: plain}, Times: 1}
		if fact, ok := moment.Fact.(domain.MoneyFact); ok {
			p.telling, p.Postings = tell(fact), fact.Common().Postings
		}
		if last := len(passages) - 1; last >= 0 && p.repeats(passages[last]) {
			passages[last].Times++
			passages[last].Until = p.Time
		} else {
			passages = append(passages, p)
		}
	}
	return passages
}

// repeats keeps apart what has webhooks, since each of those has a fate of its own.
func (p passage) repeats(earlier passage) bool {
	_, question := p.Fact.(*domain.OperationObserved)
	return question && p.telling == earlier.telling && p.Actor == earlier.Actor && len(p.Deliveries)+len(earlier.Deliveries) == 0
}
