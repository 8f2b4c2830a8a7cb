package preexisting

import (
	"context"
	"slices"

	"selfrepair/agent/internal/propose"
	"selfrepair/internal/journal"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// An Agenda says which problems the proposers get. At first those are the ones that the change broke.
type Agenda struct {
	Finder
	// Admits reports whether an old problem has its turn too. It may be nil.
	Admits func(problem.Problem) bool

	givenUp map[string]bool
}

// Applies reports whether old problems are set apart. Whoever names problems, or has new code
// written for them, has asked for them whatever their age.
func (a *Agenda) Applies() bool {
	task := a.Checker.Recorder.Task()
	return task.Goal.Everything() && task.Generate == nil
}

// Select returns those of a proposer's problems whose turn it is.
func (a *Agenda) Select(ctx context.Context, in propose.Input) ([]problem.Problem, error) {
	selected, _, err := a.split(ctx, in)
	return selected, err
}

func (a *Agenda) split(ctx context.Context, in propose.Input) (selected []problem.Problem, old map[problem.ID]bool, err error) {
	if a.Applies() {
		old, err = a.Find(ctx, in.Tree, in.Report, false)
	}
	return slices.DeleteFunc(slices.Clone(in.Problems), func(p problem.Problem) bool {
		return old[p.ID()] && (a.Admits == nil || !a.Admits(p))
	}), old, err
}

// SelectPaid is Select for a proposer that costs money. It also leaves out the old problems that a run has given up
// on, unless the user asks again. name must change with a problem's code. With nothing left, it returns a *run.Stop.
func (a *Agenda) SelectPaid(ctx context.Context, in propose.Input, name func(problem.Problem) string) ([]problem.Problem, error) {
	selected, old, err := a.split(ctx, in)
	if err != nil {
		return nil, err
	}
	recorder, some := a.Checker.Recorder, len(selected) > 0
	asked := recorder.Resumed() || recorder.Task().Intent != ""
	named := 0
	selected = slices.DeleteFunc(selected, func(p problem.Problem) bool {
		if !old[p.ID()] {
			return false
		}
		// Naming a problem reads its code, so of very many the first stand for all.
		if named++; named > maxNamed {
			return true
		}
		key := name(p)
		recorder.AddOldFailure(key)
		return !asked && a.gaveUp(key)
	})
	switch {
	case len(selected) > 0:
		return selected, nil
	case some:
		return nil, run.GiveUp(run.Preexisting, "An earlier run gave up on what remains, so the model was not asked again.")
	}
	return nil, run.GiveUp(run.Preexisting, "")
}

// maxNamed is how many old problems the model is asked about at a time.
const maxNamed = 20

// gaveUp reports whether a run that came to its end, short of its goal, had the old problem with this name.
func (a *Agenda) gaveUp(name string) bool {
	if a.givenUp == nil {
		a.givenUp = map[string]bool{}
		p := a.Checker.Project
		// A record that cannot be read only costs tokens.
		_, _ = p.Journal().List(-1, func(r *journal.Record) bool {
			short := slices.Contains([]run.Outcome{run.Partial, run.GaveUp, run.NotRepairable}, r.Result.Outcome)
			for _, failure := range r.OldFailures {
				a.givenUp[failure] = a.givenUp[failure] || short && r.Project == p.Root()
			}
			return false
		})
	}
	return a.givenUp[name]
}
