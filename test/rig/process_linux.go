package rig

import "syscall"

// dieWithParent keeps a test binary that panics or times out from leaving servers behind.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} }
