package rig

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// PeakMemory is the most bytes that the process has had resident. Where the system keeps no peak, it is the present figure.
func (p *Process) PeakMemory(t testing.TB) int {
	t.Helper()
	pid := strconv.Itoa(p.command.Process.Pid)
	text, err := os.ReadFile(fmt.Sprintf("/proc/%s/status", pid))
	if err == nil {
		text = highWaterMark.FindSubmatch(text)[1]
	} else {
		text, err = exec.CommandContext(t.Context(), "ps", "-o", "rss=", "-p", pid).Output()
		require.NoError(t, err)
	}
	kibibytes, err := strconv.Atoi(strings.TrimSpace(string(text)))
	require.NoError(t, err)
	return kibibytes << 10
}
