package python

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// A runner is pytest or unittest with its arguments, or django with the path of its manage.py.
type runner []string

// noTests is the status with which both runners say that they found nothing.
const noTests = 5

type result struct {
	Unit, Name, Detail string
	Status             problem.Status
	Line               int
}

func (r runner) run(ctx context.Context, s *check.Session) (check.Findings, error) {
	selected := [][2]string{}
	for _, unit := range s.Scope.Tests {
		if unit.Check != s.Check.Name {
			continue
		}
		// What failed was no single test, so all of them must run.
		if unit.Test == "" || !s.Tree.Has(unit.Name) {
			selected = selected[:0]
			break
		}
		selected = append(selected, [2]string{s.Path(unit.Name), unit.Test})
	}
	report := filepath.Join(s.Scratch("python"), "results.json")
	list, err := listing(s, selected)
	if err = errors.Join(err, os.RemoveAll(report)); err != nil {
		return check.Findings{}, err
	}
	args := append([]string{python(s), helper(s, "runner.py"), report, list}, r...)
	if r[0] == "pytest" {
		// A run that stopped early would hide from the judge what a patch broke.
		args = append(args, "--tb=short", "--color=no", "--maxfail=0", "--continue-on-collection-errors")
	}
	cmd := check.Cmd{Args: append(args, s.Check.Settings.Flags...)}
	if r[0] == "django" {
		cmd.Dir = path.Join(s.Check.Dir, path.Dir(r[1]))
	}
	if s.Probing {
		cmd = probe(s, r[0])
	}
	exit, err := s.Exec(ctx, cmd)
	if at := strings.LastIndex(exit.Log, "Django asks a question; "); at >= 0 {
		return check.Findings{}, &check.EnvironmentError{Message: strings.TrimSpace(exit.Log[at:])}
	}
	if strings.HasSuffix(strings.TrimSpace(exit.Log), "No module named "+r[0]) {
		return check.Findings{}, notInstalled(s, r[0])
	}
	found := check.Findings{Failed: exit.Code != 0 && exit.Code != noTests, Log: exit.Log, Tests: &problem.TestCounts{}}
	text, _ := check.ReadReport(report) // there is none if Python did not start
	for _, t := range results(text) {
		file, inProject := s.Find(t.Unit)
		if unit := cmp.Or(file, s.ToUserPaths(t.Unit)); t.Name != "" || t.Status != problem.Failed {
			found.AddTest(s, check.TestCase{Unit: unit, Name: t.Name, Status: t.Status, Message: exception(t.Detail), Detail: t.Detail, File: file, Line: t.Line})
		} else {
			p := crash(s, t.Detail)
			if p.Unit = unit; p.Path == "" && inProject {
				p.Path = file
				p.SetPosition(s.Text(file), 1, 0)
			}
			found.Record(problem.Test, unit, "", problem.Failed)
			found.Add(p)
		}
	}
	if found.Failed && len(found.Problems) == 0 && raised.MatchString(exit.Log) {
		found.Add(crash(s, exit.Log))
	}
	// The run is a unit too, since a conftest.py can fail before there is any other.
	if found.Failed && text == "" {
		found.Record(problem.Test, "", "", problem.Failed)
	} else {
		found.Record(problem.Test, "", "", problem.Passed)
	}
	found.Failed = found.Failed || len(found.Problems) > 0
	explainImports(ctx, s, &found)
	return found, err
}

// results gives each test one result. It has several when a subtest or its teardown fails.
func results(report string) (all []result) {
	seen := map[[2]string]int{}
	for line := range strings.Lines(report) {
		var r result
		if json.Unmarshal([]byte(line), &r) != nil || !slices.Contains([]problem.Status{problem.Passed, problem.Failed, problem.Skipped}, r.Status) {
			continue
		}
		if i, again := seen[[2]string{r.Unit, r.Name}]; !again {
			seen[[2]string{r.Unit, r.Name}], all = len(all), append(all, r)
		} else if all[i].Status != problem.Failed {
			all[i] = r
		}
	}
	return all
}

var (
	raised = regexp.MustCompile(`(?m)^(?:E +)?([\w.]*(?:Error|Exception)\b.*)|^E +(assert .*|Failed: .*)`)
	frame  = regexp.MustCompile(`(?m)File "([^"\n]+)", line (\d+)|^(\S.*\.py):(\d+): in `)
)

// exception returns the line of a trace that says what was raised last.
func exception(trace string) string {
	all := raised.FindAllStringSubmatch(trace, -1)
	if len(all) == 0 {
		return ""
	}
	return cmp.Or(all[len(all)-1][1:]...)
}

// crash makes a problem of a trace, at the innermost of the project's lines.
func crash(s *check.Session, trace string) problem.Problem {
	trace = s.ToUserPaths(lines.Clip(trace, 32<<10))
	p := problem.Problem{Code: "load", Message: cmp.Or(exception(trace), lines.First(trace)), Detail: trace}
	for _, m := range slices.Backward(frame.FindAllStringSubmatch(trace, -1)) {
		if file, ok := s.Resolve(m[1] + m[3]); ok && p.Path == "" {
			p.Path = file
			p.SetPosition(s.Text(file), number(m[2]+m[4]), 0)
		} else if ok && len(p.Related) < 5 {
			p.Related = append(p.Related, problem.Place{Path: file, Line: number(m[2] + m[4])})
		}
	}
	return p
}

// smoke is a lone script, which passes if it runs to its end with no arguments and no input.
type smoke string

func (script smoke) run(ctx context.Context, s *check.Session) (check.Findings, error) {
	return start(ctx, s, "./"+string(script))
}

func start(ctx context.Context, s *check.Session, args ...string) (check.Findings, error) {
	found, err := toolchain.Start(ctx, s, check.Cmd{Args: slices.Concat([]string{python(s)}, args, s.Check.Settings.Flags)})
	// A script that asks for input is not broken.
	if strings.HasPrefix(exception(found.Log), "EOFError") {
		return check.Findings{NotRun: true, Log: found.Log}, err
	}
	if found.Failed && frame.MatchString(found.Log) {
		found.Add(crash(s, found.Log))
	}
	explainImports(ctx, s, &found)
	return found, err
}
