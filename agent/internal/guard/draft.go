package guard

import (
	"slices"
	"strings"

	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// Drafted is what a run that generates code has written. Other runs have none.
type Drafted struct {
	// Files are the run's own, and Passed the tests in each that have passed.
	Files  []string
	Passed Passed
}

// Passed has, for each file, the names of its tests that have passed. WholeFile stands for all of them.
type Passed map[string][]string

// WholeFile is in Passed for a file in which nothing failed.
const WholeFile = "*"

// Wrote reports whether a file is the run's own. d may be nil.
func (d *Drafted) Wrote(file string) bool { return d != nil && slices.Contains(d.Files, file) }

// ReviewDraft refuses a first draft that no check would look at.
func (g Guard) ReviewDraft(draft patch.Patch) error {
	whole := g.examine(draft)
	for _, r := range whole.files {
		if err := g.Editable(r.Path); err != nil {
			return err
		}
		r.suppression()
	}
	return policy.Refusal(whole.concerns)
}

// drafted reports whether the file is the run's own, or a test that it is adding.
func (r *review) drafted() bool {
	return r.Drafted.Wrote(r.Path) || r.Drafted != nil && r.Created && r.Toolchains.IsTest(r.Path)
}

// ownTest lets a run mend a test that it wrote, until that has passed. From then on it is evidence.
func (r *review) ownTest() {
	passed := r.Drafted.Passed[r.Path]
	if slices.Contains(passed, WholeFile) {
		r.test()
		return
	}
	for _, d := range r.before.definitions() {
		if slices.Contains(passed, d.Name) && !r.AllowTestEdits && !strings.Contains(r.After, strings.TrimSpace(r.Before[d.Start:d.End])) {
			r.raise(policy.WeakensTest, "changes %s, which has passed, so it must stay as it is"+howToAllow, d.Name)
		}
	}
}

// Settle returns what has passed of the drafted tests, once a report on the guard's tree is counted too.
func (g Guard) Settle(report *problem.Report) Passed {
	failed, succeeded := map[string]bool{}, map[string]bool{}
	for unit, status := range report.Units {
		for _, name := range words(unit.Test) {
			failed[name], succeeded[name] = failed[name] || status == problem.Failed, succeeded[name] || status == problem.Passed
		}
	}
	passed := Passed{}
	for _, file := range g.Drafted.Files {
		text, _ := g.Tree.Read(file)
		source := standing(written{g.Toolchains.Language(file), text})
		names := slices.Clone(g.Drafted.Passed[file])
		for _, d := range source.definitions() {
			isTest := g.Toolchains.IsTest(file) || source.tests().Touch(d.Start, d.End)
			if isTest && succeeded[d.Name] && !failed[d.Name] && !slices.Contains(names, d.Name) {
				names = append(names, d.Name)
			}
		}
		// Where tests are calls and not definitions, only the file as a whole can be told apart.
		faulted := slices.ContainsFunc(report.Problems, func(p problem.Problem) bool {
			return p.Under(file) || p.Unit == file || p.Path == "" || p.Stage.Compiles() || p.Stage == problem.Test && (p.Test == "" || strings.Contains(text, lastPart(p.Test)))
		})
		ran := false
		for unit, status := range report.Units {
			ran = ran || status == problem.Passed && unit.Test != "" && (strings.Contains(unit.Name, file) || strings.Contains(text, lastPart(unit.Test)))
		}
		if g.Toolchains.IsTest(file) && ran && !faulted && !slices.Contains(names, WholeFile) {
			names = append(names, WholeFile)
		}
		if len(names) > 0 {
			passed[file] = names
		}
	}
	return passed
}

// lastPart is a test's own name, without its file, class or cases.
func lastPart(test string) string {
	test, _, _ = strings.Cut(test, "[")
	for _, separator := range []string{"::", " > ", "."} {
		if i := strings.LastIndex(test, separator); i >= 0 {
			test = test[i+len(separator):]
		}
	}
	test, _, _ = strings.Cut(test, "/")
	return test
}
