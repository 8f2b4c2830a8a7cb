package node

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// maxFramed is how much of a command's output is searched for code frames.
const maxFramed = 4 << 20

var (
	offline = regexp.MustCompile("Failed to fetch (font )?.+ from Google Fonts")
	// buildFailed is the banner between a bundler's warnings and its errors, which look alike.
	buildFailed = regexp.MustCompile(`(?m)(✗ Build failed in|^error during build:|^> Build error occurred|^Failed to compile|^[\d:]{8} \[ERROR\])`)
	errorLine   = regexp.MustCompile(`\b\w*Error: .*`)
)

// unfit are how the checkers of components fail on TypeScript 7, whatever the source.
var unfit = []struct {
	said *regexp.Regexp
	cure string
}{
	{regexp.MustCompile(`Package subpath '\./lib/tsc' is not defined`), "this vue-tsc does not work with TypeScript 7; install typescript@6"},
	{regexp.MustCompile(`SvelteCheckTs7Error: No Svelte file is part of`),
		`with TypeScript 7, svelte-check needs @sveltejs/ts-content-mapper; install it, and list it under "contentMappers" in the tsconfig`},
}

// script runs a command as it is written, and reads what tools print for people.
func (p pkg) script(ctx context.Context, s *check.Session, st step) (check.Findings, error) {
	cmd, typescript := p.cmd(s, st), tscReader{s: s}
	if st.stage == problem.Test {
		// Runners take this for "run once". Some builds would take it for "warnings are errors".
		cmd.Env = append(cmd.Env, "CI=true")
	}
	var output strings.Builder
	found, err := check.ReadLines(ctx, s, cmd.Also(typescript.read).Also(func(line string) {
		if output.Len() < maxFramed {
			output.WriteString(lines.Clip(line, 16<<10) + "\n")
		}
	}))
	if !found.Failed {
		return found, err
	}
	for _, c := range unfit {
		if c.said.MatchString(found.Log) {
			return found, &check.EnvironmentError{Message: c.cure}
		}
	}
	printed, banner := output.String(), buildFailed.FindStringIndex(output.String())
	if banner != nil {
		printed = printed[banner[1]:]
	}
	if len(typescript.problems) > 0 {
		found.Problems = typescript.problems
	} else if framed := framedErrors(s, printed); len(framed) > 0 {
		found.Problems, found.Cut = st.failing(framed), found.Cut || output.Len() >= maxFramed
	}
	switch {
	case len(found.Problems) > 0:
	case offline.MatchString(found.Log):
		// That says nothing of the source, so the other checks go on.
		return found, &check.NotInstalled{Message: offline.FindString(found.Log) + "; connect to the network, or use next/font/local"}
	case missingImport.MatchString(found.Log):
		found.Add(crash(s, "", found.Log))
	case banner != nil:
		found.Add(unplaced(s, printed, found.Log))
	}
	return found, err
}

// unplaced makes a problem of what a bundler printed after its banner, when that names no file.
func unplaced(s *check.Session, printed, log string) problem.Problem {
	p := check.Unread(s.Check.Name, log)
	for _, line := range errorLine.FindAllString(printed, 10) {
		if !strings.Contains(strings.ToLower(line), "build failed") {
			p.Message = s.ToUserPaths(line)
			break
		}
	}
	if strings.Contains(p.Message, "[lightningcss") && placeInStyles(s, &p, marksIn(printed)) {
		setUnparsed(&p)
	}
	return p
}

// failing leaves out warnings, unless they are what makes the step fail.
func (s step) failing(problems []problem.Problem) []problem.Problem {
	errors := slices.DeleteFunc(slices.Clone(problems), func(p problem.Problem) bool { return p.Severity == problem.Warning })
	if len(errors) == 0 || s.sets("--deny-warnings --error-on-warnings --fail-on-warnings") {
		return problems
	}
	return errors
}
