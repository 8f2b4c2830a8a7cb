package triage

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/agent/internal/verify"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// A Triage sorts the problems of one run.
type Triage struct {
	Checker *verify.Checker
	// Withheld says why the model may not see a file, or returns "". It is nil if there is no model.
	Withheld func(*shadow.Tree, string) string

	// flaky says of each test that was rerun whether it passed then.
	flaky map[problem.Unit]bool
	// own says of each line that blames the machine whether the project's source may have printed it.
	own map[string]bool
}

// Worth returns the problems that are worth a model's time, or a *run.Stop if there are none.
func (t *Triage) Worth(ctx context.Context, in propose.Input) ([]problem.Problem, error) {
	var stop *run.Stop
	worth := slices.DeleteFunc(slices.Clone(in.Problems), func(p problem.Problem) bool {
		// A model can do without a package that it asked for and that could not be added.
		if in.Draft && p.Package != "" {
			return false
		}
		hopeless := t.hopeless(in.Tree, p)
		stop = cmp.Or(stop, hopeless)
		return hopeless != nil
	})
	if err := t.rerun(ctx, in, worth); err != nil {
		return nil, err
	}
	worth = slices.DeleteFunc(worth, func(p problem.Problem) bool {
		if t.flaky[p.TestUnit()] && stop == nil {
			stop = notRepairable(run.Flaky, fmt.Sprintf("%s failed, and then passed when run alone with nothing changed. "+
				"Look for shared state, timing or an order that it depends on.", p.TestUnit()))
		}
		return t.flaky[p.TestUnit()]
	})
	if len(worth) == 0 {
		return nil, stop
	}
	return worth, nil
}

func notRepairable(reason run.Reason, advice string) *run.Stop {
	return &run.Stop{Outcome: run.NotRepairable, Reason: reason, Advice: advice}
}

// hopeless returns why no model could fix a problem, or nil.
func (t *Triage) hopeless(tree *shadow.Tree, p problem.Problem) *run.Stop {
	// A draft that wants what is not installed can be written to do without it.
	drafted, _ := t.Checker.Recorder.Drafted()
	if p.Category.Outside() && !slices.ContainsFunc(drafted, p.Under) && !t.ownWords(tree, p) {
		return notRepairable(run.Environment, Environment(p)+t.Checker.Project.SandboxAdvice(p.Category))
	}
	if cure := unstarted(t.Checker.Project, tree, p); cure != "" {
		return notRepairable(run.Environment, cure)
	}
	if t.Withheld != nil && p.Path != "" {
		if why := t.Withheld(tree, p.Path); why != "" {
			return run.GiveUp(run.NoModel, fmt.Sprintf("No rule fixes %s, and %s %s.", p.Where(), p.Path, why))
		}
	}
	if cure := Misencoded(tree, p); cure != "" {
		return notRepairable(run.Environment, cure)
	}
	// No patch may edit such a file, unless its toolchain can review the edit.
	unparsed := p.Category == problem.BadSyntax && toolchain.DecidesChecks(p.Path)
	if unparsed && t.Checker.Project.Toolchains.Language(p.Path).Review == nil && !slices.Contains(drafted, p.Path) {
		return notRepairable(run.Environment, p.Path+" does not parse, and it decides which checks there are. "+
			"Mend it by hand, then run selfrepair again.")
	}
	return nil
}

// ownWords reports whether what blames the machine for a problem may be the project's own error, or a mock's.
func (t *Triage) ownWords(tree *shadow.Tree, p problem.Problem) bool {
	project := t.Checker.Project
	if p.Evidence == "" || !check.RunsCode(project.Checks(), p.Check) {
		return false
	}
	if t.own == nil {
		t.own = map[string]bool{}
	}
	if _, known := t.own[p.Evidence]; !known {
		// A patch that brings the words in shows nothing.
		t.own[p.Evidence] = inSource(project.Toolchains, tree.Snapshot.With(nil), p)
	}
	return t.own[p.Evidence]
}

// rerun runs failing tests again, alone and unchanged, once for each.
func (t *Triage) rerun(ctx context.Context, in propose.Input, problems []problem.Problem) error {
	scope, recorder := t.Checker.Scope(), t.Checker.Recorder
	for _, p := range problems {
		ranIt := func(c problem.CheckResult) bool { return c.Name == p.Check && c.Stage == problem.Test }
		_, known := t.flaky[p.TestUnit()]
		if !known && p.Stage == problem.Test && p.Code != check.CodeTimeout && slices.ContainsFunc(in.Report.Checks, ranIt) {
			scope.Tests = append(scope.Tests, p.TestUnit())
		}
	}
	if len(scope.Tests) == 0 {
		return nil
	}
	recorder.Announce()
	recorder.Enter(run.Analyzing)
	report, err := t.Checker.CheckIn(ctx, in.Tree.Patch, scope)
	if err != nil {
		return err
	}
	if t.flaky == nil {
		t.flaky = map[problem.Unit]bool{}
	}
	for _, test := range scope.Tests {
		t.flaky[test] = report.Units[test] == problem.Passed
		recorder.Note("%s, run alone: %s", test, cmp.Or(report.Units[test], problem.NotRun))
	}
	return nil
}
