// Package git is all that asks git. It writes nothing to a repository, and runs
// no program that a repository configures.
//
// It keeps that promise by never letting git look at the content of the user's
// files, which is when filters and diff drivers run and the index is refreshed.
// Git only lists and prints what it has stored, and the comparing is done here.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"selfrepair/internal/ignore"
)

// command prepares git to run in dir.
func command(ctx context.Context, dir, input string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor="}, args...)...)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = dir, strings.NewReader(input), time.Second
	// A hook that starts us exports GIT_DIR and its like, which may be of another repository than dir's.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_") && !strings.HasPrefix(v, "GIT_CONFIG")
	})
	// A partial clone fetches what it lacks. A git too old for the first of these obeys the second.
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_OPTIONAL_LOCKS=0")
	return cmd
}

// errNo is git's answer when it fails without a word.
var errNo = errors.New("git knows no such commit; if it exists elsewhere, fetch it first")

// ask returns what git prints.
func ask(ctx context.Context, dir, input string, args ...string) (string, error) {
	return Index("").ask(ctx, dir, input, args...)
}

// ask returns what git prints when this is its index.
func (x Index) ask(ctx context.Context, dir, input string, args ...string) (string, error) {
	if _, ok := ignore.Repository(dir); !ok {
		return "", errors.New("the project is not in a git repository")
	}
	cmd := command(ctx, dir, input, args...)
	if x != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+string(x))
	}
	out, err := cmd.Output()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("git is not installed, or not on the PATH")
	case exited && len(exit.Stderr) == 0:
		return "", errNo
	case exited:
		first, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return "", fmt.Errorf("git says: %s", strings.TrimPrefix(first, "fatal: "))
	}
	return string(out), err
}

// Resolve returns the commit that ref names. Its error names the ref and the cause.
func Resolve(ctx context.Context, dir, ref string) (string, error) {
	out, err := "", errNo
	// Git would take the one for an option, and the other for the commits to leave out.
	if !strings.HasPrefix(ref, "-") && !strings.HasPrefix(ref, "^") {
		out, err = ask(ctx, dir, "", "rev-parse", "--verify", "--quiet", ref+"^{commit}")
	}
	if err != nil {
		return "", fmt.Errorf("cannot compare with %q: %w", ref, err)
	}
	return strings.TrimSpace(out), nil
}

// Ignored returns those of some paths under dir that git ignores, by any of its
// lists, the user's global one too. A project kept in an ignored folder still has source.
func Ignored(ctx context.Context, dir string, paths []string) map[string]bool {
	// With "./" before it, no name is read as a pattern's magic.
	input := strings.Join(append([]string{"."}, paths...), "\x00./") + "\x00"
	out, _ := ask(ctx, dir, input, "check-ignore", "--no-index", "--stdin", "-z") // it fails when there are none
	ignored := map[string]bool{}
	for name := range strings.SplitSeq(out, "\x00") {
		if name == "." {
			return nil
		}
		ignored[strings.TrimPrefix(name, "./")] = true
	}
	return ignored
}
