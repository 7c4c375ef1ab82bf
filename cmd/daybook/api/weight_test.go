package api

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"daybook/domain"
)

func TestOrdinaryCrowdsFitInATenantsShare(t *testing.T) {
	for name, crowd := range map[string]struct {
		method, target string
		body, count    int64
	}{
		"the largest batches":             {http.MethodPost, "/v1/batch", maxBatchBytes, 2},
		"payments at a slow processor":    {http.MethodPost, "/v1/payments", 2 << 10, 1000},
		"dashboards that show an account": {http.MethodGet, "/v1/balances?account=main", 0, 1000},
		"pages":                           {http.MethodGet, "/v1/payments", 0, 290},
		"exports":                         {http.MethodGet, "/v1/audit/export", 0, 35},
	} {
		r := httptest.NewRequestWithContext(t.Context(), crowd.method, crowd.target, nil)
		each := weigh(r, route{method: crowd.method, path: r.URL.Path, role: domain.RoleRead}) + crowd.body*bodyWeight
		assert.True(t, newAdmission(1).tenants.take(traffic{}, crowd.count*each), name)
	}
}
