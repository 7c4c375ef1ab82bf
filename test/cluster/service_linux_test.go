package cluster_test

import "syscall"

// quitWithParent keeps a test binary that panics or times out from leaving servers behind.
func quitWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGQUIT }
