package c

import (
	"cmp"
	"regexp"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

var (
	googleResult   = regexp.MustCompile(`^\[ +(OK|FAILED|SKIPPED) +\] ([^\s,]+).* \(\d+ ms\)$`)
	automakeResult = regexp.MustCompile(`^(PASS|FAIL|SKIP|XFAIL|XPASS): ([^\s\d]\S*)$`)
	unityResult    = regexp.MustCompile(`^\S+:\d+:(\w+):(PASS|FAIL|IGNORE)\b`)
	tapResult      = regexp.MustCompile(`^(ok|not ok) (\d+)[ -]*([^#]*)(# *(?i:skip|todo))?`)

	statuses = map[string]problem.Status{
		"FAILED": problem.Failed, "FAIL": problem.Failed, "XPASS": problem.Failed, "not ok": problem.Failed,
		"SKIPPED": problem.Skipped, "SKIP": problem.Skipped, "IGNORE": problem.Skipped,
	}
)

// A testReader finds the results of GoogleTest, Automake, Unity and TAP in the output of make.
type testReader struct {
	unit    string
	results []check.TestCase
	// output is what has been printed since the last result.
	output []byte
}

func (r *testReader) read(line string) {
	line = lines.Clip(line, 32<<10)
	if strings.HasPrefix(line, "[ RUN ") || len(r.output) > 32<<10 {
		r.output = r.output[:0]
	}
	r.output = append(append(r.output, line...), '\n')
	var name, word string
	if m := googleResult.FindStringSubmatch(line); m != nil {
		name, word = m[2], m[1]
	} else if m := automakeResult.FindStringSubmatch(line); m != nil {
		name, word = m[2], m[1]
	} else if m := unityResult.FindStringSubmatch(line); m != nil {
		name, word = m[1], m[2]
	} else if m := tapResult.FindStringSubmatch(line); m != nil {
		if name, word = cmp.Or(strings.TrimSpace(m[3]), m[2]), m[1]; m[4] != "" {
			word = "SKIP"
		}
	} else {
		return
	}
	t := check.TestCase{Unit: r.unit, Name: name, Status: cmp.Or(statuses[word], problem.Passed)}
	if t.Status == problem.Failed {
		t.Detail = withoutCompiler(string(r.output))
		t.Message = cmp.Or(gist(t.Detail), "failed")
	}
	r.results, r.output = append(r.results, t), r.output[:0]
}
