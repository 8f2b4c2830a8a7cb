package node

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/problem"
)

// A tool is a program that is given flags for a report that can be read.
type tool struct {
	stage problem.Stage
	read  func(pkg, context.Context, *check.Session, step) (check.Findings, error)
	// commands, when set, are those of the program's that check. One must follow its name.
	commands string
	// unwanted flags would keep it running, or let it mend what it is to report.
	unwanted flags
	// replaced flags give way to those of read, and so do those that name a file for the report.
	replaced, reportFile flags
}

// tools returns a known program by its name.
func tools(name string) (t tool) {
	switch name {
	case "tsc", "tsgo", "vue-tsc":
		t = tool{stage: problem.Build, read: pkg.tsc, unwanted: "--watch -w", replaced: "--pretty"}
	case "svelte-check":
		t = tool{stage: problem.Build, read: pkg.svelteCheck, unwanted: "--watch", replaced: "--output="}
	case "astro":
		t = tool{stage: problem.Build, read: pkg.astroCheck, commands: "check", unwanted: "--watch -w"}
	case "eslint":
		t = tool{stage: problem.Lint, read: pkg.eslint, replaced: "--format= -f=", reportFile: "--output-file= -o=",
			unwanted: "--fix --fix-dry-run --fix-type= --cache --cache-strategy= --cache-location= --cache-file="}
	case "oxlint":
		t = tool{stage: problem.Lint, read: pkg.oxlint, replaced: "--format= -f= --silent",
			unwanted: "--fix --fix-suggestions --fix-dangerously"}
	case "biome":
		t = tool{stage: problem.Lint, read: pkg.biome, commands: "check ci lint format",
			unwanted: "--watch --write --fix --unsafe --apply --apply-unsafe",
			replaced: "--reporter= --max-diagnostics=", reportFile: "--reporter-file="}
	case "vitest":
		t = tool{stage: problem.Test, read: pkg.suites, unwanted: "--watch -w --ui --update -u",
			replaced: "--run --reporter=", reportFile: "--outputFile="}
	case "jest":
		t = tool{stage: problem.Test, read: pkg.suites, unwanted: "--watch --watchAll --updateSnapshot -u",
			replaced: "--ci --json --testLocationInResults --cacheDirectory=", reportFile: "--outputFile="}
	case "node --test":
		t = tool{stage: problem.Test, read: pkg.nodeTest, unwanted: "--watch --test-update-snapshots",
			replaced: "--test-reporter=", reportFile: "--test-reporter-destination="}
	default:
		t.unwanted = "--watch"
	}
	return t
}

// flags are names with spaces between them. One that ends in "=" takes a value.
type flags string

// find reports whether a word is one of the flags, and whether that takes a value.
// Many tools accept --cache-directory for --cacheDirectory, and --outputFile.json beside --outputFile.
func (f flags) find(word string) (found, valued bool) {
	plain := func(name string) string {
		if long, ok := strings.CutPrefix(name, "--"); ok {
			return "--" + strings.ToLower(strings.ReplaceAll(long, "-", ""))
		}
		return name
	}
	if end := strings.IndexAny(word, "=."); end >= 0 {
		word = word[:end]
	}
	for name := range strings.FieldsSeq(string(f)) {
		if name, valued := strings.CutSuffix(name, "="); plain(name) == plain(word) {
			return true, valued
		}
	}
	return false, false
}

// sets reports whether the step gives its tool one of some flags.
func (s step) sets(f flags) bool { return len(s.without(f).words) < len(s.words) }

// without returns the step less some of its tool's flags, and their values.
func (s step) without(f flags) step {
	kept := slices.Clone(s.words[:s.at+1])
	for i := s.at + 1; i < len(s.words); i++ {
		found, valued := f.find(s.words[i])
		if !found {
			kept = append(kept, s.words[i])
		} else if next := i + 1; next < len(s.words) && !strings.Contains(s.words[i], "=") &&
			(valued || s.words[next] == "true" || s.words[next] == "false") {
			i++
		}
	}
	s.words = kept
	return s
}

// recognise finds a known tool behind variables and wrappers, and makes it run once.
func recognise(s step) step {
	wrapped := false
	for i, w := range s.words {
		switch t := tools(w); {
		case t.stage != "":
			if t.commands == "" || i+1 < len(s.words) && slices.Contains(strings.Fields(t.commands), s.words[i+1]) {
				s.tool = w
			}
		case (w == "node" || w == "tsx") && slices.Contains(s.words[i:], "--test"):
			s.tool = "node --test"
		case strings.HasSuffix(w, "node_modules/jest/bin/jest.js") || strings.HasSuffix(w, "node_modules/.bin/jest"):
			s.tool = "jest"
		case w == "c8" || w == "nyc" || w == "node" || w == "dotenv":
			wrapped = true
			continue
		case wrapped || w == "cross-env" || w == "env" || assignment.MatchString(w):
			continue
		}
		if s.tool != "" {
			s.at, s.stage = i, tools(s.tool).stage
		}
		break
	}
	once := s.without(tools(s.tool).unwanted)
	switch next := s.at + 1; {
	case s.tool == "vitest" && next < len(once.words) && slices.Contains([]string{"watch", "dev", "run"}, once.words[next]):
		once.words = slices.Delete(once.words, next, next+1)
	case s.tool == "biome" && s.sets(rewrites):
		// The script would put the layout right by itself, so that is no fault.
		once.words[next] = "lint"
		once = once.without("--formatter-enabled= --linter-enabled= --assist-enabled= --organize-imports-enabled=")
	}
	return once
}

const rewrites flags = "--write -w --fix --apply --apply-unsafe"

var formatCommand = regexp.MustCompile(`^((npx|pnpm|yarn|exec|cross-env|\w+=\S*) )*(prettier|biome format) `)

// formats reports whether a command only lays files out anew, which checks nothing.
func (s step) formats() bool {
	return formatCommand.MatchString(s.String()) && s.sets(rewrites) && !s.sets("--check -c")
}

// value returns what the step gives for a flag, without its quotes.
func (s step) value(flag string) string {
	for i, w := range s.words {
		if w == flag && i+1 < len(s.words) {
			w += "=" + s.words[i+1]
		}
		if value, ok := strings.CutPrefix(w, flag+"="); ok {
			return strings.Trim(value, `"'`)
		}
	}
	return ""
}
