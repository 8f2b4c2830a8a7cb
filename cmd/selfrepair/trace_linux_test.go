package main

import (
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"selfrepair/internal/testkit"
)

// trace runs a command under ptrace, so that it needs no hook and no moment is missed.
// Before each of its writes it is held while kill is asked. started, if set, runs beside it.
func trace(t *testing.T, cmd *exec.Cmd, kill func() bool, started func()) (killed bool) {
	runtime.LockOSThread() // a tracer is a thread
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true}
	if err := cmd.Start(); err != nil {
		testkit.Lacks(t, "the right to trace its own child ("+err.Error()+")")
	}
	defer func() { _ = cmd.Wait() }()
	pid, options := cmd.Process.Pid, unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_EXITKILL
	if started != nil {
		done := make(chan struct{})
		go func() { defer close(done); started() }()
		defer func() { <-done }()
	}
	for first := true; ; first = false {
		var status unix.WaitStatus
		thread, err := unix.Wait4(-1, &status, unix.WALL|unix.WNOTHREAD, nil)
		if err != nil {
			t.Fatal(err)
		}
		if !status.Stopped() {
			if thread == pid {
				return killed
			}
			continue
		}
		if first {
			_ = unix.PtraceSetOptions(pid, options)
		}
		signal := status.StopSignal()
		if signal == unix.SIGTRAP|0x80 && !killed && aboutToWrite(thread) {
			if killed = kill(); killed {
				_ = unix.Kill(pid, unix.SIGKILL)
			}
		}
		if signal&^0x80 == unix.SIGTRAP || signal == unix.SIGSTOP {
			signal = 0 // the tracing's own
		}
		_ = unix.PtraceSyscall(thread, int(signal))
	}
}

// aboutToWrite reports whether a stopped thread is entering a system call that may change a file.
func aboutToWrite(thread int) bool {
	var info struct {
		op     uint8
		_      [23]byte
		number uint64
		args   [6]uint64
	}
	_, _, _ = unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread), unsafe.Sizeof(info), uintptr(unsafe.Pointer(&info)), 0, 0)
	writes := []uint64{unix.SYS_WRITE, unix.SYS_FTRUNCATE, unix.SYS_RENAMEAT, unix.SYS_UNLINKAT, unix.SYS_MKDIRAT, unix.SYS_COPY_FILE_RANGE}
	return info.op == unix.PTRACE_SYSCALL_INFO_ENTRY && (slices.Contains(writes, info.number) || info.number == unix.SYS_OPENAT && info.args[2]&unix.O_CREAT != 0)
}
