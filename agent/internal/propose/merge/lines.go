package merge

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"selfrepair/agent/internal/conflict"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
)

// A merger works on one file.
type merger struct {
	conflict.File
	language *toolchain.Language
	syntax   lex.Syntax
	isSource bool
	base     []string
	// joined is set once items of both sides have been put together in the dispute at hand.
	joined bool
	// sides are ours and theirs.
	sides [2]func() *side
}

func newMerger(f conflict.File, toolchains toolchain.Set) *merger {
	m := &merger{File: f, language: toolchains.Language(f.Path), isSource: toolchains.IsSource(f.Path),
		syntax: lex.Syntax{Quotes: `"`}, base: lines.Split(f.Base)}
	if m.isSource {
		m.syntax = m.language.Syntax
	}
	for i, text := range []string{f.Ours, f.Theirs} {
		m.sides[i] = sync.OnceValue(func() *side { return m.newSide(text) })
	}
	return m
}

// A change is a hunk of one side: 0 for ours, and 1 for theirs.
type change struct {
	conflict.Hunk
	side int
}

func (c change) inserts() bool { return c.From == c.To }

// byLines takes each side's hunks, and merges more finely those that meet.
func (m *merger) byLines(d conflict.Dispute) (string, bool) {
	var changes []change
	for side, hunks := range [][]conflict.Hunk{d.OurHunks, d.TheirHunks} {
		for _, h := range hunks {
			for _, part := range m.split(h) {
				changes = append(changes, change{part, side})
			}
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	var out strings.Builder
	done := d.From
	for len(changes) > 0 {
		n, to := 1, changes[0].To
		for ; n < len(changes) && (changes[n].From < to || changes[n].From == to && m.meet(changes[:n], changes[n])); n++ {
			to = max(to, changes[n].To)
		}
		text, ok := m.reconcile(changes[:n], changes[0].From, to)
		if !ok {
			return "", false
		}
		out.WriteString(strings.Join(m.base[done:changes[0].From], "") + text)
		changes, done = changes[n:], to
	}
	return out.String() + strings.Join(m.base[done:d.From+len(lines.Split(d.Base))], ""), true
}

// split takes a hunk apart where it only changes some lines a little, and adds or removes others beside them.
func (m *merger) split(h conflict.Hunk) (parts []conflict.Hunk) {
	var tail []conflict.Hunk
	for h.From < h.To && len(h.Lines) > 0 && m.alike(m.base[h.From], h.Lines[0]) {
		parts = append(parts, conflict.Hunk{From: h.From, To: h.From + 1, At: h.At, Lines: h.Lines[:1]})
		h.From, h.At, h.Lines = h.From+1, h.At+1, h.Lines[1:]
	}
	for n := len(h.Lines); h.From < h.To && n > 0 && m.alike(m.base[h.To-1], h.Lines[n-1]); n-- {
		tail = slices.Insert(tail, 0, conflict.Hunk{From: h.To - 1, To: h.To, At: h.At + n - 1, Lines: h.Lines[n-1:]})
		h.To, h.Lines = h.To-1, h.Lines[:n-1]
	}
	if h.From < h.To || len(h.Lines) > 0 {
		parts = append(parts, h)
	}
	return append(parts, tail...)
}

// meet reports whether a change that starts where some others end cannot simply follow them.
func (m *merger) meet(earlier []change, next change) bool {
	return slices.ContainsFunc(earlier, func(c change) bool {
		if c.side == next.side || c.To != next.From {
			return false
		}
		added, other := next, c
		if c.inserts() {
			added, other = c, next
		}
		// A statement that one side has added may belong to the code that the other has taken away or moved.
		keepsLine := other.To-other.From == 1 && len(other.Lines) == 1 &&
			(!m.syntax.Indented || lines.Indent(other.Lines[0]) == lines.Indent(m.base[other.From]))
		_, listed := m.items(added)
		if level, found := m.top(slices.Concat(m.base[other.From:other.To], other.Lines)); found {
			listed = listed && m.level(strings.Join(added.Lines, "")) == level
		}
		return added.inserts() && (other.inserts() || !keepsLine && !listed)
	})
}

// reconcile returns what becomes of some lines of the base that these changes touch.
func (m *merger) reconcile(changes []change, from, to int) (string, bool) {
	base := strings.Join(m.base[from:to], "")
	version := func(side int) string {
		text, done := "", from
		for _, c := range changes {
			if c.side == side {
				text, done = text+strings.Join(slices.Concat(m.base[done:c.From], c.Lines), ""), c.To
			}
		}
		return text + strings.Join(m.base[done:to], "")
	}
	switch ours, theirs := version(0), version(1); {
	case ours == theirs || theirs == base:
		return ours, true
	case ours == base:
		return theirs, true
	case from == to && len(changes) == 2:
		m.joined = true
		return m.both(changes[0], changes[1])
	default:
		if text, ok := m.imports(base, ours, theirs); ok {
			return text, true
		}
		return m.byTokens(base, ours, theirs)
	}
}

func (m *merger) words(text string) []string { return lex.Texts(m.syntax.Scan(text)) }

// depth is how many more brackets a text opens than it closes.
func (m *merger) depth(text string) (n int) {
	for _, t := range m.syntax.Code(text) {
		n += lex.Nesting(t)
	}
	return n
}
