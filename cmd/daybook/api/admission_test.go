package api

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

const maxRequests = (tenantBytes + strangerBytes) / requestWeight

func TestSlowWebhooksLeaveRoomForCommands(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		router := New(Config{Log: slog.New(slog.DiscardHandler)})
		post := func(path string, body io.Reader) int {
			answer := httptest.NewRecorder()
			router.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodPost, path, body))
			return answer.Code
		}
		const webhook = "/v1/processors/shop/bank/webhook"
		stalled, sender := io.Pipe()
		defer sender.CloseWithError(io.ErrUnexpectedEOF)
		for range maxRequests {
			go post(webhook, stalled)
		}
		synctest.Wait()

		assert.Equal(t, http.StatusServiceUnavailable, post(webhook, stalled))
		assert.Equal(t, http.StatusUnauthorized, post("/v1/payments", nil), "it gets as far as the check of its key")
	})
}
