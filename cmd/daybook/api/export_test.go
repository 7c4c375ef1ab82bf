package api

import (
	"context"
	"encoding/csv"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/queries"
)

func TestAnExportThatFailsDoesNotLookWhole(t *testing.T) {
	failsOnSecondPage := func(_ context.Context, _ queries.View, _ struct{}, page queries.Page) (queries.List[domain.Posting], error) {
		if page.Cursor != "" {
			return queries.List[domain.Posting]{}, queries.ErrUnavailable
		}
		return queries.List[domain.Posting]{Data: []domain.Posting{{Amount: 5, Currency: "USD"}}, Next: new(queries.Cursor("more"))}, nil
	}
	s := &server{Config: Config{Log: slog.New(slog.DiscardHandler)}, admission: newAdmission(1)}
	node := httptest.NewServer(s.serve(route{role: public, handle: query(func(q question) reading[queries.List[domain.Posting]] {
		return list(q, struct{}{}, failsOnSecondPage)
	})}))
	defer node.Close()

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, node.URL, nil)
	require.NoError(t, err)
	request.Header.Set("Accept", "text/csv")
	answer, err := node.Client().Do(request)
	require.NoError(t, err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.Contains(t, string(body), "0.05,USD")
	_, err = csv.NewReader(strings.NewReader(string(body))).ReadAll()
	assert.Error(t, err, "what did arrive is not a table")
}

func TestAcceptChoosesTheFormat(t *testing.T) {
	for accept, want := range map[string]bool{
		"": false, "*/*": false, "text/csv": true, "Text/CSV; charset=utf-8": true, "text/csv;q=0": false,
		"application/json, text/csv": false, "application/json;q=0.5, text/csv": true,
	} {
		assert.Equal(t, want, wantsCSV(&http.Request{Header: http.Header{"Accept": {accept}}}), accept)
	}
}
