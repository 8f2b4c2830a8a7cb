package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"selfrepair/agent"
	"selfrepair/internal/config"
)

// A script is git's hook. Ours is its first command, since a later one may never be reached.
type script struct{ program string }

const (
	shebang = "#!/bin/sh\n"
	mark    = " hook pre-commit || exit # added by selfrepair"
	byHand  = "have it run `selfrepair hook pre-commit`, and fail when that does"
)

var (
	shell    = regexp.MustCompile(`^#!.*[/ ](ba|da|k|z|a)?sh(\.exe)?(\s|$)`)
	ourLine  = regexp.MustCompile(`(?m)^(selfrepair|"\$\(command -v selfrepair .*\)")` + regexp.QuoteMeta(mark) + `[ \t\r]*(\n|\z)`)
	ownsCall = regexp.MustCompile(`(?m)^[^#\n]*selfrepair\S* hook pre-commit`)
)

func findScript(ctx context.Context, dir string) (Place, error) {
	hooks, global, err := agent.GitHooks(ctx, dir)
	if err != nil {
		return Place{}, err
	}
	if global {
		return Place{}, fmt.Errorf("core.hooksPath gives all of your repositories the hooks in %s, so a hook there would run "+
			"the checks of each; if you want that, edit its pre-commit yourself: %s", hooks, byHand)
	}
	// Husky writes this folder anew at each install, and runs the user's scripts from the one above.
	if strings.HasSuffix(filepath.ToSlash(hooks), "/.husky/_") {
		hooks = filepath.Dir(hooks)
	}
	file, s := filepath.Join(hooks, PreCommit), script{"selfrepair"}
	// A git client that was started from the desktop has a short PATH. A file that others get too names no path of this machine.
	private := slices.Contains(strings.Split(filepath.ToSlash(config.Canonical(file)), "/"), ".git")
	if self, err := os.Executable(); err == nil && private {
		if quoted, err := syntax.Quote(filepath.ToSlash(self), syntax.LangPOSIX); err == nil {
			s.program = `"$(command -v selfrepair || printf %s ` + quoted + `)"`
		}
	}
	return Place{File: file, format: s, mode: 0o755}, nil
}

func (script) empty() string { return shebang }

func (s script) add(text string) (string, error) {
	line := s.program + mark + "\n"
	first, rest, _ := strings.Cut(text, "\n")
	switch {
	case ourLine.MatchString(text):
		return ourLine.ReplaceAllLiteralString(text, line), nil
	case ownsCall.MatchString(text):
		return text, nil
	case text == "":
		return shebang + line, nil
	case !strings.HasPrefix(text, "#!"):
		return line + text, nil
	case !shell.MatchString(first):
		return "", errors.New("it is no shell script; " + byHand)
	}
	return first + "\n" + line + rest, nil
}

func (script) remove(text string) (string, error) {
	rest := ourLine.ReplaceAllLiteralString(text, "")
	switch {
	case rest == text && ownsCall.MatchString(text):
		return "", errors.New("its call of selfrepair was written by hand, so take that out by hand")
	case rest != text && rest == shebang:
		return "", nil
	}
	return rest, nil
}
