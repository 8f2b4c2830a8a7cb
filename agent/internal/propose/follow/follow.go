// Package follow finishes the user's change, with no model: where a declaration has changed, every use follows.
//
// The declarations of the baseline are compared with today's, and each difference is a cause. Its uses are found in
// the baseline, which builds, and traced to today's text. Where the declaration does not say what to write, a use
// that has been mended does.
package follow

import (
	"context"
	"iter"
	"path"
	"slices"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/agent/internal/workshop"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// A Proposer is what it takes to follow a project's change.
type Proposer struct {
	workshop.Workshop
	// Editable reports whether a patch may touch a file.
	Editable func(tree *shadow.Tree, file string) bool
	// Invents is set unless a later proposer can choose a value better than a blank one.
	Invents bool
}

// Propose implements propose.Proposer.
func (p Proposer) Propose(ctx context.Context, in propose.Input) (choices []propose.Choice, err error) {
	for j := range p.jobs(ctx, in) {
		choices = append(choices, j.choices()...)
	}
	return choices, ctx.Err()
}

// jobs yields one for each language in the change.
func (p Proposer) jobs(ctx context.Context, in propose.Input) iter.Seq[*job] {
	return func(yield func(*job) bool) {
		// In code that does not parse, declarations come and go that nobody has touched.
		unparsed := func(one problem.Problem) bool { return one.Category == problem.BadSyntax || one.BlocksChecks() }
		if slices.ContainsFunc(in.Report.Problems, unparsed) {
			return
		}
		// What the run has written so far is a part of the change. That is how a model's patch is learnt from.
		change := p.Change()
		change.Patch = change.Patch.Then(in.Tree.Patch)
		languages := map[string]bool{}
		for _, c := range change.Patch {
			t := p.toolchainOf(c.Path)
			if ctx.Err() != nil || !languages[t.Name] && !yield(p.newJob(ctx, t, in, change)) {
				return
			}
			languages[t.Name] = true
		}
	}
}

// toolchainOf makes one up for a language that has none, in which only examples are followed.
func (p Proposer) toolchainOf(file string) *toolchain.Toolchain {
	for _, t := range p.Toolchains {
		if slices.Contains(t.Extensions, path.Ext(file)) {
			return t
		}
	}
	return &toolchain.Toolchain{Name: path.Ext(file), Language: toolchain.Language{
		Extensions: []string{path.Ext(file)}, Syntax: lex.Syntax{LineComment: "//", Quotes: `"'`}}}
}

// A job is the work on one language in one state.
type job struct {
	*toolchain.Toolchain
	rewrite.Dialect
	ctx      context.Context
	in       propose.Input
	change   baseline.Change
	versions rewrite.Versions
	editable func(file string) bool
	invents  bool
	// movedTo has the new path of each file that has moved.
	movedTo map[string]string
	// problems are all that the checks found, by line.
	problems map[problem.Place][]problem.Problem

	files       map[string]*file
	differences []symbols.Difference
	references  map[rewrite.Place][]rewrite.Reference
}

func (p Proposer) newJob(ctx context.Context, t *toolchain.Toolchain, in propose.Input, change baseline.Change) *job {
	j := &job{Toolchain: t, ctx: ctx, in: in, change: change, invents: p.Invents, movedTo: map[string]string{},
		files:    map[string]*file{},
		problems: map[problem.Place][]problem.Problem{}, references: map[rewrite.Place][]rewrite.Reference{}}
	j.change.Patch = slices.DeleteFunc(slices.Clone(change.Patch), func(c patch.Change) bool { return !j.owns(c.Path) })
	for to, from := range change.Moved {
		if j.owns(to) {
			j.movedTo[from] = to
		}
	}
	for _, one := range slices.Concat(in.Report.Problems, in.Problems) {
		for _, at := range append([]problem.Place{{Path: one.Path, Line: one.Line}}, one.Related...) {
			j.problems[at] = append(j.problems[at], one)
		}
	}
	j.editable = func(file string) bool { return p.Editable(in.Tree, file) }
	j.versions = rewrite.Versions{Was: p.Project(t, in.Tree.Then(j.change.Patch.Inverse())), Now: p.Project(t, in.Tree),
		Source: func(path string) *rewrite.Source { return j.today(path).now }}
	if t.Follows != nil {
		j.Dialect = t.Follows(ctx, j.versions)
	}
	j.differences = symbols.Compare(p.Toolchains, j.change)
	return j
}

// guesses reports whether a plan may remove code, or go beyond the uses. Where a later proposer can do better,
// that is only worth it as a first step, which may meet the goal by itself.
func (j *job) guesses() bool { return j.invents || len(j.in.Tree.Patch) == 0 }

func (j *job) owns(file string) bool { return slices.Contains(j.Extensions, path.Ext(file)) }

// The costs put all of a change before its parts, and the declarations before an example alone.
const (
	wholeCost = 10 * iota
	partCost
	exampleCost
)

// maxParts is how many causes are also offered by themselves, in case all together fail.
const maxParts = 20

func (j *job) choices() []propose.Choice {
	causes := j.causes()
	choice := j.offers(causes, wholeCost)
	if len(causes) > 1 {
		for _, c := range causes[:min(len(causes), maxParts)] {
			choice = append(choice, j.offers([]*cause{c}, partCost)...)
		}
	}
	if choice = append(choice, j.byExample()...); len(choice) == 0 {
		return nil
	}
	return []propose.Choice{choice}
}

// offers returns the patch that finishes some causes and, if that goes beyond their uses, one that does not.
func (j *job) offers(causes []*cause, cost int) (choice propose.Choice) {
	for i, far := range []bool{true, false} {
		p := j.newPlan(far && j.guesses())
		p.follow(causes)
		if c, ok := p.candidate(cost + i); ok {
			choice = append(choice, c)
		}
		if !p.wentFar {
			break
		}
	}
	return choice
}
