package rig

import (
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"
)

// Batch tries the commands as one batch, and returns their answers, which have no headers.
// It requires the batch to be answered, and its counts to be right.
func (c *Client) Batch(requests ...Request) (answers []Answer) {
	c.t.Helper()
	Outlast(func() bool {
		answers = c.batch(requests)
		return slices.ContainsFunc(answers, Answer.unavailable)
	})
	return answers
}

func (c *Client) batch(requests []Request) []Answer {
	c.t.Helper()
	var batch struct {
		Results []struct {
			Status   int            `json:"status"`
			Replayed bool           `json:"replayed"`
			Body     jsontext.Value `json:"body"`
		} `json:"results"`
		Failed  int `json:"failed"`
		Pending int `json:"pending"`
	}
	require.NoError(c.t, json.Unmarshal([]byte(c.Must(Post("", "/v1/batch", c.batchBody(requests))).Body), &batch))
	require.Len(c.t, batch.Results, len(requests))

	answers, statuses := make([]Answer, len(requests)), map[int]int{}
	for i, result := range batch.Results {
		answers[i] = Answer{Status: result.Status, Replayed: result.Replayed, Body: string(result.Body)}
		require.NoError(c.t, json.Unmarshal(result.Body, &answers[i]))
		statuses[result.Status]++
	}
	require.Equal(c.t, statuses[http.StatusAccepted], batch.Pending, "the count of those pending")
	require.Equal(c.t, len(requests)-statuses[http.StatusCreated]-batch.Pending, batch.Failed, "the count of those failed")
	return answers
}

// batchBody passes on whatever is wrong inside a body that is a string.
func (c *Client) batchBody(requests []Request) string {
	c.t.Helper()
	var commands []map[string]any
	for _, r := range requests {
		if text, ok := r.Body.(string); ok {
			r.Body = jsontext.Value(text)
		}
		commands = append(commands, map[string]any{"idempotency_key": r.Key, "path": r.Path, "body": r.Body})
	}
	body, err := json.Marshal(map[string]any{"commands": commands},
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))
	require.NoError(c.t, err)
	return string(body)
}
