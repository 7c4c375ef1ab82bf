package stripetest

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	mockVersion = "v0.208.0"
	// mockLife bounds the download, and then the run.
	mockLife = 5 * time.Minute
)

// StartMock runs Stripe's own stripe-mock on loopback until the test ends, and returns its URL.
// It checks the shape of a request, and keeps no state. The first use on a machine downloads and builds it.
func StartMock(t testing.TB) string {
	t.Helper()
	program := installMock(t)
	ctx, stop := context.WithTimeout(context.Background(), mockLife)
	t.Cleanup(stop)
	mock := exec.CommandContext(ctx, program, "-http-addr", "127.0.0.1:0", "-https-addr", "127.0.0.1:0")
	output, err := mock.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, mock.Start())
	t.Cleanup(func() {
		stop()
		_ = mock.Wait() // it was killed
	})
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if address, ok := strings.CutPrefix(lines.Text(), "Listening for HTTP at address: "); ok {
			go io.Copy(io.Discard, output) //nolint:errcheck // only keeps the pipe from filling
			return "http://" + address
		}
	}
	require.FailNow(t, "stripe-mock ended before it listened")
	return ""
}

// installMock builds beside the cached program and renames, so that two tests at once never see half a file.
func installMock(t testing.TB) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = t.TempDir()
	}
	folder := filepath.Join(cache, "daybook", "stripe-mock-"+mockVersion)
	program := filepath.Join(folder, "stripe-mock")
	if _, err := os.Stat(program); err == nil {
		return program
	}
	require.NoError(t, os.MkdirAll(folder, 0o750))
	scratch, err := os.MkdirTemp(folder, "build")
	require.NoError(t, err)
	defer os.RemoveAll(scratch)

	ctx, cancel := context.WithTimeout(t.Context(), mockLife)
	defer cancel()
	install := exec.CommandContext(ctx, "go", "install", "github.com/stripe/stripe-mock@"+mockVersion)
	install.Env = append(os.Environ(), "GOBIN="+scratch, "GOFLAGS=")
	output, err := install.CombinedOutput()
	require.NoError(t, err, "install stripe-mock:\n%s", output)
	require.NoError(t, os.Rename(filepath.Join(scratch, "stripe-mock"), program))
	return program
}
