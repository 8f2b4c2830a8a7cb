package golang

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// build compiles and links every package, and discards the result.
func (m module) build(ctx context.Context, s *check.Session) (check.Findings, error) {
	listed := make(chan []*pkg, 1)
	go func() {
		// Whatever stops the listing stops the build too, which reports it.
		packages, _, _ := m.list(ctx, s)
		listed <- packages
	}()
	out := newCompilerOutput(s)
	cmd := m.cmd(s, append([]string{"build", "-o", os.DevNull}, m.covered(s)...)...)
	cmd.Lines = out.read
	exit, err := s.Exec(ctx, cmd)
	g := graphOf(s)
	g.packages = <-listed
	for _, p := range g.packages {
		g.byDir[p.Dir] = p.ImportPath
	}
	g.unloaded = exit.Code != 0 && len(out.headed) == 0
	found := exit.Findings()
	if found.Failed {
		m.listAll(ctx, out)
		out.Problems = append(out.Problems, loadProblems(s, g, exit.Log)...)
		out.report(&found, g, g.broken)
	}
	blocked := g.dependents(g.broken)
	for _, p := range g.packages {
		if !g.unloaded && !blocked[p.ImportPath] {
			found.Record(problem.Syntax, p.ImportPath, "", problem.Passed)
			found.Record(problem.Build, p.ImportPath, "", problem.Passed)
		}
	}
	return found, err
}

// listAll reads the errors of the packages for which the compiler stopped at ten. Asking for all
// from the start would give every package other flags than the user's, and so an empty build cache.
func (m module) listAll(ctx context.Context, out *compilerOutput, flags ...string) {
	g := graphOf(out.Session)
	cut := slices.DeleteFunc(slices.Clone(g.packages), func(p *pkg) bool { return !out.cut[p.ImportPath] })
	if len(cut) == 0 {
		return
	}
	// The reader drops what it has seen before.
	if m.compile(ctx, out, cut, flags...) {
		clear(out.cut)
	}
	slices.SortStableFunc(out.Problems, byPlace)
}

// compile reads every error of some packages, and reports whether the compiler got to the end.
func (m module) compile(ctx context.Context, out *compilerOutput, packages []*pkg, flags ...string) bool {
	s := out.Session
	args := []string{"list", "-export", "-gcflags=-e", "-f", "{{.Name}}"}
	cmd := m.cmd(s, slices.Concat(args, flags, m.targets(s, packages))...)
	cmd.Lines, cmd.Stdout = out.read, func(string) {}
	exit, err := s.Exec(ctx, cmd)
	return err == nil && !exit.Cut && strings.Contains("\n"+exit.Log, "\n# ")
}

func byPlace(a, b problem.Problem) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Start, b.Start))
}

// compilerOutput reads what the go command prints when it cannot load or compile.
type compilerOutput struct {
	check.LineReader
	// headed holds, for each "# package" heading, the lines under it.
	headed  map[string]string
	heading string
	// cut are the packages that have more errors than were read.
	cut map[string]bool
}

func newCompilerOutput(s *check.Session) *compilerOutput {
	return &compilerOutput{LineReader: check.LineReader{Session: s}, headed: map[string]string{}, cut: map[string]bool{}}
}

func (o *compilerOutput) read(line string) {
	if name, ok := strings.CutPrefix(line, "# "); ok {
		// "# p_test [p.test]" and "# [p]" both speak of p.
		name = strings.TrimSuffix(name[strings.LastIndexByte(name, '[')+1:], "]")
		o.heading = strings.TrimSuffix(name, ".test")
		o.headed[o.heading] += ""
	} else if o.heading != "" && len(o.headed[o.heading]) < 4000 {
		o.headed[o.heading] += o.Session.ToUserPaths(line) + "\n"
	}
	if check.Truncates(line) {
		o.cut[o.heading] = true
	}
	o.Read(line)
}

var (
	syntaxError   = regexp.MustCompile(`^syntax error|^expected |^missing ','|not terminated|^newline in |^invalid character|^illegal |^missing import path|^invalid UTF-8|^invalid BOM|^unexpected NUL`)
	missingModule = regexp.MustCompile(`^(?:no required module provides|missing go.sum entry for module providing|cannot find module providing) package ([^\s;:]+)`)
	onlyReplaced  = regexp.MustCompile(`^module (\S+) provides package \S+ and is replaced but not required`)
	quotedCode    = regexp.MustCompile(`^(?:cannot use |cannot convert |invalid argument: )?(.+?) \((?:untyped|value|variable|constant|no value|map index|type)`)
)

// report adds the problems to found, and the packages that they break to broken.
func (o *compilerOutput) report(found *check.Findings, g *graph, broken map[string]bool) {
	found.Cut = len(o.cut) > 0
	unparsed := map[string]bool{}
	for _, p := range o.Problems {
		p.Unit, p.Code, p.Stage = g.owner(p.Path), "compile", problem.Build
		if syntaxError.MatchString(p.Message) {
			p.Code, p.Stage = "syntax", problem.Syntax
			unparsed[p.Unit] = true
		}
		if m := missingModule.FindStringSubmatch(p.Message); m != nil && o.ofAnotherMajor(p.Path, m[1]) != "" {
			// The go command's own advice would go back to the old version.
			p.Message = fmt.Sprintf("cannot import %s: go.mod now requires %s", m[1], o.ofAnotherMajor(p.Path, m[1]))
			p.Category, p.Symbol = problem.UnknownModule, m[1]
		} else if m != nil && !g.resembles(m[1]) {
			check.MarkOutside(&p, problem.MissingDependency, m[1], strings.Join(strings.Fields(p.Message), " "))
			if !strings.HasPrefix(p.Message, "missing go.sum") {
				p.Package = m[1]
			}
		}
		if m := onlyReplaced.FindStringSubmatch(p.Message); m != nil {
			check.MarkOutside(&p, problem.MissingDependency, m[1], strings.Join(strings.Fields(p.Message), " "))
			p.Package = m[1]
		}
		text := o.Session.Text(p.Path)
		if m := quotedCode.FindStringSubmatch(p.Message); m != nil && strings.HasPrefix(text[p.Start:], m[1]) {
			p.SetRange(text, p.Start, p.Start+len(m[1]))
		}
		broken[p.Unit] = true
		found.Add(p)
	}
	for _, name := range slices.Sorted(maps.Keys(o.headed)) {
		if text := strings.TrimSpace(o.headed[name]); !broken[name] && text != "" {
			broken[name] = true
			found.Add(problem.Problem{Unit: name, Code: check.CodeLog, Stage: problem.Build, Message: name + ": " + lines.First(text), Detail: text})
		}
	}
	for name := range broken {
		switch {
		case unparsed[name]:
			found.Record(problem.Syntax, name, "", problem.Failed)
		case len(o.headed) > 0:
			found.Record(problem.Syntax, name, "", problem.Passed)
			found.Record(problem.Build, name, "", problem.Failed)
		default:
			// Loading comes before parsing, and hides all that follows.
			found.Record(problem.Syntax, name, "", problem.Failed)
		}
	}
}
