package typo

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/agent/internal/workshop"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

// A project is some files, with the problems that a tool is said to have found. No tool runs.
type project struct {
	testing.TB
	tree     *shadow.Tree
	problems []problem.Problem
	change   patch.Patch
}

func newProject(t testing.TB, files map[string]string) *project {
	snap, err := shadow.Open(t.TempDir(), testkit.Folder(t, files), shadow.Options{}).Snapshot(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return &project{TB: t, tree: snap.With(nil)}
}

func (p *project) text(file string) string {
	text, _ := p.tree.Read(file)
	return text
}

// report adds a compiler's problem at a range.
func (p *project) report(file string, start, end int, message string) *problem.Problem {
	one := problem.Problem{Path: file, Stage: problem.Build, Message: message}
	one.SetRange(p.text(file), start, end)
	all.Toolchains.Classify(&one, p.tree.Read)
	if one.Category == problem.BadSyntax {
		one.Stage = problem.Syntax
	}
	p.problems = append(p.problems, one)
	return &p.problems[len(p.problems)-1]
}

// reportLast reports the last place that has a word.
func (p *project) reportLast(file, word, message string) *problem.Problem {
	at := strings.LastIndex(p.text(file), word)
	return p.report(file, at, at+len(word), message)
}

func (p *project) propose(ctx context.Context) ([]propose.Choice, error) {
	proposer := Proposer{workshop.Workshop{
		Toolchains: all.Toolchains,
		Change:     func() baseline.Change { return baseline.Change{Patch: p.change} },
		InShadow: func(context.Context, *shadow.Tree, func(check.Session) error) error {
			return errors.ErrUnsupported
		},
	}}
	return proposer.Propose(ctx, propose.Input{Tree: p.tree, Problems: p.problems, Everything: true})
}

// candidates returns all that are offered, likeliest first.
func (p *project) candidates() []propose.Candidate {
	p.Helper()
	choices, err := p.propose(p.Context())
	if err != nil || len(choices) == 0 {
		p.Fatalf("nothing is offered for %v: %v", p.problems, err)
	}
	return slices.SortedStableFunc(slices.Values(slices.Concat(choices...)), func(a, b propose.Candidate) int {
		return cmp.Compare(a.Cost, b.Cost)
	})
}

// after returns a file as a candidate leaves it.
func (p *project) after(c propose.Candidate, file string) string {
	text, err := patch.Apply(p.text(file), c.Edits[file])
	if err != nil {
		p.Fatal(err)
	}
	return text
}

func TestWhatMayOnlyFollowFromAnotherProblemWaits(t *testing.T) {
	const text = "import { total } from './b';\nf(totla, total2);\n"
	for file, waits := range map[string]bool{"a.ts": true, "c.ts": false} {
		p := newProject(t, map[string]string{"a.ts": text, "c.ts": text})
		p.report("a.ts", 9, 14, "'total' is declared but its value is never read.")
		p.reportLast(file, "totla", "Cannot find name 'totla'.")
		for _, c := range p.candidates() {
			if removes := strings.HasPrefix(c.Titles[0], "remove"); c.Waits != (removes && waits) {
				t.Errorf("with the use in %s, %q waits: %t", file, c.Titles, c.Waits)
			}
		}
	}
}

func TestAnUnusedImportIsCuredAtItsMisspeltUse(t *testing.T) {
	p := newProject(t, map[string]string{"a.ts": "import { total } from './b';\nf(totla);\n"})
	p.report("a.ts", 9, 14, "'total' is declared but its value is never read.")
	p.reportLast("a.ts", "totla", "Cannot find name 'totla'.")
	proposer := Proposer{workshop.Workshop{Toolchains: all.Toolchains, Change: func() baseline.Change { return baseline.Change{} }}}
	choices, err := proposer.Propose(t.Context(), propose.Input{
		Tree: p.tree, Problems: p.problems[:1], Report: &problem.Report{Problems: p.problems}})
	first := slices.DeleteFunc(slices.Concat(choices...), func(c propose.Candidate) bool { return c.Waits })
	if err != nil || len(first) != 1 || first[0].Titles[0] != "totla → total" ||
		first[0].Claims[0] != p.problems[0].ID() {
		t.Errorf("got %+v, %v", first, err)
	}
}

func TestACancelledRunEndsWithItsError(t *testing.T) {
	p := newProject(t, map[string]string{"a.c": "int total;\nint n = totla;\n"})
	p.reportLast("a.c", "totla", "'totla' undeclared")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if choices, err := p.propose(ctx); len(choices) > 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", choices, err)
	}
}
