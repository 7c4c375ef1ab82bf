//go:build !linux

package cluster_test

import "syscall"

func quitWithParent(*syscall.SysProcAttr) {}
