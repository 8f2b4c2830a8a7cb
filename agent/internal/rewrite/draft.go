package rewrite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

// A Place is an offset in a file.
type Place struct {
	Path   string
	Offset int
}

// A Site is a name in today's code.
type Site struct {
	*Source
	At int
	// Was is where it stood at the baseline.
	Was Place
}

// Place returns where the site is today.
func (s Site) Place() Place { return Place{s.Path, s.Tokens[s.At].Start} }

// A Draft collects edits to today's files, and what speaks against them. Uses nest, so its edits may:
// text that is put round a construct stays outside all that is put round the parts of that.
type Draft struct {
	edits  map[*Source][]edit
	doubts []*doubt
}

type edit struct {
	patch.Edit
	// from and to are the bytes of the construct that it belongs to, and closes is set if it comes at the end of that.
	from, to int
	closes   bool
}

type doubt struct {
	policy.Concern
	sites []Site
}

func (d *Draft) add(s *Source, e edit) {
	if d.edits == nil {
		d.edits = map[*Source][]edit{}
	}
	d.edits[s] = append(d.edits[s], e)
}

// Touch makes a file one of the draft's, although only its last word may edit it.
func (d *Draft) Touch(s *Source) { d.add(s, edit{}) }

// Count is how many edits a file has.
func (d *Draft) Count(s *Source) int { return len(d.edits[s]) }

// ReplaceBytes puts text in the place of a range.
func (d *Draft) ReplaceBytes(s *Source, start, end int, text string) {
	if s.Text[start:end] != text {
		d.add(s, edit{Edit: patch.Edit{Start: start, End: end, New: text}, from: start, to: end, closes: start == end})
	}
}

// Replace puts text in the place of some tokens.
func (d *Draft) Replace(s *Source, p Span, text string) {
	if p.From < p.To {
		start, end := s.Bytes(p)
		d.ReplaceBytes(s, start, end, text)
	}
}

// Wrap puts text before and after some tokens.
func (d *Draft) Wrap(s *Source, p Span, before, after string) {
	start, end := s.Bytes(p)
	if before != "" {
		d.add(s, edit{patch.Edit{Start: start, End: start, New: before}, start, end, false})
	}
	if after != "" {
		d.add(s, edit{patch.Edit{Start: end, End: end, New: after}, start, end, true})
	}
}

// Below adds lines under the one that ends some tokens.
func (d *Draft) Below(s *Source, p Span, text string) {
	at := s.LineEnd(p.To - 1)
	if !strings.HasSuffix(s.Text[:at], "\n") {
		text = "\n" + text
	}
	d.ReplaceBytes(s, at, at, text)
}

// Take returns some tokens as they are edited so far, and forgets those edits. The caller replaces the tokens.
func (d *Draft) Take(s *Source, p Span) string {
	if p.To <= p.From {
		return ""
	}
	start, end := s.Bytes(p)
	var inside []edit
	rest := slices.DeleteFunc(d.edits[s], func(e edit) bool {
		within := start <= e.from && e.to <= end && e.from < e.to
		if within {
			inside = append(inside, e)
		}
		return within
	})
	if inside != nil {
		d.edits[s] = rest
	}
	return render(s.Text, start, end, inside)
}

// Remove takes out some tokens, with their lines if nothing else stands there.
func (d *Draft) Remove(s *Source, p Span) {
	d.Take(s, p)
	start, end := s.Bytes(p)
	if s.StartsLine(p.From) && s.StartsLine(p.To) {
		start, end = s.LineStart(p.From), s.LineEnd(p.To-1)
	}
	d.ReplaceBytes(s, start, end, "")
}

// render applies edits to a range. One that lies in what another has replaced is passed over.
func render(text string, start, end int, edits []edit) string {
	// At one offset, constructs close from the innermost, and then others open from the outermost.
	rank := func(e edit) int {
		switch size := e.to - e.from; {
		case e.closes && size == 0:
			return -2*len(text) - 1
		case e.closes:
			return size - 4*len(text)
		case e.Start == e.End:
			return -2*size - 1
		default:
			return -2 * size
		}
	}
	edits = slices.SortedStableFunc(slices.Values(edits), func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(rank(a), rank(b)))
	})
	var out strings.Builder
	for _, e := range edits {
		if e.Start >= start {
			out.WriteString(text[start:e.Start] + rules.WithLineEnds(text, []patch.Edit{e.Edit})[0].New)
			start = e.End
		}
	}
	return out.String() + text[start:end]
}

// Sources lists the files that have edits.
func (d *Draft) Sources() []*Source {
	return slices.SortedFunc(maps.Keys(d.edits), func(a, b *Source) int { return cmp.Compare(a.Path, b.Path) })
}

// Text returns a file with its edits.
func (d *Draft) Text(s *Source) string { return render(s.Text, 0, len(s.Text), d.edits[s]) }

// Doubt notes what a person must look at. The sites of one sentence are named after it.
func (d *Draft) Doubt(at Site, kind policy.Kind, format string, args ...any) {
	c := kind.Says(format, args...)
	i := slices.IndexFunc(d.doubts, func(other *doubt) bool { return other.Concern == c })
	if i < 0 {
		i, d.doubts = len(d.doubts), append(d.doubts, &doubt{Concern: c})
	}
	d.doubts[i].sites = append(d.doubts[i].sites, at)
}

// maxNamed is how many sites a doubt names.
const maxNamed = 20

// Concerns returns the doubts.
func (d *Draft) Concerns() (all []policy.Concern) {
	for _, one := range d.doubts {
		var named []string
		slices.SortFunc(one.sites, func(a, b Site) int {
			return cmp.Or(cmp.Compare(a.Path, b.Path),
				cmp.Compare(a.At, b.At))
		})
		for _, s := range one.sites[:min(len(one.sites), maxNamed)] {
			named = append(named, fmt.Sprintf("%s:%d", s.Path, lines.Of(s.Text, s.Place().Offset)))
		}
		c := one.Concern
		c.Text += ": " + strings.Join(slices.Compact(named), ", ")
		if more := len(one.sites) - maxNamed; more > 0 {
			c.Text += fmt.Sprintf(" and %d more", more)
		}
		c.Text += "."
		all = append(all, c)
	}
	return all
}
