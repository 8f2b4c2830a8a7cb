package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/secret"
)

// everywhere stands in the place of a path, for a block that rewrites every site that it fits.
const everywhere = "ALL SITES"

func (b Block) isRewrite() bool { return strings.EqualFold(b.Path, everywhere) }

func (r Reply) rewrites() []Block {
	return slices.DeleteFunc(slices.Clone(r.Blocks), func(b Block) bool { return !b.isRewrite() })
}

// rewriteAgain offers the rewrites that have helped, at the sites that the checks have only reached since.
func (p *Proposer) rewriteAgain(in propose.Input, b Brief) (_ offer, ok bool) {
	// One that fits a site where it has been used already has not cured that.
	problems := slices.DeleteFunc(slices.Clone(b.Problems), func(one problem.Problem) bool {
		earlier, _ := in.Tree.Patch.Find(one.Path)
		return len(p.rewrites) == 0 || earlier.Shift().Wrote(one.Line)
	})
	step, _ := Reply{Blocks: p.rewrites}.Patch(b.Source, problems) // most will fit nothing
	if len(step) == 0 || slices.Contains(p.rewritten, step.Key()) {
		return offer{}, false
	}
	p.rewritten = append(p.rewritten, step.Key())
	return offer{in: in, step: step, title: "do the same at other sites", late: true}, true
}

// rewrite carries out such blocks. A site is rewritten by the first that fits, unless another block has changed it.
func (e *editor) rewrite(blocks []Block) {
	if len(blocks) == 0 {
		return
	}
	faults := make([]error, len(blocks))
	fitted := make([]bool, len(blocks))
	for _, file := range slices.Sorted(maps.Keys(e.sites)) {
		text, exists, err := e.now(file)
		if err != nil || !exists {
			continue
		}
		source, draft := rewrite.NewSource(file, text, e.language(file).Syntax), &rewrite.Draft{}
		type fit struct {
			rewrite.Pattern
			rewrite.Match
		}
		var fits []fit
		taken, open := map[rewrite.Span]bool{}, e.openSite(source)
		for i, b := range blocks {
			pattern, err := b.pattern(source)
			if faults[i] = err; err != nil {
				continue
			}
			for _, m := range pattern.Find(source) {
				if !taken[m.Span] && open(m.Span) {
					fits, taken[m.Span], fitted[i] = append(fits, fit{pattern, m}), true, true
				}
			}
		}
		// What lies inside another is rewritten first.
		slices.SortStableFunc(fits, func(a, b fit) int { return (a.To - a.From) - (b.To - b.From) })
		for _, f := range fits {
			f.Apply(draft, source, f.Match)
		}
		e.add(patch.Change{Path: file, Before: text, After: draft.Text(source)})
	}
	for i, b := range blocks {
		search := lines.Clip(strings.TrimSpace(strings.Join(b.Search, " ")), 100)
		if faults[i] != nil {
			e.fail(fmt.Errorf("the rewrite of %q: %w", search, faults[i]))
		} else if !fitted[i] {
			e.fail(fmt.Errorf("the rewrite of %q fits no site", search))
		}
	}
}

func (b Block) pattern(source *rewrite.Source) (rewrite.Pattern, error) {
	if line := b.stray(source.Path, ""); line != "" {
		return rewrite.Pattern{}, fmt.Errorf("%q would land in the source", line)
	}
	// The lines after the first are indented as they are under that.
	replace := trimBlank(slices.Clone(b.Replace))
	for i := len(replace) - 1; i >= 0; i-- {
		replace[i] = strings.TrimPrefix(replace[i], lines.Indent(replace[0]))
	}
	after := strings.Join(replace, "\n")
	if strings.Contains(after, secret.Mark) {
		return rewrite.Pattern{}, errRedacted
	}
	return rewrite.NewPattern(strings.Join(b.Search, "\n"), after, source.Syntax)
}

// openSite returns a test of whether some tokens of a file have a site in their lines, and are as the model saw them.
func (e *editor) openSite(s *rewrite.Source) func(rewrite.Span) bool {
	earlier, _ := e.step.Find(s.Path)
	shift, sites, shown := earlier.Shift(), e.follow(s.Path, e.sites[s.Path]), view(s.Text, e.Secrets.Known())
	return func(p rewrite.Span) bool {
		start, end := s.Bytes(p)
		first, last := lines.Of(s.Text, start), lines.Of(s.Text, end-1)
		for line := first; line <= last; line++ {
			// A hole could carry a secret to where it is no longer known for one.
			if shift.Wrote(line) || line <= len(shown) && strings.Contains(shown[line-1], secret.Mark) {
				return false
			}
		}
		at, _ := slices.BinarySearch(sites, first)
		return at < len(sites) && sites[at] <= last
	}
}
