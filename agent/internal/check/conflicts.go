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
	files := slices.Sorted(maps.Keys(git.Unmerged(ctx, tree.Root())))
	if len(files) == 0 {
		return nil
	}
	bases := git.Bases(ctx, tree.Root(), files)
	for _, file := range files {
		found = append(found, conflictsIn(tree, file, bases[file])...)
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
			known[p.Path] = conflictsIn(tree, p.Path, "")
		}
		if slices.ContainsFunc(known[p.Path], func(c problem.Problem) bool { return c.Line <= p.Line && p.Line <= c.EndLine }) {
			found, known[p.Path] = append(found, known[p.Path]...), nil
		}
	}
	return found
}

func conflictsIn(tree *shadow.Tree, file, base string) (found []problem.Problem) {
	text, _ := tree.Read(file)
	add := func(start, end int, message string) {
		p := problem.Problem{Path: file, Check: conflictCheck, Stage: problem.Syntax, Severity: problem.Error,
			Code: "conflict", Message: lines.Plain(message), Facts: problem.Facts{Category: problem.MergeConflict}}
		if slices.Contains([]string{".md", ".rst", ".adoc"}, path.Ext(file)) {
			p.Stage = problem.Lint
		}
		p.SetRange(text, start, len(strings.TrimRight(text[:end], "\r\n")))
		found = append(found, p)
	}
	for _, r := range conflict.NewRegions(text, base) {
		add(r.Start, r.End, fmt.Sprintf("merge conflict between %s and %s",
			lines.Clip(cmp.Or(r.OurLabel, "ours"), 100), lines.Clip(cmp.Or(r.TheirLabel, "theirs"), 100)))
	}
	for _, at := range conflict.Strays(text, base) {
		_, end := lines.Span(text, lines.Of(text, at))
		add(at, end, "a marker is left of a merge conflict that is half resolved; finish that by hand")
	}
	return found
}

// withConflicts adds some to a report. If any is in code, they take the place of all that the checks have found.
func withConflicts(report *problem.Report, conflicts []problem.Problem) *problem.Report {
	if len(conflicts) == 0 {
		return report
	}
	if slices.ContainsFunc(conflicts, problem.Problem.BlocksChecks) {
		report.Problems, report.Units = nil, problem.Units{}
		for i, c := range report.Checks {
			report.Checks[i] = problem.CheckResult{Name: c.Name, Stage: c.Stage, Status: problem.NotRun}
		}
	}
	report.Problems = append(report.Problems, conflicts...)
	report.Checks = slices.Insert(report.Checks, 0,
		problem.CheckResult{Name: conflictCheck, Stage: conflicts[0].Stage, Status: problem.Failed})
	return report
}
