package loop

import (
	"context"
	"slices"

	"selfrepair/agent/internal/propose"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// draft returns the state after a Learner's step that has failed, if its own errors may be all that is wrong with it.
func (r *round) draft() *State {
	s := r.last
	if s.Verdict != run.Regression || len(s.cured) == 0 || len(s.caused) == 0 || len(r.from.Unseen) > 0 {
		return nil
	}
	if !slices.ContainsFunc(s.caused, func(p problem.Problem) bool { return p.Package == "" }) {
		return r.needingPackages(s)
	}
	// A rule may find the import that it lacks.
	beyondRules := func(p problem.Problem) bool { return p.Category != problem.UndefinedName }
	if !s.mostlyRight() && (r.from.base != nil || slices.ContainsFunc(s.caused, beyondRules)) {
		return nil
	}
	return s
}

// An Installer is a Checker that can say whether the package manager may run.
type Installer interface{ Installs() bool }

// needingPackages returns the state after a step whose only errors are packages that the project lacks.
// It is a draft if they may be added. Otherwise it is kept as it is, for the person to add them.
func (r *round) needingPackages(s *State) *State {
	if i, ok := r.Checker.(Installer); ok && i.Installs() || r.from.base != nil {
		return s
	}
	kept := s.asDraft(nil)
	kept.Verdict, kept.Concerns = run.Progress, slices.Clone(s.Concerns)
	for _, p := range s.caused {
		kept.Concerns = append(kept.Concerns, policy.NewPackage.Says(
			"The patch needs the package %s, which is new to the project. It is not verified without that.", p.Package))
	}
	return kept
}

// mostlyRight reports whether a step cured more problems than it made mistakes. It is then worth more than a fresh start.
func (s *State) mostlyRight() bool { return len(s.cured) > len(problem.ByCause(s.caused)) }

// asDraft makes the errors that a state's step has caused a part of the goal, whatever that was.
func (s *State) asDraft(base *State) *State {
	draft, open := new(*s), setOf(problem.IDs(s.Open))
	caused := slices.DeleteFunc(slices.Clone(s.caused), func(p problem.Problem) bool { return open[p.ID()] })
	draft.base, draft.Open = base, slices.Concat(s.Open, caused)
	return draft
}

// asWhole judges what has come of a draft as one step from the state that it began at. That costs no check.
func (l *Loop) asWhole(ctx context.Context, base, s *State) (*State, error) {
	whole := Step{Patch: s.Patch.Since(base.Patch), ByModel: true,
		Titles: s.Titles[len(base.Titles):], Finishes: s.Finishes[len(base.Finishes):]}
	// Steps that are each allowed may not be together, as when one writes a line for the next to take away.
	concerns, _ := l.Review(base, whole.Patch, propose.Evidence{Origin: propose.Model})
	// What a test may change depends on its errors, which only the steps' own reviews have seen.
	concerns = slices.DeleteFunc(concerns, func(c policy.Concern) bool { return c.Kind == policy.WeakensTest })
	if refusal := policy.Refusal(concerns); refusal != nil {
		l.Observer.Refused(refusal)
		return refused(refusal, nil), nil
	}
	whole.Concerns = slices.Concat(s.Concerns[len(base.Concerns):], concerns)
	return l.arrive(ctx, base, whole, s.Report, l.judge(base, whole, s.Report))
}
