package processors_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/test/rig"
)

func secretIsRotated(t *testing.T, s *shop) {
	id := s.succeed(sale("before", "succeed")).Operation.ID.String()
	retired, current := s.secret, s.processors("update", sandboxName, "--rotate-secret")
	s.world.confide(current)
	require.NoError(t, s.box.SetSecret(current))

	require.NoError(t, s.box.SignWith(retired))
	rig.Await(t, "the retired secret to be refused", func() bool { return s.deliver(id, false) == http.StatusBadRequest })
	for _, signers := range [][]string{{retired, current}, {current, retired}} {
		require.NoError(t, s.box.SignWith(signers...))
		assert.Equal(t, http.StatusNoContent, s.deliver(id, true))
	}
	s.succeed(sale("after", "succeed"))
}

func processorIsDisabled(t *testing.T, s *shop) {
	request := sale("order", "succeed")
	id := s.succeed(request).Payment.ID
	probes := 0
	refused := func() bool {
		probes++
		return s.finish(sale(fmt.Sprint("probe-", probes), "decline")).Field == "processor"
	}

	s.processors("disable", sandboxName)
	rig.Await(t, "new payments to be refused", refused)
	assert.True(t, s.succeed(request).Replayed)
	s.succeed(rig.Refund("return", id, 300))

	s.processors("update", sandboxName, "--enable")
	rig.Await(t, "new payments to be taken", func() bool { return !refused() })
}

func mistakesAreExplained(t *testing.T, s *shop) {
	nobody := httptest.NewServer(http.NotFoundHandler())
	defer nobody.Close()
	address := " --url " + nobody.URL
	files := map[string]string{"EMPTY": os.DevNull, "SHORT": s.world.secretFile(t, "whsec_dG9vIHNob3J0")}
	for command, complaint := range map[string]string{
		"add new --kind http":                               "needs --url",
		"add new --kind bank":                               "--kind must be one of",
		"add new --kind external" + address:                 "takes no address or secret",
		"add new --kind http --secret-file SHORT" + address: "at least 24 bytes",
		"add new --kind http --secret-file EMPTY" + address: "not empty",
		"add new --kind stripe" + address:                   "needs --secret-file and --webhook-secret-file",
		"update sandbox --webhook-secret-file SHORT":        "takes no --webhook-secret-file",
		"add a/b --kind external":                           "letters, digits",
		"add sandbox --kind external":                       "has a processor of that name",
		"add external --kind external":                      "has a processor of that name",
		"update sandbox":                                    "nothing to change",
		"update nobody --enable":                            "no such processor",
		"disable external":                                  "built in",
	} {
		args := strings.Fields("processors " + command + " --tenant " + s.tenant.Name)
		for i, arg := range args {
			if path, named := files[arg]; named {
				args[i] = path
			}
		}
		run := s.world.Spawn(t, args...)
		s.world.watch(run)
		assert.Positive(t, run.Wait(t), command)
		assert.Contains(t, run.Stderr(), complaint, command)
	}
	assert.Len(t, s.Events("type=processor.added"), 1)
	assert.Empty(t, s.Events("type=processor.updated"))

	assert.Contains(t, s.world.Fail(t, "serve", "--listen", "127.0.0.1:0", "--sandbox"), "--sandbox is for the private PostgreSQL")
	assert.Contains(t, s.world.Fail(t, "serve", "--listen", "127.0.0.1:0", "--recovery-budget", "0"), "--recovery-budget must be from 1 to 100")
	assert.Contains(t, s.world.Fail(t, "sandbox", "--listen", "127.0.0.1:0", "--secret-file", os.DevNull), "secret")
}
