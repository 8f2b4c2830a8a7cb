// Package merge resolves conflicts from their three versions, with no model: where the sides have changed different
// lines or tokens, and where each has added to a list. Where they truly disagree, it offers nothing.
package merge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"selfrepair/agent/internal/conflict"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// A Proposer needs only the languages of a project.
type Proposer struct{ Toolchains toolchain.Set }

// Propose implements propose.Proposer.
func (p Proposer) Propose(ctx context.Context, in propose.Input) (choices []propose.Choice, _ error) {
	for _, f := range conflict.Of(ctx, in.Tree, in.Problems) {
		m := newMerger(f, p.Toolchains)
		for _, d := range f.Disputes {
			text, ok := m.resolve(d)
			if !ok || ctx.Err() != nil {
				continue
			}
			var claims []problem.ID
			for _, one := range f.Problems {
				if d.Start <= one.Start && one.Start < d.End {
					claims = append(claims, one.ID())
				}
			}
			choices = append(choices, propose.Choice{{Claims: claims,
				Edits:  patch.Edits{f.Path: {{Start: d.Start, End: d.End, New: text}}},
				Titles: []string{fmt.Sprintf("merge both sides at line %d", lines.Of(f.Text, d.Regions[0].Start))}}})
		}
	}
	return choices, ctx.Err()
}

// resolve returns the text that has the work of both sides.
func (m *merger) resolve(d conflict.Dispute) (string, bool) {
	switch {
	case slices.ContainsFunc(d.Regions, func(r conflict.Region) bool { return r.Unclear }):
		return "", false
	case strings.HasSuffix(m.Path, ".sum"):
		// Each line is a fact by itself, and one too many does no harm.
		all := slices.Concat(lines.Split(d.Ours), lines.Split(d.Theirs))
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(all))), ""), true
	case conflict.InLock(m.Path):
		return "", false
	case !m.HasBase:
		return d.Ours, slices.Equal(m.words(d.Ours), m.words(d.Theirs))
	}
	m.joined = false
	text, ok := m.byLines(d)
	return text, ok && m.depth(text) == m.depth(d.Ours)+m.depth(d.Theirs)-m.depth(d.Base) && !m.repeats(d, text)
}

// repeats reports whether a text has a line more often than either side does. Both have added it then, in places that
// the comparison has taken for different ones. Inside whole items that each has added, lines may well be alike.
func (m *merger) repeats(d conflict.Dispute, text string) bool {
	var counts [3]map[string]int
	for i, version := range []string{d.Ours, d.Theirs, text} {
		counts[i] = map[string]int{}
		for line := range strings.Lines(version) {
			if strings.ContainsFunc(line, lex.IsName) && (!m.joined || toolchain.Matches(m.language.Definition, line)) {
				counts[i][strings.TrimSpace(line)]++
			}
		}
	}
	for line, n := range counts[2] {
		if n > max(counts[0][line], counts[1][line], 1) {
			return true
		}
	}
	return false
}
