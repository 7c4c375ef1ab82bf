package api

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"daybook/commands"
	"daybook/domain"
)

func TestACommandDoesNotWaitForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hung := runner(func(ctx context.Context, _ order) (commands.Result, error) {
			<-ctx.Done()
			return commands.Result{}, ctx.Err()
		})
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/v1/payments", nil)
		request.Header.Set(keyHeader, "k")
		assert.ErrorIs(t, hung.serve(httptest.NewRecorder(), request, domain.Key{}), context.DeadlineExceeded)
	})
}
