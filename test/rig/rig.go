// Package rig runs the real daybook program for end-to-end tests, as processes on loopback.
//
// A package that uses it declares
//
//	func TestMain(m *testing.M) { rig.Main(m) }
//
// and a typical test is
//
//	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
//		shop := in.Start(t).Client(t, in.NewTenant(t).Key)
//		payment := shop.Must(rig.Sale("order-1", 1000)).Payment
//		shop.Must(rig.Refund("return-1", payment.ID, 300))
//		shop.CheckBooks()
//	})
package rig

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daybook/test/testdb"
)

// Patience bounds every wait. It is long because it only ever runs out on a failure.
const Patience = 2 * time.Minute

const (
	pollInterval    = 20 * time.Millisecond
	shortestTimeout = 2 * time.Second
)

var binaryDir string // empty outside Main

// Main runs the tests, and removes the program and the databases that they used.
func Main(m *testing.M) {
	var err error
	if binaryDir, err = os.MkdirTemp("", "daybook-rig-"); err != nil {
		fmt.Fprintln(os.Stderr, "rig:", err)
		os.Exit(1)
	}
	code := testdb.Run(m)
	_ = os.RemoveAll(binaryDir)
	os.Exit(code)
}

// Await returns once the condition holds. It calls it on the test's own goroutine.
func Await(t testing.TB, what string, condition func() bool) {
	t.Helper()
	deadline, ticks := time.Now().Add(Patience), time.Tick(pollInterval)
	for !condition() {
		require.False(t, (<-ticks).After(deadline), "gave up waiting for %s", what)
	}
}

// Outlast makes an attempt, and makes it again while a stalled machine may be why it got a 503.
// A node gives up on nothing sooner than shortestTimeout, so a 503 that comes at once stands.
func Outlast(attempt func() (unavailable bool)) {
	began, ticks := time.Now(), time.Tick(pollInterval)
	for attempt() && time.Since(began) >= shortestTimeout && time.Since(began) < Patience {
		<-ticks
	}
}

func binary(t testing.TB) string {
	t.Helper()
	require.NotEmpty(t, binaryDir, "TestMain must call rig.Main")
	path, err := build()
	require.NoError(t, err)
	return path
}

// build gives the program the race detector if the tests have it.
var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(binaryDir, "daybook")
	args := []string{"build", "-buildvcs=false", "-ldflags=-w", "-o", path}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if _, err := goTool(append(args, "daybook/cmd/daybook")...); err != nil {
		return "", err
	}
	return path, visitSources()
})

// visitSources opens the program's folders. That is how go test learns that a change in them voids a cached result.
func visitSources() error {
	folders, err := goTool("list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", "daybook/cmd/daybook")
	if err != nil {
		return err
	}
	for folder := range strings.Lines(folders) {
		if err := filepath.WalkDir(strings.TrimSpace(folder), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return err
		}
	}
	return nil
}

func goTool(args ...string) (string, error) {
	var complaints strings.Builder
	command := exec.Command("go", args...) //nolint:noctx // every test shares the result, so none may cancel it
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &complaints)
	}
	return string(output), nil
}
