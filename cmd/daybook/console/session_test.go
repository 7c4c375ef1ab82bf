package console

import (
	"bytes"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASessionEndsWhateverTheBrowserKeeps(t *testing.T) {
	ours, theirs := newSealer(bytes.Repeat([]byte{1}, 32)), newSealer(bytes.Repeat([]byte{2}, 32))
	ends := time.Date(2027, 1, 2, 20, 0, 0, 0, time.UTC)
	live := func(s sealer, purpose string, now time.Time) bool {
		sealed, err := seal(s, purpose, &session{Secret: "dbk_1", Ends: ends})
		require.NoError(t, err)
		_, live := ours.sessionOf(&http.Request{Header: http.Header{"Cookie": {cookieName + "=" + sealed}}}, now)
		return live
	}
	before := ends.Add(-time.Second)
	assert.True(t, live(ours, cookieName, before))
	assert.False(t, live(ours, cookieName, ends))
	assert.False(t, live(ours, "another purpose", before))
	assert.False(t, live(theirs, cookieName, before))
}

func TestSigningInLeadsOnlyIntoTheConsole(t *testing.T) {
	for _, next := range []string{Root, "/console/payments?status=captured", "/console/accounts/seller:7"} {
		assert.Equal(t, next, within(next))
	}
	for _, next := range []string{"", "/v1/payments", "//a.example/console/", "https://a.example/console/", "/console/..//a.example", "/console/%2e%2e/", `/console/..\..\/a.example`, "/console/\n"} {
		assert.Equal(t, Root, within(next), next)
	}
}
