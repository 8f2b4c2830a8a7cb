//go:build unix

package check

import (
	"context"
	"os/exec"
	"strconv"
	"syscall"
)

func shell(ctx context.Context, command string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", command)
}

// runGroup runs cmd in a session of its own, which has no terminal, and ends
// its process group with it.
func runGroup(cmd *exec.Cmd, background bool) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return err
	}
	if background {
		_ = syscall.Setpriority(syscall.PRIO_PGRP, cmd.Process.Pid, 10)
	}
	release := tether(cmd.Process.Pid)
	defer release()
	return cmd.Wait()
}

// tether ends a process group when release is called, or when this process
// dies in any way: a shell waits for the end of a pipe that only we hold.
func tether(group int) (release func()) {
	kill := func() { _ = syscall.Kill(-group, syscall.SIGKILL) }
	guard := exec.Command("/bin/sh", "-c", `read _; kill -s KILL -- "-$0"`, strconv.Itoa(group))
	guard.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	guard.Env = []string{}
	if _, err := guard.StdinPipe(); err != nil || guard.Start() != nil {
		return kill
	}
	return func() {
		kill()
		_ = guard.Process.Kill()
		_ = guard.Wait()
	}
}
