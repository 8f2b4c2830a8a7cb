//go:build unix

package check

import (
	"context"
	"fmt"
	"os/exec"
	"syscall"
)

func shell(ctx context.Context, command string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", command)
}

// runGroup runs cmd in a session of its own, which has no terminal, and ends
// its process group with it.
func runGroup(cmd *exec.Cmd, start func(*exec.Cmd) error, background bool) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	// The tether comes first: starting it takes long enough for this process to be killed meanwhile.
	tie, release := tether()
	defer release()
	if err := start(cmd); err != nil {
		return err
	}
	tie(cmd.Process.Pid)
	defer func() { _ = cmd.Cancel() }()
	if background {
		_ = syscall.Setpriority(syscall.PRIO_PGRP, cmd.Process.Pid, 10)
	}
	return cmd.Wait()
}

// tether ends the process group that is tied to it if this process dies in any
// way before release: a shell waits for the end of a pipe that only we hold.
func tether() (tie func(group int), release func()) {
	guard := exec.Command("/bin/sh", "-c", `read group || exit; read _; kill -s KILL -- "-$group"`)
	guard.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	guard.Env = []string{}
	pipe, err := guard.StdinPipe()
	if err != nil || guard.Start() != nil {
		return func(int) {}, func() {}
	}
	return func(group int) { _, _ = fmt.Fprintln(pipe, group) }, func() {
		_ = guard.Process.Kill()
		_ = guard.Wait()
	}
}
