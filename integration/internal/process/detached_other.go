//go:build !linux

package process

import "syscall"

// detached only has to compile here: Start fails without Linux's /proc, before
// the program runs.
func detached(bool) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true}
}
