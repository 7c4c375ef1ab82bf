package overload_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"daybook/test/rig"
)

func TestInputPastALimit(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	node := in.Start(t)
	tenant := in.NewTenant(t)

	t.Run("a body is refused on its length alone", func(t *testing.T) {
		s := newShop(t, node, tenant.Key)
		for path, limit := range map[string]int{
			"/v1/payments": 64 << 10, "/v1/batch": 8 << 20, "/v1/settlements?processor=external": 512 << 20,
			"/v1/processors/" + tenant.Name + "/bank/webhook": 256 << 10,
		} {
			conn := s.dial(s.head(http.MethodPost, path, limit+1, "Idempotency-Key: large\r\nExpect: 100-continue\r\n"))
			assert.Equal(t, http.StatusRequestEntityTooLarge, statusOn(t, conn), path)
		}
	})
	t.Run("a body of no stated length", func(t *testing.T) {
		s := newShop(t, node, tenant.Key)
		head := s.head(http.MethodPost, "/v1/payments", 0, "Idempotency-Key: endless\r\nTransfer-Encoding: chunked\r\n")
		assert.Equal(t, http.StatusRequestEntityTooLarge, statusOn(t, s.dial(head+"fffffff\r\n"+strings.Repeat(" ", 65<<10))))
	})
	t.Run("headers", func(t *testing.T) {
		s := newShop(t, node, tenant.Key)
		head := s.head(http.MethodGet, "/v1/balances", 0, "Cookie: "+strings.Repeat("x", 24<<10)+"\r\n")
		assert.Equal(t, http.StatusRequestHeaderFieldsTooLarge, statusOn(t, s.dial(head)))
	})
	t.Run("a batch costs as much as its commands", func(t *testing.T) {
		slow := newShop(t, in.Start(t, "--rate-limit", "1"), tenant.Key)
		assert.Equal(t, outcomes{http.StatusCreated: 1}, slow.mustLoad(batchOf("one", 1, sale)))
	})
}
