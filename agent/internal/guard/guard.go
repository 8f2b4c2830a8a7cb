// Package guard says what a patch may not do. A check can be made to pass
// without anything being fixed; the guard refuses the ways to do that which it
// can see in the text, and doubts those that a person should look at.
//
// Every refusal is worded for the model, which is told why and tries again.
package guard

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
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
	// Commands are the checks' command lines.
	Commands       []string
	AllowTestEdits bool
	// Withheld says why the model may not see a file, or returns "". It is nil for a rule's patch.
	Withheld func(tree *shadow.Tree, file string) string
	Drafted  *Drafted
}

// Review returns the doubts about a patch, or an error if it is refused.
func (g Guard) Review(step patch.Patch) ([]policy.Concern, error) {
	var doubts []policy.Concern
	for _, r := range g.reviews(step) {
		if err := g.Editable(r.Path); err != nil {
			return nil, err
		}
		if refusal := r.run(); refusal != "" {
			return nil, fmt.Errorf("%s: %s", r.Path, refusal)
		}
		doubts = append(doubts, r.doubts...)
	}
	return doubts, nil
}

// A review is the examination of one file's change.
type review struct {
	Guard
	diff
	// here are the problems in the file, and balance is that of the whole patch.
	here    []problem.Problem
	balance func() balance
	doubts  []policy.Concern
}

func (g Guard) reviews(step patch.Patch) (all []*review) {
	whole := sync.OnceValue(func() balance { return balanceOf(all) })
	byPath := map[string]*review{}
	for _, c := range step {
		byPath[c.Path] = &review{Guard: g, diff: newDiff(c, g.Toolchains.Language(c.Path)), balance: whole}
		all = append(all, byPath[c.Path])
	}
	for i := range g.Problems {
		if r := byPath[g.Problems[i].Path]; r != nil {
			r.here = append(r.here, g.Problems[i])
		}
	}
	return all
}

func (r *review) doubt(evidence, format string, args ...any) {
	if d := (policy.Concern{Kind: policy.Guess, Path: r.Path, Added: evidence, Text: fmt.Sprintf(format, args...)}); !slices.Contains(r.doubts, d) {
		r.doubts = append(r.doubts, d)
	}
}

func (r *review) run() (refusal string) {
	if refusal := r.suppression(); refusal != "" {
		return refusal
	}
	switch {
	case r.isSettings():
		return r.settings()
	case r.Toolchains.IsTest(r.Path) && r.drafted():
		return r.ownTest()
	case r.isTest(r.Path):
		return r.test()
	case r.language.InlineTests != nil && r.drafted():
		refusal = r.ownTest()
		r.AllowTestEdits = true
		return cmp.Or(refusal, r.mixed())
	case r.language.InlineTests != nil:
		return r.mixed()
	}
	return r.source()
}

// surplus returns the items of a that b has not, or not as often.
func surplus(a, b []string) []string {
	left := map[string]int{}
	for _, item := range b {
		left[item]++
	}
	var extra []string
	for _, item := range a {
		if left[item]--; left[item] < 0 {
			extra = append(extra, item)
		}
	}
	return extra
}

// problemsHere returns the problems in the file that are not a test's failure.
func (r *review) problemsHere() []problem.Problem {
	return slices.DeleteFunc(slices.Clone(r.here), func(p problem.Problem) bool { return p.Stage == problem.Test })
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
