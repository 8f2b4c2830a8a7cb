package agent

import (
	"context"
	"fmt"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// probe doubts the named files that the checks would pass whatever they held, such as one that
// a build leaves out. It finds them by breaking each: together first, and then those that errors may have hidden.
func (r *repair) probe(ctx context.Context) error {
	scope, tree := r.scope(), r.snap.With(r.best.patch)
	scope.Quick = len(r.settings.Checks) == 0
	noticed := func(files ...string) ([]problem.Problem, error) {
		var broken []patch.Change
		for _, file := range files {
			text, _ := tree.Read(file)
			broken = append(broken, patch.Change{Path: file, Before: text, After: text + "\n) ] }\n"})
		}
		report, err := r.check(ctx, r.best.patch.Then(patch.Of(broken...)), scope)
		if err != nil {
			return nil, err
		}
		return slices.DeleteFunc(report.Problems, func(p problem.Problem) bool {
			return slices.ContainsFunc(r.best.fullest.Problems, func(had problem.Problem) bool { return had.String() == p.String() })
		}), nil
	}
	files := slices.DeleteFunc(slices.Clone(r.generation().Files), func(file string) bool { return !all.Toolchains.IsSource(file) || len(r.record.Passed[file]) > 0 })
	if len(files) == 0 {
		return nil
	}
	together, err := noticed(files...)
	for _, file := range files {
		alone := together
		if err == nil && len(files) > 1 && !slices.ContainsFunc(together, func(p problem.Problem) bool { return p.Path == file }) {
			alone, err = noticed(file)
		}
		if err == nil && len(alone) == 0 {
			r.best.doubts = append(r.best.doubts, guard.Doubt{Text: "No check reads " + file + ", so nothing shows that it works."})
		}
	}
	r.keep(r.best)
	return err
}

// draftDoubts are the reasons to look at generated code although its checks pass.
func (r *repair) draftDoubts(s *state) (doubts []string) {
	if others := slices.DeleteFunc(slices.Clone(s.patch), func(c patch.Change) bool { return c.Created || slices.Contains(r.record.Drafted, c.Path) }); len(others) > 0 {
		doubts = append(doubts, "To pass, the patch also changes "+some(others.Paths(), ", ")+", which you did not name.")
	}
	for _, file := range r.record.Drafted {
		language := all.Toolchains.Language(file)
		smoked := slices.ContainsFunc(s.fullest.Checks, func(c problem.CheckResult) bool { return c.Name == smokeName(file) && c.Status == problem.Passed })
		if s.solved() && len(r.settings.Checks) == 0 && r.scope().Selects(check.Check{Stage: problem.Test}) &&
			toolchain.Matches(language.TestFile, file) && !toolchain.Matches(language.Settings, file) && len(r.record.Passed[file]) == 0 && !smoked {
			doubts = append(doubts, "No test in "+file+" ran.")
		}
	}
	for _, c := range s.fullest.Checks {
		if c.Log == stillRunning {
			doubts = append(doubts, fmt.Sprintf("The %s was %s. That is right for a server, and otherwise means that it hangs.", c.Name, stillRunning))
		}
	}
	return doubts
}
