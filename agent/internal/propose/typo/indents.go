package typo

import (
	"fmt"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

const (
	// columnCost is for each column that a line moves, and unevenCost for a block that is indented unlike the others.
	columnCost, unevenCost = 5, 30
	// deeperCost is for moving a line to the right, and runCost for moving the lines below with it.
	deeperCost, runCost = 2, 10
)

// A statement is a line at which one starts, where indentation has meaning.
type statement struct {
	start  int
	indent string
	// opens is set for the header of a block.
	opens bool
}

type outline []statement

func outlineOf(f *rules.File) (o outline) {
	depth := 0
	for i, t := range f.Tokens {
		previous := f.Tokens[max(i-1, 0)]
		if depth == 0 && previous.Text != `\` && (i == 0 || strings.Contains(f.Text[previous.End():t.Start], "\n")) {
			start := len(strings.TrimRight(f.Text[:t.Start], " \t"))
			o = append(o, statement{start: start, indent: f.Text[start:t.Start]})
		}
		if depth += lex.Nesting(t); len(o) > 0 {
			o[len(o)-1].opens = t.Text == ":"
		}
	}
	return o
}

// read returns the first statement that fits no block, or len(o), and the blocks that are open there.
// steps counts how much deeper than its header each block is.
func (o outline) read() (fault int, open []string, steps map[string]int) {
	open, steps = []string{""}, map[string]int{}
	for i, s := range o {
		level := slices.Index(open, s.indent)
		step, deeper := strings.CutPrefix(s.indent, open[len(open)-1])
		switch header := i > 0 && o[i-1].opens; {
		case header && deeper && step != "":
			open = append(open, s.indent)
			steps[step]++
		case header || level < 0:
			return i, open, steps
		default:
			open = open[:level+1]
		}
	}
	return len(o), open, steps
}

// unit is the commonest step from a header to its block.
func (o outline) unit() string {
	// One block alone may be the slip.
	unit := "    "
	count := map[string]int{unit: 1}
	for i := 1; i < len(o); i++ {
		if step, ok := strings.CutPrefix(o[i].indent, o[i-1].indent); ok && step != "" && o[i-1].opens {
			if count[step]++; count[step] > count[unit] {
				unit = step
			}
		}
	}
	return unit
}

// An indenter looks for the cure of a statement that fits no block.
type indenter struct {
	*rules.File
	outline
	fault   int
	unit    string
	guesses []guess
}

// reindent returns the ways to cure an error that is one of indentation, as edits of the file.
func reindent(s *rules.Site) []guess {
	o := outlineOf(s.File)
	fault, open, _ := o.read()
	if fault == len(o) || lines.Of(s.Text, o[fault].start) != lines.Of(s.Text, s.Problem.Start) {
		return nil
	}
	n := &indenter{File: s.File, outline: o, fault: fault, unit: o.unit()}
	if n.retab(); n.guesses != nil {
		return n.guesses
	}
	// The first line of a block sets its depth, so a slip there shows only at a later one.
	suspects := []int{fault, fault - 1}
	for i := fault - 2; i > 0 && len(o[i].indent) > len(o[fault].indent) && len(suspects) < maxSuspects; i-- {
		if o[i-1].opens {
			suspects = append(suspects, i)
		}
	}
	for _, i := range suspects {
		if i < 0 {
			continue
		}
		levels := slices.Concat(open, []string{o[max(i-1, 0)].indent + n.unit, o[fault].indent})
		slices.Sort(levels)
		for _, indent := range slices.Compact(levels) {
			n.shift(i, indent)
		}
	}
	return n.guesses
}

// retab writes all indentation as the file mostly has it, for each width that a tab may have had.
func (n *indenter) retab() {
	for _, width := range []int{4, 8, 2} {
		from, to, cost := "\t", strings.Repeat(" ", width), 0
		if n.unit == "\t" {
			from, to = to, from
		} else if width != len(n.unit) && width != 8 {
			continue
		} else if width != len(n.unit) {
			cost = deeperCost
		}
		changed := slices.Clone(n.outline)
		for i := range changed {
			changed[i].indent = strings.ReplaceAll(changed[i].indent, from, to)
		}
		title := fmt.Sprintf("indent with %d spaces for a tab in line", width)
		if n.unit == "\t" {
			title = fmt.Sprintf("indent with a tab for %d spaces in line", width)
		}
		n.add(changed, guess{title: title, cost: cost})
	}
}

// shift moves a statement, alone and with those below that are at least as deep.
func (n *indenter) shift(i int, indent string) {
	was := n.outline[i].indent
	g := guess{title: "indent less in line", cost: columnCost * (len(was) - len(indent))}
	if len(indent) > len(was) {
		g = guess{title: "indent more in line", cost: deeperCost - g.cost}
	}
	// Only the rest of a block shows that its first line has slipped out of it.
	followed := i == n.fault && i+1 < len(n.outline) && !n.outline[i].opens && len(indent) > len(was) &&
		strings.HasPrefix(n.outline[i+1].indent, indent)
	above := n.outline[max(n.fault-1, 0)]
	if n.fault > 0 && above.opens && len(n.outline[n.fault].indent) <= len(above.indent) && !followed {
		g.concern = policy.Guess.Says("The patch moves a line to fill a block whose body may not be written yet.")
	}
	changed := slices.Clone(n.outline)
	changed[i].indent = indent
	n.add(changed, g)
	end := i + 1
	for ; end < len(changed) && was != "" && strings.HasPrefix(changed[end].indent, was); end++ {
		changed[end].indent = indent + changed[end].indent[len(was):]
	}
	if g.cost += runCost; end > i+1 {
		n.add(changed, g)
	}
}

// add keeps a guess whose outline gets past the fault, and the statement after it.
func (n *indenter) add(changed outline, g guess) {
	fault, _, steps := changed.read()
	if fault <= min(n.fault+1, len(changed)-1) {
		return
	}
	for step, count := range steps {
		if step != n.unit {
			g.cost += count * unevenCost
		}
	}
	var edits []patch.Edit
	for i, s := range n.outline {
		if changed[i].indent != s.indent {
			edits = append(edits, patch.Edit{Start: s.start, End: s.start + len(s.indent), New: changed[i].indent})
		}
	}
	g.Start, g.End = edits[0].Start, edits[len(edits)-1].End
	text, _ := patch.Apply(n.Text, edits) // they are in order, and apart
	g.New = text[g.Start : len(text)-len(n.Text)+g.End]
	n.guesses = append(n.guesses, g)
}
