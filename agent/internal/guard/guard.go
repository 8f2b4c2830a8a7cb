// Package guard says what a patch does. A check can be made to pass without anything being fixed, so the guard
// compares the code before and after, and both with the user's change. The policy grades what it finds.
package guard

import (
	"fmt"
	"slices"
	"sync"

	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// A Guard reviews patches against one state of a project.
type Guard struct {
	Toolchains toolchain.Set
	// Tree is the state that patches start from, and Problems what the checks found there.
	Tree     *shadow.Tree
	Problems []problem.Problem
	// Meant is what the user's change says. The zero value knows of none.
	Meant Meant
	// ByModel is set for a patch that a model wrote, and Derived for one that only adapts uses to their declarations.
	ByModel, Derived bool
	// Commands are the checks' command lines.
	Commands       []string
	AllowTestEdits bool
	// Withheld says why the model may not see a file, or returns "". It is nil for a rule's patch.
	Withheld func(tree *shadow.Tree, file string) string
	Drafted  *Drafted
	Made     Made
}

// Review returns what speaks against a patch.
func (g Guard) Review(step patch.Patch) []policy.Concern {
	step, ofMade := g.setApartMade(step)
	for _, c := range step {
		if err := g.Editable(c.Path); err != nil {
			return policy.Protected.Each(err.Error() + ".")
		}
	}
	whole := g.examine(step)
	for _, r := range whole.files {
		r.run()
	}
	return append(whole.concerns, ofMade...)
}

// An examination is that of a whole patch.
type examination struct {
	files   []*review
	balance func() balance
	// faulted are the words that some problem marks or mentions.
	faulted  func() map[string]bool
	concerns []policy.Concern
}

// A review is the examination of one file's change.
type review struct {
	Guard
	diff
	whole *examination
	// here are the problems in the file.
	here []problem.Problem
}

func (g Guard) examine(step patch.Patch) *examination {
	whole, byPath := &examination{}, map[string]*review{}
	whole.balance = sync.OnceValue(func() balance { return balanceOf(whole.files) })
	whole.faulted = sync.OnceValue(g.faultedWords)
	for _, c := range step {
		byPath[c.Path] = &review{Guard: g, diff: newDiff(c, g.Toolchains.Language(c.Path)), whole: whole}
		whole.files = append(whole.files, byPath[c.Path])
	}
	for i := range g.Problems {
		if r := byPath[g.Problems[i].Path]; r != nil {
			r.here = append(r.here, g.Problems[i])
		}
	}
	return whole
}

// raise notes what the patch does in this file. The concern that it returns may be added to until the next.
func (r *review) raise(kind policy.Kind, does string, args ...any) *policy.Concern {
	c := kind.Says("In %s the patch %s.", r.Path, fmt.Sprintf(does, args...))
	c.Path = r.Path
	r.whole.concerns = append(r.whole.concerns, c)
	return &r.whole.concerns[len(r.whole.concerns)-1]
}

func (r *review) run() {
	r.suppression()
	r.lostFile()
	if problem.Conflicted(r.here) {
		r.resolution()
		return
	}
	if !r.Derived {
		r.capture()
	}
	switch {
	case r.isSettings():
		r.settings()
	case r.Derived && !r.mayRetire():
	case r.Toolchains.IsTest(r.Path) && r.drafted():
		r.ownTest()
	case r.isTest(r.Path):
		r.test()
	case r.language.InlineTests != nil && r.drafted():
		r.ownTest()
		r.AllowTestEdits = true
		r.mixed()
	case r.language.InlineTests != nil:
		r.mixed()
	default:
		r.source()
	}
}

// source reviews a change to the code under test. Slips that it mends are no part of its effect.
func (r *review) source() {
	if r.ByModel {
		r.respellings()
	}
	r = r.past(slices.DeleteFunc(r.LineEdits(), func(e patch.Edit) bool { return !r.mendsSlip(e) }))
	if r.Before == r.After && !r.Created && !r.Deleted {
		return
	}
	r.ownWays()
	r.undoing()
	r.escapes()
	r.conditions()
	r.bodies()
	r.deletion()
	r.errors()
	r.types()
	r.servesTest()
	r.removal()
	r.lostDeclaration()
}

// ownWays asks the language about the ways to quiet a check that only it has.
func (r *review) ownWays() {
	if r.language.Review == nil {
		return
	}
	if kind, does := r.language.Review(r.Change); does != "" {
		r.raise(kind, "%s", does)
	}
}

// past returns the review of what is left to do once some of the change's edits are made.
func (r *review) past(edits []patch.Edit) *review {
	if len(edits) == 0 {
		return r
	}
	rest := *r
	rest.Before, _ = patch.Apply(r.Before, edits) // the edits of one change never overlap
	rest.diff = newDiff(rest.Change, r.language)
	if rest.Before == rest.After {
		return &rest
	}
	done := patch.Change{Before: r.Before, After: rest.Before}.Shift()
	rest.here = slices.Clone(r.here)
	for i, p := range rest.here {
		line, _ := done.Follow(p.Line)
		start, _ := lines.Span(rest.Before, line)
		start = min(start+max(p.Column-1, 0), len(rest.Before))
		rest.here[i].Line, rest.here[i].Start, rest.here[i].End = line, start, start+p.End-p.Start
	}
	return &rest
}

// problemsHere returns the problems in the file that are not a test's failure.
func (r *review) problemsHere() []problem.Problem {
	return slices.DeleteFunc(slices.Clone(r.here), func(p problem.Problem) bool { return p.Stage == problem.Test })
}

func (g Guard) testsFail() bool {
	return slices.ContainsFunc(g.Problems, func(p problem.Problem) bool { return p.Stage == problem.Test })
}
