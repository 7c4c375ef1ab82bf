package console

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/queries"
)

func TestQuestionsWithOneAnswerAreToldOnce(t *testing.T) {
	var story []queries.Moment
	for i, verdict := range []domain.Verdict{domain.Unsure, domain.Unsure, domain.Unsure, domain.NotFound} {
		story = append(story, queries.Moment{Event: domain.Event{
			Header: domain.Header{Time: time.Unix(int64(i), 0)},
			Fact: &domain.OperationObserved{Step: domain.Step{
				Operation: domain.Progress{Type: domain.OperationSale, Status: domain.Unknown},
				Evidence:  &domain.Evidence{Source: domain.FromRecovery, Outcome: domain.Outcome{Verdict: verdict}},
			}},
		}})
	}
	passages := timeline(story)
	require.Len(t, passages, 2)
	assert.Equal(t, 3, passages[0].Times)
	assert.Equal(t, story[2].Time, passages[0].Until)
	assert.Equal(t, "Asked again, the processor had no record of it. Its status is unknown.", passages[1].Detail)
}
