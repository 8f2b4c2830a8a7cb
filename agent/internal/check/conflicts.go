package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/conflict"
	"selfrepair/agent/internal/git"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// conflictCheck is the name under which conflicts are reported.
const conflictCheck = "conflicts"

// unmerged returns the conflicts in the files that git says it could not merge.
func unmerged(ctx context.Context, tree *shadow.Tree) (found []problem.Problem) {
	for _, file := range slices.Sorted(maps.Keys(git.Unmerged(ctx, tree.Root()))) {
		found = append(found, conflictsIn(tree, file)...)
	}
	return found
}

// stumbledOn returns the conflicts of each file in which a check has failed between markers, unless they are listed.
// They have been staged or committed, so that git no longer knows of them.
func stumbledOn(tree *shadow.Tree, problems, listed []problem.Problem) (found []problem.Problem) {
	known := map[string][]problem.Problem{}
	for _, p := range listed {
		known[p.Path] = nil
	}
	for _, p := range problems {
		if _, read := known[p.Path]; !read && p.Path != "" {
			known[p.Path] = conflictsIn(tree, p.Path)
		}
		if slices.ContainsFunc(known[p.Path], func(c problem.Problem) bool { return c.Line <= p.Line && p.Line <= c.EndLine }) {
			found, known[p.Path] = append(found, known[p.Path]...), nil
		}
	}
	return found
}

func conflictsIn(tree *shadow.Tree, file string) (found []problem.Problem) {
	text, _ := tree.Read(file)
	for _, r := range conflict.Regions(text) {
		p := problem.Problem{Path: file, Check: conflictCheck, Stage: problem.Syntax, Severity: problem.Error,
			Code: "conflict", Facts: problem.Facts{Category: problem.MergeConflict}}
		p.Message = lines.Plain(fmt.Sprintf("merge conflict between %s and %s",
			lines.Clip(cmp.Or(r.OurLabel, "ours"), 100), lines.Clip(cmp.Or(r.TheirLabel, "theirs"), 100)))
		p.SetRange(text, r.Start, len(strings.TrimRight(text[:r.End], "\r\n")))
		found = append(found, p)
	}
	return found
}

// inCode reports whether a conflict may keep the checks from meaning anything. One in prose does not.
func inCode(p problem.Problem) bool {
	return !slices.Contains([]string{".md", ".rst", ".adoc"}, path.Ext(p.Path))
}

// withConflicts adds some to a report. If any is in code, they take the place of all that the checks have found.
func withConflicts(report *problem.Report, conflicts []problem.Problem) *problem.Report {
	if len(conflicts) == 0 {
		return report
	}
	if slices.ContainsFunc(conflicts, inCode) {
		report.Problems, report.Units = nil, problem.Units{}
		for i, c := range report.Checks {
			report.Checks[i] = problem.CheckResult{Name: c.Name, Stage: c.Stage, Status: problem.NotRun}
		}
	}
	report.Problems = append(conflicts, report.Problems...)
	report.Checks = slices.Insert(report.Checks, 0,
		problem.CheckResult{Name: conflictCheck, Stage: problem.Syntax, Status: problem.Failed})
	return report
}
