package rig

import (
	"regexp"
	"testing"
)

// Node is a running `daybook serve`.
type Node struct {
	*Process
	// Addr is the API's host and port.
	Addr string

	settings Installation
	flags    []string
}

var listening = regexp.MustCompile(`"msg":"listening","address":"([^"]+)"`)

// Start returns once a new node is listening on a free port.
func (in *Installation) Start(t testing.TB, flags ...string) *Node {
	t.Helper()
	n := &Node{settings: *in, flags: flags}
	if n.settings.Dir == "" {
		n.settings.Dir = t.TempDir()
	}
	n.Process = n.settings.Spawn(t, append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	n.Addr = n.AwaitListening(t)
	return n
}

// AwaitListening returns a server's host and port, once it has logged them.
func (p *Process) AwaitListening(t testing.TB) string {
	t.Helper()
	p.AwaitLog(t, `"msg":"listening"`)
	return listening.FindStringSubmatch(p.Stderr())[1]
}

// Restart kills the node if it still runs, and starts another with its settings and folder, on a new port.
func (n *Node) Restart(t testing.TB) *Node {
	t.Helper()
	n.Kill()
	return n.settings.Start(t, n.flags...)
}
