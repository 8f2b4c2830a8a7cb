package generate

import (
	"context"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/loop"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/agent/internal/verify"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// Finish shrinks nothing: the checks do not know the requirement, so they cannot say which part of new code is needless.
// It looks for generated files that a build leaves out, which would pass whatever they held.
func (j Job) Finish(ctx context.Context, l *loop.Loop, best *loop.State) error {
	_, passed := j.Checker.Recorder.Drafted()
	scope, tree := j.Checker.Scope(), j.Checker.View.With(best.Patch)
	scope.Quick = len(j.Checker.Project.Settings().Checks) == 0
	var ends []verify.Spot
	for _, file := range j.Files {
		if text, _ := tree.Read(file); j.Checker.Project.Toolchains.IsSource(file) && len(passed[file]) == 0 {
			ends = append(ends, verify.Spot{Path: file, Offset: len(text)})
		}
	}
	unread, err := j.Checker.Unread(ctx, best, scope, ends)
	for _, file := range unread {
		best.Concerns = append(best.Concerns,
			policy.Unchecked.Says("No check reads %s, so nothing shows that it works.", file))
	}
	l.Observer.Keep(best)
	return err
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
