package node

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

// An outline is the tags of a text, and how they lie.
type outline struct {
	text string
	tags []lex.Tag
	jsx  bool
	// starts are the offsets of its lines.
	starts []int
}

func outlineOf(text string) outline {
	o := outline{text, syntax.Tags(text), lex.DialectOf(text) == lex.JSX, []int{0}}
	for line := range strings.Lines(text) {
		o.starts = append(o.starts, o.starts[len(o.starts)-1]+len(line))
	}
	return o
}

func (o outline) lineStart(offset int) int {
	next, _ := slices.BinarySearch(o.starts, offset+1)
	return o.starts[next-1]
}

// indent is that of the line which has an offset.
func (o outline) indent(offset int) string { return lines.Indent(o.text[o.lineStart(offset):]) }

func (o outline) startsLine(offset int) bool {
	return o.lineStart(offset)+len(o.indent(offset)) == offset
}

// whole reports whether a tag is an element by itself.
func (o outline) whole(i int) bool {
	t, next := o.tags[i], o.tags[min(i+1, len(o.tags)-1)]
	return t.Empty || !o.jsx && !t.Closes && lex.IsVoid(t.Name) && (!next.Closes || next.Name != t.Name)
}

// measure pairs the tags by their names, as a parser does. It counts those that are left over or
// unended, and those whose indentation contradicts the pairs.
func (o outline) measure() (faults, askew int) {
	open := map[int][]lex.Tag{}
	for i, t := range o.tags {
		stack := open[t.Group]
		if t.Unended {
			faults++
		}
		if len(stack) > 0 && o.startsLine(t.Start) {
			if deeper := len(o.indent(t.Start)) - len(o.indent(stack[len(stack)-1].Start)); deeper < 0 || (deeper == 0) != t.Closes {
				askew++
			}
		}
		match := len(stack) - 1
		for t.Closes && match >= 0 && stack[match].Name != t.Name {
			match--
		}
		if faults > maxFaults {
			return faults, askew
		}
		switch {
		case o.whole(i):
		case !t.Closes:
			open[t.Group] = append(stack, t)
		case match < 0:
			faults++
		default:
			faults, open[t.Group] = faults+len(stack)-1-match, stack[:match]
		}
	}
	for _, stack := range open {
		faults += len(stack)
	}
	return faults, askew
}

// An oddTag has no partner where the indentation puts one, or one of another name. The missing half is nil.
type oddTag struct{ opener, closer *lex.Tag }

func (odd oddTag) start() int { return cmp.Or(odd.opener, odd.closer).Start }

// oddTags pairs the tags by their lines and their indentation, as a reader does.
func (o outline) oddTags() (odd []oddTag) {
	open := map[int][]*lex.Tag{}
	for i := range o.tags {
		t, stack := &o.tags[i], open[o.tags[i].Group]
		depth, top := len(o.indent(t.Start)), func() *lex.Tag { return stack[len(stack)-1] }
		// A line ends the elements of deeper lines. A closing tag within a line ends those since its partner.
		for len(stack) > 0 {
			ended := len(o.indent(top().Start)) > depth || len(o.indent(top().Start)) == depth && !t.Closes
			outer := t.Closes && top().Name != t.Name && len(stack) > 1 && stack[len(stack)-2].Name == t.Name
			if (!o.startsLine(t.Start) || !ended) && (!outer || o.startsLine(t.Start) && o.startsLine(top().Start)) {
				break
			}
			if outer {
				odd = append(odd, oddTag{top(), t}) // or it is the inner one's, and the names differ
			}
			odd, stack = append(odd, oddTag{opener: top()}), stack[:len(stack)-1]
		}
		switch {
		case o.whole(i):
		case !t.Closes:
			stack = append(stack, t)
		case len(stack) == 0 || len(o.indent(top().Start)) < depth && (o.startsLine(t.Start) || top().Name != t.Name):
			odd = append(odd, oddTag{closer: t})
		default:
			if top().Name != t.Name {
				odd = append(odd, oddTag{top(), t})
			}
			stack = stack[:len(stack)-1]
		}
		open[t.Group] = stack
	}
	for _, stack := range open {
		for _, t := range stack {
			odd = append(odd, oddTag{opener: t})
		}
	}
	return odd
}

const (
	// maxOddTags is how many are looked at, the nearest to the error first.
	maxOddTags = 12
	// maxFaults is the number of unpaired tags beyond which a text is no markup with slips in it.
	maxFaults = 200
	// faultCost and askewCost are for each tag that a move leaves so. Either is more than rivals may differ by.
	faultCost, askewCost = 120, 40
)

// tagMoves mends markup that does not parse: a tag that is missing, misnamed or has lost a mark.
// Of the edits that leave fewer tags unpaired, the best agrees most with the indentation.
func tagMoves(site *rules.Site) (moves []rules.Move) {
	if !rules.Unparsed(site.Problem) {
		return nil
	}
	m := tagMender{outlineOf(site.Text), site}
	before, _ := m.measure()
	if before == 0 || before > maxFaults {
		return nil
	}
	seen := map[string]bool{}
	for _, move := range m.candidates() {
		text, _ := patch.Apply(site.Text, move.Edits[site.Path])
		if faults, askew := outlineOf(text).measure(); faults < before && !seen[text] {
			seen[text] = true
			move.Cost += faults*faultCost + askew*askewCost
			move.Title += fmt.Sprint(" in line ", lines.Of(site.Text, move.Edits[site.Path][0].Start))
			moves = append(moves, move)
		}
	}
	if len(rules.Sort(moves)) > 0 {
		for i := range slices.Backward(moves) {
			moves[i].Cost = 2*rules.EvidentCost + moves[i].Cost - moves[0].Cost
		}
	}
	return moves
}

func (m tagMender) candidates() (moves []rules.Move) {
	if i := slices.IndexFunc(m.tags, func(t lex.Tag) bool { return t.Unended }); i >= 0 {
		return m.ends(i)
	}
	if moves, found := m.rawTags(); found {
		return moves
	}
	odd := m.oddTags()
	distance := func(odd oddTag) int { return max(odd.start()-m.site.Problem.Start, m.site.Problem.Start-odd.start()) }
	slices.SortFunc(odd, func(a, b oddTag) int { return cmp.Compare(distance(a), distance(b)) })
	for _, odd := range odd[:min(len(odd), maxOddTags)] {
		if odd.opener != nil && odd.closer != nil {
			moves = append(moves, m.renames(*odd.opener, *odd.closer)...)
		}
		if odd.opener != nil {
			moves = append(moves, m.closers(*odd.opener)...)
		}
		if odd.closer != nil {
			moves = append(moves, m.openers(*odd.closer)...)
		}
	}
	return moves
}
