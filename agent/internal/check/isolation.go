package check

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"selfrepair/agent/internal/sandbox"
	"selfrepair/internal/lines"
)

// A Bubblewrap is the sandbox program, known to work on this machine.
type Bubblewrap struct {
	Path string
}

var working atomic.Pointer[Bubblewrap]

// FindBubblewrap tries the sandbox, until it has once worked. The error says why there is none.
func FindBubblewrap() (*Bubblewrap, error) {
	if found := working.Load(); found != nil {
		return found, nil
	}
	if runtime.GOOS != "linux" {
		return nil, fmt.Errorf("there is no bubblewrap for %s", runtime.GOOS)
	}
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, fmt.Errorf("bubblewrap (bwrap) is not installed")
	}
	found := &Bubblewrap{path}
	if err := found.try(); err != nil {
		return nil, fmt.Errorf("bubblewrap does not work here %w", err)
	}
	working.Store(found)
	return found, nil
}

func (b *Bubblewrap) try(mounts ...sandbox.Mount) error {
	args := []string{b.Path, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid"}
	for _, m := range mounts {
		args = append(args, m.Args()...)
	}
	return try(append(args, "--", "/bin/sh", "-c", ":")...)
}

// CanMount reports whether bubblewrap can make some mounts. Overlays need version 0.11, and not every
// file system takes them.
func CanMount(mounts []sandbox.Mount) bool {
	// With an index, the kernel refuses a layer for as long as it is unmounting the last command's.
	index, _ := os.ReadFile("/sys/module/overlay/parameters/index")
	bubblewrap, err := FindBubblewrap()
	return err == nil && !strings.HasPrefix(string(index), "Y") && bubblewrap.try(mounts...) == nil
}

// FindBarrier names what stands in for bubblewrap on this system. The error says why nothing does.
func FindBarrier() (string, error) { return sandbox.FindBarrier(try) }

func try(args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	if out, err := exec.CommandContext(ctx, args[0], args[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("(%w): %s", err, lines.First(string(out)))
	}
	return nil
}

// start starts a command, behind the barrier if there is one.
func (s *Session) start(cmd *exec.Cmd) error {
	if s.Barrier == nil {
		return cmd.Start()
	}
	return s.Barrier.Around(func(prefix []string) error {
		if len(prefix) > 0 {
			cmd.Path, cmd.Args = prefix[0], slices.Concat(prefix, []string{cmd.Path}, cmd.Args[1:])
		}
		return cmd.Start()
	})
}

// isolate rewrites a command to run inside a sandbox.
func isolate(cmd *exec.Cmd, plan sandbox.Plan) {
	bubblewrap, _ := FindBubblewrap() // there is a plan only where it was found
	// The loader would act on its variables in bubblewrap itself, outside the sandbox.
	// The others stay off the command line, where any user could read them.
	var outside, inside []string
	for _, pair := range cmd.Env {
		if name, value, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "LD_") || name == "GCONV_PATH" {
			inside = append(inside, "--setenv", name, value)
		} else {
			outside = append(outside, pair)
		}
	}
	cmd.Args = slices.Concat([]string{"bwrap"}, inside, plan.Args(cmd.Dir, cmd.Env), []string{cmd.Path}, cmd.Args[1:])
	cmd.Env = outside
	cmd.Path, cmd.Dir = bubblewrap.Path, string(os.PathSeparator)
}
