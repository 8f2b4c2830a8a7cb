package check

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"selfrepair/agent/internal/sandbox"
	"selfrepair/internal/lines"
)

// A Bubblewrap is the sandbox program, known to work on this machine.
type Bubblewrap struct {
	Path string
	// Overlays reports whether it can throw away writes to a folder, which needs version 0.11.
	Overlays func() bool
}

// FindBubblewrap tries the sandbox, once in a process. The error says why there is none.
var FindBubblewrap = sync.OnceValues(func() (*Bubblewrap, error) {
	if runtime.GOOS != "linux" {
		return nil, fmt.Errorf("there is no sandbox for %s", runtime.GOOS)
	}
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, fmt.Errorf("bubblewrap (bwrap) is not installed")
	}
	try := func(extra ...string) error {
		ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
		defer cancel()
		args := append([]string{"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid"}, extra...)
		if out, err := exec.CommandContext(ctx, path, append(args, "--", "/bin/sh", "-c", ":")...).CombinedOutput(); err != nil {
			return fmt.Errorf("bubblewrap does not work here (%w): %s", err, lines.First(string(out)))
		}
		return nil
	}
	if err := try(); err != nil {
		return nil, err
	}
	return &Bubblewrap{path, sync.OnceValue(func() bool { return try("--overlay-src", "/etc", "--tmp-overlay", "/etc") == nil })}, nil
})

// isolate rewrites a command to run inside a sandbox.
func isolate(cmd *exec.Cmd, plan sandbox.Plan) {
	bubblewrap, _ := FindBubblewrap() // there is a plan only where it was found
	if len(plan.Overlays) > 0 && !bubblewrap.Overlays() {
		plan.Overlays = nil // the links in the copy stand in
	}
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
