package operating_test

import (
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"daybook/cmd/daybook/api"
	"daybook/test/rig"
)

func TestRequestsAndTheProgramAreNamed(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	m := startMonitored(t, in, "--log-level", "debug")
	shop := m.Client(t, in.NewTenant(t).Key)

	t.Run("an ID is in the header, the problem and the log", func(t *testing.T) {
		seen := make(map[string]bool)
		for _, request := range []rig.Request{rig.Get("/nowhere"), rig.Sale("", 1), rig.Get("/v1/payments?limit=0")} {
			answer := shop.Send(request)
			id := answer.Header.Get(api.RequestIDHeader)
			assert.Contains(t, answer.Body, `"request_id":"`+id+`"`)
			seen[id] = true
		}
		assert.Len(t, seen, 3)
		assert.Contains(t, shop.Batch(rig.Sale("", 1))[0].Body, `"request_id":"req_`)
		m.AwaitLog(t, `"request_id":"`+shop.Must(rig.Sale("order", 1)).Header.Get(api.RequestIDHeader)+`"`)
	})

	t.Run("a client's ID is taken only if it is short and plain", func(t *testing.T) {
		for id, taken := range map[string]bool{
			"5f0c6f0e-7d0b-4c43-9d2e-0e4b1d6f2a11": true, strings.Repeat("a", 64): true,
			strings.Repeat("a", 65): false, `two "words"`: false, "é": false, "4242-4242-4242-4242": false,
		} {
			request := rig.Get("/healthz")
			request.Header = http.Header{api.RequestIDHeader: {id}}
			if got := shop.Must(request).Header.Get(api.RequestIDHeader); taken {
				assert.Equal(t, id, got)
			} else {
				assert.Regexp(t, "^req_[0-9a-f]{16}$", got)
			}
		}
	})

	t.Run("a page of the console has an ID and is timed", func(t *testing.T) {
		m.rises(t, func() { fetch(t, http.DefaultClient, "http://"+m.Addr+"/console/sign-in") },
			`request_duration_seconds_count{method="any",route="/console/"}`)
		m.AwaitLog(t, `"route":"GET /console/sign-in"`)
		assert.Regexp(t, `"msg":"page","request_id":"req_[0-9a-f]{16}"`, m.Stderr())
	})

	t.Run("probes may use HEAD", func(t *testing.T) {
		for _, path := range []string{"/healthz", "/readyz"} {
			assert.Empty(t, shop.Must(rig.Request{Method: http.MethodHead, Path: path}).Body)
		}
	})

	t.Run("the version is printed and shown", func(t *testing.T) {
		assert.Contains(t, new(rig.Installation).Run(t, "version"), "daybook (devel), commit unknown, "+runtime.Version())
		assert.Contains(t, m.scrape(t), `build_info{go_version="`+runtime.Version()+`",revision="unknown",version="(devel)"}`)
	})
}
