package golang

import (
	"context"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// test runs the tests that the scope asks for, in the packages that compile.
func (m module) test(ctx context.Context, s *check.Session) (check.Findings, error) {
	g := graphOf(s)
	packages := slices.DeleteFunc(m.wanted(s, g.sound()), func(p *pkg) bool { return g.brokenTests[p.ImportPath] })
	found := check.Findings{Tests: &problem.TestCounts{}, NotReached: len(m.wanted(s, g.packages)) - len(packages)}
	flags := []string{"test", "-json", "-vet=off", "-fullpath"}
	if len(s.Scope.Tests) > 0 {
		var names []string
		wanted := map[string]bool{}
		for _, unit := range s.Scope.Tests {
			top, _, _ := strings.Cut(unit.Test, "/")
			wanted[unit.Name] = true
			if names = append(names, regexp.QuoteMeta(top)); top == "" {
				names = append(names, ".*")
			}
		}
		packages = slices.DeleteFunc(packages, func(p *pkg) bool { return !wanted[p.ImportPath] })
		flags = append(flags, "-count=1", "-run=^("+strings.Join(names, "|")+")$")
	} else if affected, known := g.affected(s.Scope.Affected); known {
		packages = slices.DeleteFunc(packages, func(p *pkg) bool { return !p.testsReach(affected) })
	}
	if len(packages) == 0 {
		return check.Findings{NotRun: true}, nil
	}
	reader := testReader{session: s, graph: g, found: &found, running: map[string]*packageRun{}, compiler: newCompilerOutput(s)}
	cmd := m.cmd(s, append(flags, m.targets(s, packages)...)...)
	cmd.Stdout, cmd.Lines = reader.read, reader.compiler.read
	exit, err := s.Exec(ctx, cmd)
	found.Failed, found.Log = exit.Code != 0, reader.log.String()+exit.Log
	if found.Failed {
		m.listAll(ctx, reader.compiler, "-test")
		reader.compiler.report(&found, g, map[string]bool{})
	}
	return found, err
}

// affected returns the packages that depend on files. Any package may read a
// file that is not Go source, so such a file leaves that unknown.
func (g *graph) affected(files []string) (packages map[string]bool, known bool) {
	seeds := map[string]bool{}
	for _, file := range files {
		if path.Ext(file) != ".go" {
			return nil, false
		}
		seeds[g.owner(file)] = true
	}
	return g.dependents(seeds), len(files) > 0
}

// maxTestOutput is how much is kept of what one test prints.
const maxTestOutput = 32 << 10

// A packageRun is the state of one test binary.
type packageRun struct {
	// output is what each unfinished or failed test printed. The key "" is the package itself.
	output map[string][]byte
	failed []string
	// paused are the parallel tests that wait for their turn.
	paused map[string]bool
	// crash is all that followed the start of a panic, whichever test it was credited to.
	crash string
}

// testReader reads the events of `go test -json`.
type testReader struct {
	session  *check.Session
	graph    *graph
	found    *check.Findings
	running  map[string]*packageRun
	compiler *compilerOutput
	log      check.Log
}

func (r *testReader) read(line string) {
	var e struct{ Action, Package, Test, Output, FailedBuild string }
	if json.Unmarshal([]byte(line), &e) != nil {
		r.log.Add(line)
		return
	}
	if e.Action == "build-output" {
		r.log.Add(r.session.ToUserPaths(strings.TrimRight(e.Output, "\n")))
		r.compiler.read(strings.TrimRight(e.Output, "\n"))
	}
	if e.Package == "" || e.FailedBuild != "" {
		return
	}
	run := r.running[e.Package]
	if run == nil {
		run = &packageRun{output: map[string][]byte{}, paused: map[string]bool{}}
		r.running[e.Package] = run
	}
	status := map[string]problem.Status{"pass": problem.Passed, "fail": problem.Failed, "skip": problem.Skipped}[e.Action]
	switch {
	case e.Action == "run":
		run.output[e.Test] = nil
	case e.Action == "pause" || e.Action == "cont":
		run.paused[e.Test] = e.Action == "pause"
	case e.Action == "output":
		run.add(e.Test, e.Output)
	case status != "" && e.Test != "":
		r.count(e.Package, e.Test, status)
		if status == problem.Failed {
			run.failed = append(run.failed, e.Test)
		} else {
			delete(run.output, e.Test)
			run.crash = "" // a test that went on to pass only printed the word
		}
	case status != "":
		r.found.Record(problem.Test, e.Package, "", status)
		if status == problem.Failed {
			r.explain(e.Package, run)
		}
		delete(r.running, e.Package)
	}
}

func (run *packageRun) add(test, text string) {
	switch {
	case run.crash != "" || strings.HasPrefix(text, "panic: ") || strings.HasPrefix(text, "fatal error: "):
		if len(run.crash) < maxTestOutput {
			run.crash += text
		}
	case strings.HasPrefix(text, "=== "), strings.HasPrefix(strings.TrimSpace(text), "--- "):
	default:
		if _, open := run.output[test]; !open {
			test = ""
		}
		if run.output[test] = append(run.output[test], text...); len(run.output[test]) > 2*maxTestOutput {
			run.output[test] = []byte(lines.Clip(string(run.output[test]), maxTestOutput))
		}
	}
}

func (r *testReader) count(pkg, test string, status problem.Status) {
	r.found.Record(problem.Test, pkg, test, status)
	if status == problem.Skipped {
		r.found.Tests.TestsSkipped++
	} else {
		r.found.Tests.TestsRun++
	}
}
