package rust

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

const docTests = "doc-tests "

func runTests(ctx context.Context, s *check.Session) (check.Findings, error) {
	c := newCargo(s)
	r := testReader{cargo: c}
	c.other, c.found.Tests = r.read, &problem.TestCounts{}
	args, names := []string{"test", "--no-fail-fast"}, selection(s)
	if len(names) > 0 {
		args, names = append(args, "--tests"), append(names, "--exact")
	}
	err := c.run(ctx, args, names)
	r.finish()
	c.explain()
	return c.found, err
}

// selection returns the names of the scope's tests, or nil if one of them cannot be asked for by name.
func selection(s *check.Session) (names []string) {
	for _, unit := range s.Scope.Tests {
		if unit.Check != s.Check.Name {
			continue
		}
		if unit.Test == "" || strings.HasPrefix(unit.Name, docTests) {
			return nil
		}
		names = append(names, unit.Test)
	}
	return names
}

var (
	binaryStart = regexp.MustCompile(`^\s+(?:Running .* \((.+)\)|Doc-tests (\S+))$`)
	testResult  = regexp.MustCompile(`^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. (ok|FAILED|ignored)\b`)
	outputStart = regexp.MustCompile(`^---- (.+?)(?: - (?:should panic|compile fail|compile))? stdout ----$`)
	docTestName = regexp.MustCompile(`^(.+?) - (.*?) ?\(line (\d+)\)$`)
	panicked    = regexp.MustCompile(`(?m)^thread '.*panicked at (.+:\d+):\d+:\n((?:.+\n?)*)`)
	overflowed  = regexp.MustCompile(`thread '([^']+)'.* has overflowed its stack`)
	statuses    = map[string]problem.Status{"ok": problem.Passed, "FAILED": problem.Failed, "ignored": problem.Skipped}
)

// A testReader reads what test binaries print, one after the other.
type testReader struct {
	*cargo
	unit  string
	tests []check.TestCase
	// output is what each failed test printed. The key "" is the binary itself.
	output  map[string]string
	current string
	failed  bool
}

func (r *testReader) read(line string) {
	line = lines.Clip(line, 32<<10)
	if m := binaryStart.FindStringSubmatch(line); m != nil && r.current == "" {
		r.finish()
		r.unit = cmp.Or(r.binaries[filepath.Base(m[1])], "tests")
		if m[2] != "" {
			r.unit = docTests + m[2]
		}
		r.tests, r.output, r.failed = nil, map[string]string{}, false
	} else if r.unit == "" {
		return
	} else if m := outputStart.FindStringSubmatch(line); m != nil {
		r.current = m[1]
	} else if m := testResult.FindStringSubmatch(line); m != nil && r.current == "" {
		r.tests = append(r.tests, check.TestCase{Unit: r.unit, Name: m[1], Status: statuses[m[2]]})
	} else if line == "failures:" || strings.HasPrefix(line, "test result: ") {
		r.current = ""
	} else if len(r.output[r.current]) < 32<<10 && !strings.HasPrefix(line, "note: run with `RUST_BACKTRACE") {
		r.output[r.current] += line + "\n"
	}
	r.failed = r.failed || strings.HasPrefix(line, "error: test failed") || strings.HasPrefix(line, "error: doctest failed")
}

// finish records the binary that has been read.
func (r *testReader) finish() {
	if r.unit == "" {
		return
	}
	r.found.Record(problem.Test, r.unit, "", problem.Passed)
	for i := range r.tests {
		if t := &r.tests[i]; t.Status == problem.Failed {
			r.describe(t, r.output[t.Name])
			r.failed = false
		}
	}
	if m := overflowed.FindStringSubmatch(r.output[""]); r.failed && m != nil && m[1] != "main" {
		t := check.TestCase{Unit: r.unit, Name: m[1], Status: problem.Failed}
		r.describe(&t, r.output[""])
		t.Message = "it overflowed its stack"
		r.tests = append(r.tests, t)
	} else if r.failed {
		r.found.Record(problem.Test, r.unit, "", problem.Failed)
		p := problem.Problem{Unit: r.unit, Code: "test", Message: "the tests of " + r.unit + " ended with a failure before naming one", Detail: r.session.ToUserPaths(r.output[""])}
		if places := r.session.Places(p.Detail); len(places) > 0 {
			p.Path = places[0].Path
			p.SetPosition(r.session.Text(p.Path), places[0].Line, 0)
		}
		r.found.Add(p)
	}
	nameDocTests(r.tests)
	for _, t := range r.tests {
		r.found.AddTest(r.session, t)
	}
}

// describe gives a failed test its message and its place.
func (r *testReader) describe(t *check.TestCase, output string) {
	t.Detail = strings.TrimSpace(output)
	if m := panicked.FindStringSubmatch(output); m != nil {
		t.Message, _, _ = strings.Cut(m[2], "stack backtrace:")
		// What the test printed before it panicked may name other lines.
		if t.Detail = "panicked at " + m[1] + "\n" + t.Detail; docTestName.MatchString(t.Name) {
			t.Detail = t.Message // the line is one of the program that rustdoc made
		}
	}
	if docTestName.MatchString(t.Name) {
		return
	}
	modules := strings.Split(t.Name, "::")
	declared, err := regexp.Compile(`\bfn ` + regexp.QuoteMeta(modules[len(modules)-1]) + `\b`)
	if err != nil {
		return // a harness of the project's own may print anything for a name
	}
	for n := len(modules) - 1; n >= 0; n-- {
		base := path.Join(path.Dir(r.unit), path.Join(modules[:n]...))
		files := []string{base + ".rs", base + "/mod.rs"}
		if n == 0 {
			files = []string{r.unit}
		}
		for _, file := range files {
			text, _ := r.session.Tree.Read(file)
			if at := declared.FindStringIndex(text); at != nil {
				t.File, t.Line = r.session.Made(file), lines.Of(text, at[0])
				return
			}
		}
	}
}

// nameDocTests numbers the examples of each item. Their own names hold a line number, which a patch moves.
func nameDocTests(tests []check.TestCase) {
	for i := range tests {
		if m := docTestName.FindStringSubmatch(tests[i].Name); m != nil {
			tests[i].Name, tests[i].File = strings.TrimSpace(m[1]+" "+m[2]), m[1]
			tests[i].Line, _ = strconv.Atoi(m[3])
		}
	}
	slices.SortFunc(tests, func(a, b check.TestCase) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Line, b.Line)) })
	seen := map[string]int{}
	for i, t := range tests {
		if strings.HasPrefix(t.Unit, docTests) {
			seen[t.Name]++
			tests[i].Name = fmt.Sprintf("%s (example %d)", strings.ReplaceAll(t.Name, "/", "::"), seen[t.Name])
		}
	}
}
