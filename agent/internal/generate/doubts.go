package generate

import (
	"context"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/loop"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// Finish shrinks nothing: the checks do not know the requirement, so they cannot say which part of new code is needless.
func (j Job) Finish(ctx context.Context, l *loop.Loop, best *loop.State) error {
	err := j.flagUncheckedFiles(ctx, best)
	l.Observer.Keep(best)
	return err
}

// flagUncheckedFiles breaks each generated file to see whether a check notices. One that a build leaves out would
// pass whatever it held. All are broken together first, and then alone those that other errors may have hidden.
func (j Job) flagUncheckedFiles(ctx context.Context, best *loop.State) error {
	_, passed := j.Checker.Recorder.Drafted()
	files := slices.DeleteFunc(slices.Clone(j.Files), func(file string) bool {
		return !j.Checker.Project.Toolchains.IsSource(file) || len(passed[file]) > 0
	})
	if len(files) == 0 {
		return nil
	}
	together, err := j.breakFiles(ctx, best, files...)
	if err != nil {
		return err
	}
	for _, file := range files {
		noticed := together
		if len(files) > 1 && !slices.ContainsFunc(together, func(p problem.Problem) bool { return p.Path == file }) {
			if noticed, err = j.breakFiles(ctx, best, file); err != nil {
				return err
			}
		}
		if len(noticed) == 0 {
			best.Concerns = append(best.Concerns,
				policy.Unchecked.Says("No check reads %s, so nothing shows that it works.", file))
		}
	}
	return nil
}

// breakFiles returns the problems that appear once some files no longer parse.
func (j Job) breakFiles(ctx context.Context, s *loop.State, files ...string) ([]problem.Problem, error) {
	scope, tree := j.Checker.Scope(), j.Checker.View.With(s.Patch)
	scope.Quick = len(j.Checker.Project.Settings().Checks) == 0
	var broken []patch.Change
	for _, file := range files {
		text, _ := tree.Read(file)
		broken = append(broken, patch.Change{Path: file, Before: text, After: text + "\n) ] }\n"})
	}
	report, err := j.Checker.CheckIn(ctx, s.Patch.Then(patch.Of(broken...)), scope)
	if err != nil {
		return nil, err
	}
	had := problem.IDs(s.Fullest.Problems)
	return slices.DeleteFunc(report.Problems, func(p problem.Problem) bool { return slices.Contains(had, p.ID()) }), nil
}

// Concerns are the reasons to look at generated code although its checks pass.
func (j Job) Concerns(s *loop.State) (doubts []policy.Concern) {
	drafted, passed := j.Checker.Recorder.Drafted()
	named := func(c patch.Change) bool { return c.Created || slices.Contains(drafted, c.Path) }
	others := slices.DeleteFunc(slices.Clone(s.Patch), named)
	if len(others) > 0 {
		doubts = append(doubts, policy.Unasked.Says(
			"To pass, the patch also changes %s, which you did not name.", lines.Some(others.Paths(), ", ")))
	}
	p := j.Checker.Project
	testsShouldRun := s.Solved() && len(p.Settings().Checks) == 0 &&
		j.Checker.Scope().Selects(check.Check{Stage: problem.Test})
	for _, file := range drafted {
		language := p.Toolchains.Language(file)
		isTest := toolchain.Matches(language.TestFile, file) && !toolchain.Matches(language.Settings, file)
		smoked := slices.ContainsFunc(s.Fullest.Checks, func(c problem.CheckResult) bool {
			return c.Name == smokeName(file) && c.Status == problem.Passed
		})
		if testsShouldRun && isTest && len(passed[file]) == 0 && !smoked {
			doubts = append(doubts, policy.Unchecked.Says("No test in %s ran.", file))
		}
	}
	for _, c := range s.Fullest.Checks {
		if c.StillRunning {
			doubts = append(doubts, policy.Unchecked.Says("The %s was still running when it was stopped. "+
				"That is right for a server, and otherwise means that it hangs.", c.Name))
		}
	}
	return doubts
}
