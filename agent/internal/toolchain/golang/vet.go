package golang

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// vet runs go vet on the packages that compile. It is also where test files
// are first compiled, since go build skips them.
func (m module) vet(ctx context.Context, s *check.Session) (check.Findings, error) {
	g := graphOf(s)
	packages := m.wanted(s, g.sound())
	if len(packages) == 0 {
		return check.Findings{NotRun: true}, nil
	}
	found := check.Findings{NotReached: len(m.wanted(s, g.packages)) - len(packages)}
	out := newCompilerOutput(s)
	var object strings.Builder
	cmd := m.cmd(s, append([]string{"vet", "-json"}, m.targets(s, packages)...)...)
	// Which stream carries the JSON depends on the version of Go.
	cmd.Lines = func(line string) {
		switch {
		case line == "{}":
		case line == "}":
			readVet(s, g, object.String()+line, &found)
			object.Reset()
		case line == "{" || object.Len() > 0:
			if object.Len() < check.MaxReport {
				object.WriteString(line)
			}
		default:
			out.read(line)
		}
	}
	exit, err := s.Exec(ctx, cmd)
	// With -json, findings do not change the exit status.
	found.Failed, found.Log = exit.Code != 0 || len(found.Problems) > 0, exit.Log
	slices.SortStableFunc(found.Problems, byPlace)
	if exit.Code != 0 {
		out.Problems = append(out.Problems, loadProblems(s, g, exit.Log)...)
		m.compileTests(ctx, s, out).report(&found, g, g.brokenTests)
	}
	for _, p := range packages {
		if !g.brokenTests[p.ImportPath] && (exit.Code == 0 || len(out.headed) > 0) {
			for _, stage := range []problem.Stage{problem.Syntax, problem.Build, problem.Lint} {
				found.Record(stage, p.ImportPath, "", problem.Passed)
			}
		}
	}
	return found, err
}

// compileTests asks the compiler about test files that vet could not read: vet
// stops at a package's first error.
func (m module) compileTests(ctx context.Context, s *check.Session, vet *compilerOutput) *compilerOutput {
	g := graphOf(s)
	faulted := map[string]bool{}
	for _, p := range vet.Problems {
		faulted[g.owner(p.Path)] = true
	}
	failed := slices.DeleteFunc(slices.Clone(g.packages), func(p *pkg) bool { return !faulted[p.ImportPath] })
	if len(failed) == 0 {
		return vet
	}
	out := newCompilerOutput(s)
	if m.compile(ctx, out, failed, "-test"); len(out.Problems) == 0 {
		vet.cut = faulted
		return vet
	}
	return out
}

type vetFinding struct {
	Posn, End, Message string
	Fixes              []struct {
		Message string
		Edits   []struct {
			Filename   string
			Start, End int
			New        string
		}
	} `json:"suggested_fixes"`
}

var position = regexp.MustCompile(`^(.*?):(\d+)(?::(\d+))?$`)

func readPosition(text string) (file string, line, column int) {
	m := position.FindStringSubmatch(text)
	if m == nil {
		return "", 0, 0
	}
	line, _ = strconv.Atoi(m[2])
	column, _ = strconv.Atoi(m[3])
	return m[1], line, column
}

// readVet reads one object of findings, by package and then by analyzer.
func readVet(s *check.Session, g *graph, object string, found *check.Findings) {
	var packages map[string]map[string]json.RawMessage
	if json.Unmarshal([]byte(object), &packages) != nil {
		return
	}
	for _, analyzers := range packages {
		for _, analyzer := range slices.Sorted(maps.Keys(analyzers)) {
			// An analyzer that could not run has an error in place of its list.
			var findings []vetFinding
			_ = json.Unmarshal(analyzers[analyzer], &findings)
			for _, f := range findings {
				p := f.problem(s)
				p.Code, p.Unit = analyzer, g.owner(p.Path)
				found.Record(problem.Lint, p.Unit, "", problem.Failed)
				found.Add(p)
			}
		}
	}
}

func (f vetFinding) problem(s *check.Session) problem.Problem {
	p := problem.Problem{Severity: problem.Warning, Message: s.ToUserPaths(f.Message)}
	file, line, column := readPosition(f.Posn)
	var ok bool
	if p.Path, ok = s.Resolve(file); !ok {
		return p
	}
	text := s.Text(p.Path)
	p.SetPosition(text, line, column)
	if _, line, column = readPosition(f.End); f.End != f.Posn && column > 0 {
		start, _ := lines.Span(text, line)
		p.SetRange(text, p.Start, start+column-1)
	}
	for _, suggested := range f.Fixes {
		fix := problem.Fix{Title: suggested.Message, Edits: map[string][]patch.Edit{}}
		if len(f.Fixes) > 1 {
			fix.Concern = policy.Unsure.Says("go vet offers several fixes, and this is one: %s.", suggested.Message)
		}
		for _, e := range suggested.Edits {
			path, _ := s.Resolve(e.Filename)
			fix.Edits[path] = append(fix.Edits[path], patch.Edit{Start: e.Start, End: e.End, New: e.New})
		}
		p.Fixes = append(p.Fixes, fix)
	}
	return p
}
