package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
)

// An Example is a rewrite with holes, learnt from one use that was mended: Get($1) became Get(ctx, $1).
type Example struct {
	// At is the mended use, in today's code.
	At Site
	// Copies is set if it writes a value that was chosen for that use, and Drops if it leaves out a part of each.
	Copies, Drops bool

	name  string
	shape shape
	// fixed has the tokens that each part of a use must have, or nil for a hole.
	fixed [][]string
	// texts stand round the holes.
	texts []string
	holes []hole
}

// A hole takes one part of a use.
type hole struct {
	part int
	// tight is set where that must be one operand, as before a dot.
	tight bool
	// key is set where the example's name was a key as well, as in { width }.
	key string
}

// A shape is what a use has besides its parts.
type shape struct {
	selected, called, keyed bool
	parts                   int
}

// parts returns the extent of the use of a name, and in it the receiver and then the arguments, or a key's value.
func (s *Source) parts(name int) (whole Span, parts []Span, form shape) {
	whole = s.Use(name)
	if form.selected = s.Selected(name); form.selected {
		parts = append(parts, s.Receiver(name))
	}
	open, around := s.Call(name), s.Parent(name)
	switch {
	case open >= 0:
		parts, form.called = append(parts, s.Items(open)...), true
	case s.Is(name+1, ":") && s.Is(name-1, "{", ",") && s.Is(around, "{") && s.Partner(around) > name+2:
		whole.To, form.keyed = s.Find(Span{name + 2, s.Partner(around)}, ","), true
		parts = append(parts, Span{name + 2, whole.To})
	}
	form.parts = len(parts)
	return whole, parts, form
}

// Untouched reports whether a use still has the parts that it had. The inside of a function among them may differ.
func Untouched(was *Source, then int, now *Source, at int) bool {
	_, before, a := was.parts(then)
	_, after, b := now.parts(at)
	outline := func(s *Source, p Span) (words []string) {
		for i := p.From; i < p.To; i++ {
			if words = append(words, s.Word(i)); s.Is(i, "{") && s.Partner(i) > i {
				i = s.Partner(i)
			}
		}
		return words
	}
	return a == b && slices.EqualFunc(before, after, func(x, y Span) bool {
		return slices.Equal(outline(was, x), outline(now, y))
	})
}

// maxNew is the most tokens that an example may write by itself.
const maxNew = 30

// Learn returns what became of the use of a name, or nil if that is no rewrite of it. to is what Align gives.
func Learn(was *Source, name int, now *Source, to []int) *Example {
	whole, parts, form := was.parts(name)
	after, ok := became(was, whole, now, to)
	if !ok || slices.Equal(was.Words(whole), now.Words(after)) {
		return nil
	}
	e := &Example{At: Site{Source: now, At: after.From}, name: was.Word(name), shape: form,
		fixed: make([][]string, len(parts))}
	filled := findParts(was, parts, now, after)
	var own []lex.Token
	done, _ := now.Bytes(after)
	for i := after.From; i < after.To; i++ {
		part, isHole := filled[i]
		if !isHole {
			own = append(own, now.Tokens[i])
			continue
		}
		end := i + parts[part].To - parts[part].From
		h := hole{part: part, tight: now.binds(Span{i, end}, after)}
		if now.Syntax.BareText && now.Is(now.Parent(i), "{") && now.Is(i-1, "{", ",") && now.Is(i+1, ",", "}") {
			h.key = now.Word(i)
		}
		e.texts, e.holes = append(e.texts, now.Text[done:now.Tokens[i].Start]), append(e.holes, h)
		done, i = now.Tokens[end-1].End(), end-1
	}
	e.texts = append(e.texts, now.Text[done:now.Tokens[after.To-1].End()])
	words := slices.DeleteFunc(own, func(t lex.Token) bool { return t.Kind == lex.Mark })
	for i, part := range parts {
		// A part that is gone may be any, if nothing has taken its place.
		gone := !slices.ContainsFunc(e.holes, func(h hole) bool { return h.part == i })
		if gone && len(words) <= 1 {
			e.Drops = true
		} else if gone {
			e.fixed[i] = was.Words(part)
		}
	}
	e.Copies = slices.ContainsFunc(words, func(t lex.Token) bool {
		return t.Literal() || slices.Contains(constants, strings.ToLower(t.Text))
	})
	if len(own) > maxNew || len(words) == 0 {
		return nil
	}
	return e
}

var constants = strings.Fields("true false nil null none undefined")

// became returns the tokens that stand today between the neighbours of a span.
func became(was *Source, p Span, now *Source, to []int) (after Span, ok bool) {
	if p.From == 0 || to[p.From-1] < 0 || p.To < len(to) && to[p.To] < 0 {
		return after, false
	}
	after = Span{to[p.From-1] + 1, len(now.Tokens)}
	if p.To < len(to) {
		after.To = to[p.To]
	}
	// Of two brackets that are alike, the comparison may have paired the wrong one.
	end := after.From
	for end < after.To && lex.Nesting(now.Tokens[end]) >= 0 &&
		(end == after.From || !now.StartsLine(end) || now.Is(end, ".")) {
		end = now.Next(end)
	}
	after.To = end
	return after, after.From < after.To && now.Word(after.To) == was.Word(p.To)
}

// findParts returns which part of the old use starts at each of some tokens. The longest are looked for first.
func findParts(was *Source, parts []Span, now *Source, in Span) map[int]int {
	filled, taken := map[int]int{}, map[int]bool{}
	order := make([]int, len(parts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(parts[b].To-parts[b].From, parts[a].To-parts[a].From)
	})
	for _, part := range order {
		words := was.Words(parts[part])
		for i := in.From; i+len(words) <= in.To && len(words) > 0; i++ {
			end := i + len(words)
			isKey := end < in.To && now.Is(end, ":", "=")
			if taken[i] || taken[end-1] || now.Selected(i) && i > in.From || isKey ||
				!slices.EqualFunc(now.Tokens[i:end], words, func(t lex.Token, word string) bool { return t.Text == word }) {
				continue
			}
			for filled[i] = part; i < end; i++ {
				taken[i] = true
			}
			break
		}
	}
	return filled
}

// Key is equal for examples that do the same.
func (e *Example) Key() string {
	var out strings.Builder
	for i, text := range e.texts {
		out.WriteString(strings.Join(strings.Fields(text), ""))
		if i < len(e.holes) {
			out.WriteString("\x00" + string(rune('0'+e.holes[i].part)))
		}
	}
	return out.String()
}

// Written is what the example writes besides the parts.
func (e *Example) Written() string { return strings.Join(e.texts, " _ ") }

// Fits reports whether a use has the form of the one that was mended, and would lose nothing.
func (e *Example) Fits(s Site) bool {
	whole, parts, form := s.parts(s.At)
	if form != e.shape || s.Word(s.At) != e.name || s.losesComment(whole, parts) {
		return false
	}
	for i, words := range e.fixed {
		if words != nil && !slices.Equal(words, s.Words(parts[i])) || s.Is(parts[i].From, "...") {
			return false
		}
	}
	return true
}

// Apply rewrites a use that it fits.
func (e *Example) Apply(d *Draft, s Site) {
	whole, parts, _ := s.parts(s.At)
	var out strings.Builder
	for i, text := range e.texts {
		out.WriteString(strings.ReplaceAll(text, "\n"+e.At.Indent(e.At.At), "\n"+s.Indent(whole.From)))
		if i == len(e.holes) {
			break
		}
		h := e.holes[i]
		if text = d.Take(s.Source, parts[h.part]); h.tight && !s.IsOperand(parts[h.part]) {
			text = "(" + text + ")"
		}
		if h.key != "" && h.key != text {
			text = h.key + ": " + text
		}
		out.WriteString(text)
	}
	d.Take(s.Source, whole)
	d.Replace(s.Source, whole, out.String())
}

// IsOperand reports whether an expression needs no brackets before a dot or after a mark.
func (s *Source) IsOperand(p Span) bool {
	for i := p.From; i < p.To; i = s.Next(i) {
		if s.Tokens[i].Kind == lex.Mark && lex.Nesting(s.Tokens[i]) == 0 && !s.Is(i, ".", "::") ||
			i > p.From && s.IsName(i) && s.IsName(i-1) {
			return false
		}
	}
	return true
}
