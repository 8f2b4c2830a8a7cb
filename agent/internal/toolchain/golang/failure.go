package golang

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// explain turns a failed test binary into problems, one for each innermost failed test.
func (r *testReader) explain(pkg string, run *packageRun) {
	// A test that never ended was running when the binary died. It is a suspect,
	// unless the testing package caught the panic and so has named the culprit.
	named := strings.Contains(run.crash, " [recovered")
	ended := map[string]bool{}
	for _, test := range run.failed {
		ended[test] = true
	}
	for _, test := range slices.Sorted(maps.Keys(run.output)) {
		if test != "" && !named && !run.paused[test] && !ended[test] {
			r.count(pkg, test, problem.Failed)
			run.failed = append(run.failed, test)
		}
	}
	sorted := slices.Sorted(slices.Values(run.failed))
	innermost := slices.DeleteFunc(slices.Clone(run.failed), func(test string) bool {
		i, _ := slices.BinarySearch(sorted, test+"/")
		return i < len(sorted) && strings.HasPrefix(sorted[i], test+"/")
	})
	if len(innermost) == 0 {
		innermost = []string{""}
	}
	for i, test := range innermost {
		output, crash := string(run.output[test]), ""
		if i == len(innermost)-1 {
			crash = run.crash
		}
		p := r.failure(pkg, test, r.session.ToUserPaths(lines.Plain(output)), r.session.ToUserPaths(lines.Plain(crash)))
		for line := range strings.Lines("--- FAIL: " + cmp.Or(test, pkg) + "\n" + p.Detail) {
			r.log.Add(strings.TrimRight(line, "\n"))
		}
		r.found.Add(p)
	}
}

var (
	logged    = regexp.MustCompile(`(?m) {4}((?:[A-Za-z]:)?[^\s:][^:\n]*\.go):(\d+): ?(.*(?:\n {8}.*)*)`)
	frame     = regexp.MustCompile(`(?m)^\s+(\S.*\.go):(\d+)(?: \+0x[0-9a-f]+)?(?: fp=.*)?$`)
	onlyNotes = regexp.MustCompile(`\.Logf?\(`)
)

func (r *testReader) failure(pkg, test, output, crash string) problem.Problem {
	p := problem.Problem{Unit: pkg, Test: test, Code: "test", Detail: output + crash}
	var places []problem.Place
	if crash != "" {
		p.Code, p.Message = "panic", lines.First(crash)
		places = r.places(frame, crash)
	}
	for _, m := range logged.FindAllStringSubmatch(output, -1) {
		place, ok := r.place(m)
		if ok && !onlyNotes.MatchString(lines.Text(r.session.Text(place.Path), place.Line)) {
			p.Message = cmp.Or(p.Message, strings.TrimSpace(strings.ReplaceAll(m[3], "\n        ", "\n")))
			places = append(places, place)
			break
		}
	}
	if len(places) == 0 {
		places = r.places(frame, output) // the race detector's report
	}
	if definition, ok := r.definition(pkg, test); ok {
		places = append(places, definition)
	}
	p.Message = cmp.Or(test, pkg) + ": " + lines.Clip(cmp.Or(p.Message, strings.TrimSpace(output), "failed"), 1000)
	if len(places) > 0 {
		p.Path, p.Related = places[0].Path, places[1:]
		p.SetPosition(r.session.Text(p.Path), places[0].Line, 0)
	}
	return p
}

func (r *testReader) places(pattern *regexp.Regexp, text string) []problem.Place {
	var places []problem.Place
	for _, m := range pattern.FindAllStringSubmatch(text, -1) {
		if place, ok := r.place(m); ok && len(places) < 6 && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return places
}

func (r *testReader) place(match []string) (problem.Place, bool) {
	file, ok := r.session.Find(match[1])
	line, _ := strconv.Atoi(match[2])
	return problem.Place{Path: file, Line: line}, ok && !strings.HasPrefix(file, "vendor/")
}

// definition finds the function of a test.
func (r *testReader) definition(importPath, test string) (problem.Place, bool) {
	top, _, _ := strings.Cut(cmp.Or(test, "TestMain"), "/")
	for _, p := range r.graph.packages {
		if p.ImportPath != importPath {
			continue
		}
		for _, name := range slices.Concat(p.TestGoFiles, p.XTestGoFiles) {
			file := path.Join(p.Dir, name)
			text := r.session.Text(file)
			if at := strings.Index(text, "\nfunc "+top+"("); at >= 0 {
				return problem.Place{Path: file, Line: lines.Of(text, at+1)}, true
			}
		}
	}
	return problem.Place{}, false
}
