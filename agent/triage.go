package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/triage"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// triage returns the open problems that are worth a model call, or a stop if there are none.
func (r *repair) triage(ctx context.Context) ([]problem.Problem, error) {
	var worth []problem.Problem
	var blocked *stop
	for _, p := range slices.Concat(r.best.open, r.best.unseen) {
		// A draft that wants what is not installed can be written to do without it.
		if cure := triage.Environment(p); cure != "" && !slices.ContainsFunc(r.record.Drafted, p.Under) {
			blocked = cmp.Or(blocked, &stop{run.NotRepairable, run.Environment, cure + r.sandboxAdvice(cure)})
		} else if why := r.withheld.why(r.snap.With(r.best.patch), p.Path); why != "" && p.Path != "" && r.client != nil {
			blocked = cmp.Or(blocked, &stop{run.GaveUp, run.NoModel, fmt.Sprintf("No rule fixes %s, and %s %s.", p.Where(), p.Path, why)})
		} else if cure := r.misencoded(p); cure != "" {
			blocked = cmp.Or(blocked, &stop{run.NotRepairable, run.Environment, cure})
		} else {
			worth = append(worth, p)
		}
	}
	if err := r.rerun(ctx, worth); err != nil {
		return nil, err
	}
	worth = slices.DeleteFunc(worth, func(p problem.Problem) bool {
		if r.flaky[testOf(p)] {
			blocked = cmp.Or(blocked, &stop{run.NotRepairable, run.Flaky, fmt.Sprintf(
				"%s failed, and then passed when run alone with nothing changed. Look for shared state, timing or an order that it depends on.", testOf(p))})
		}
		return r.flaky[testOf(p)]
	})
	if len(worth) == 0 {
		return nil, blocked
	}
	return worth, nil
}

func testOf(p problem.Problem) problem.Unit {
	return problem.Unit{Check: p.Check, Stage: p.Stage, Name: p.Unit, Test: p.Test}
}

// rerun runs failing tests again, alone and unchanged, once for each in a run.
func (r *repair) rerun(ctx context.Context, problems []problem.Problem) error {
	scope := r.scope()
	for _, p := range problems {
		isTest := slices.ContainsFunc(r.best.report.Checks, func(c problem.CheckResult) bool { return c.Name == p.Check && c.Stage == problem.Test })
		if _, known := r.flaky[testOf(p)]; !known && isTest && p.Stage == problem.Test && p.Code != check.CodeTimeout {
			scope.Tests = append(scope.Tests, testOf(p))
		}
	}
	if len(scope.Tests) == 0 {
		return nil
	}
	r.enter(run.Analyzing, len(r.record.Attempts))
	report, err := r.check(ctx, r.best.patch, scope)
	if err != nil {
		return err
	}
	for _, test := range scope.Tests {
		r.flaky[test] = report.Units[test] == problem.Passed
		r.note("%s, run alone: %s", test, cmp.Or(report.Units[test], problem.NotRun))
	}
	return nil
}
