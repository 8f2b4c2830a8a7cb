package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const (
	fileWrites   = ll.AccessFSWriteFile | ll.AccessFSTruncate
	folderWrites = fileWrites | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSRefer |
		ll.AccessFSMakeChar | ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSock |
		ll.AccessFSMakeFifo | ll.AccessFSMakeBlock | ll.AccessFSMakeSym
)

// devices are those that bubblewrap offers too.
var devices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts",
}

// FindBarrier names the system's barrier. The error says why there is none.
func FindBarrier(func(args ...string) error) (string, error) {
	// The first version forbids every move between folders, which compilers need.
	if version, err := ll.LandlockGetABIVersion(); err != nil || version < 2 {
		return "", errors.New("there is no Landlock, which needs Linux 5.19 or later")
	}
	return "Landlock", nil
}

// Around has start begin a command behind the barrier. No words need go before the command's own.
func (b *Barrier) Around(start func(prefix []string) error) error {
	writes := landlock.Config{HandledAccessFS: folderWrites}.BestEffort()
	ruleset, flags, err := writes.NewRulesetFD(b.rules()...)
	if err != nil {
		return fmt.Errorf(`%w; mend that, or set repair.sandbox = "off"`, err)
	}
	defer func() { _ = unix.Close(ruleset) }()
	// Landlock binds a thread, and the processes that it starts, for good.
	return onSpareThread(func() error {
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return err
		}
		if err := ll.LandlockRestrictSelf(ruleset, flags); err != nil {
			return err
		}
		return start(nil)
	})
}

// onSpareThread does a job on a thread that ends with it, and so never runs anything else.
func onSpareThread(job func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			done <- job()
			return
		}
		// The main thread cannot end. While it is held here, the job gets another.
		defer runtime.UnlockOSThread()
		done <- onSpareThread(job)
	}()
	return <-done
}

func (b *Barrier) rules() []landlock.Rule {
	rules := []landlock.Rule{landlock.PathAccess(fileWrites, devices...).IgnoreIfMissing()}
	// Some programs write to these whatever TMPDIR says.
	shared := slices.DeleteFunc(existing("/tmp", "/var/tmp", "/dev/shm"), b.guards)
	for _, path := range slices.Concat(b.writable, shared) {
		rules = b.allow(rules, path)
	}
	return rules
}

// allow adds the rules for a path. Landlock knows no exceptions, so a folder
// that holds something guarded is allowed entry by entry.
func (b *Barrier) allow(rules []landlock.Rule, path string) []landlock.Rule {
	info, err := os.Lstat(path)
	switch {
	case err != nil, info.Mode()&fs.ModeSymlink != 0, slices.Contains(b.guarded, path):
		return rules
	case !info.IsDir():
		return append(rules, landlock.PathAccess(fileWrites, path).IgnoreIfMissing())
	case !b.guards(path):
		return append(rules, landlock.PathAccess(folderWrites, path).IgnoreIfMissing())
	}
	entries, _ := os.ReadDir(path)
	for _, e := range entries {
		rules = b.allow(rules, filepath.Join(path, e.Name()))
	}
	return rules
}
