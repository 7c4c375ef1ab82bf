package rig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// dataDir is the default of --data-dir.
const dataDir = "daybook-data"

// Private returns an installation with no settings at all, in a new folder with an awkward name.
func Private(t testing.TB) *Installation {
	t.Helper()
	in := &Installation{Dir: filepath.Join(t.TempDir(), "Jo's $HOME folder")}
	require.NoError(t, os.Mkdir(in.Dir, 0o700))
	// PostgreSQL outlives a server that was killed. The next command to use it stops it.
	t.Cleanup(func() { in.Spawn(t, "keys", "list", "--tenant", "demo").Wait(t) })
	return in
}

// DataPath is where the node keeps one of its own files, such as nats.url.
func (n *Node) DataPath(name string) string { return filepath.Join(n.settings.Dir, dataDir, name) }

// ReadData returns the line that such a file holds.
func (n *Node) ReadData(t testing.TB, name string) string {
	t.Helper()
	line, err := os.ReadFile(n.DataPath(name))
	require.NoError(t, err)
	return strings.TrimSpace(string(line))
}
