package follow

import (
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/policy"
)

const servedOnly = "The patch removes code that only served %s, which you deleted"

// remove takes out a use of a deleted declaration if it only served that, and reports whether it did.
func (p *plan) remove(w work) bool {
	if w.ref.Declares {
		return true
	}
	if p.Imports(w.Site) {
		used := slices.ContainsFunc(w.sites, func(s site) bool { return s.Source == w.Source && s.At != w.At })
		if used && len(w.examples) == 0 && p.replaced(w.Before) {
			return false
		}
		p.unimported[w.Source] = append(p.unimported[w.Source], w.At)
		p.draft.Doubt(w.Site, policy.Removes, servedOnly, w.name())
		return true
	}
	if p.replaced(w.Before) {
		return false
	}
	span, listed := servant(w)
	switch test := p.testOf(w); {
	case p.far && test.From < test.To:
		start := w.CommentsAbove(test.From)
		for start > 1 && w.Text[start-1] == '\n' &&
			(w.Text[start-2] == '\n' || w.Text[start-2] == '\r' && start > 2 && w.Text[start-3] == '\n') {
			start = len(strings.TrimSuffix(w.Text[:start-1], "\r"))
		}
		p.draft.ReplaceBytes(w.Source, start, w.LineEnd(test.To-1), "")
		p.wentFar = true
	case span.From == span.To:
		return false
	case listed && w.Is(span.To, ","):
		if w.StartsLine(span.From) && w.StartsLine(span.To+1) {
			p.draft.Remove(w.Source, rewrite.Span{From: span.From, To: span.To + 1})
		} else {
			p.draft.ReplaceBytes(w.Source, w.Tokens[span.From].Start, w.Tokens[span.To+1].Start, "")
		}
	case listed && w.Is(span.From-1, ",") && !w.StartsLine(span.From):
		p.draft.Remove(w.Source, rewrite.Span{From: span.From - 1, To: span.To})
	default:
		p.draft.Remove(w.Source, span)
	}
	p.draft.Doubt(w.Site, policy.Removes, servedOnly, w.name())
	return true
}

// replaced reports whether the change adds something that may be meant to stand in a declaration's place.
func (j *job) replaced(old *symbols.Declaration) bool {
	return slices.ContainsFunc(j.differences, func(d symbols.Difference) bool {
		return d.Kind == symbols.Added && d.After.Kind == old.Kind && d.After.Owner == old.Owner &&
			path.Dir(d.After.Path) == path.Dir(old.Path)
	})
}

// servant returns the statement or the entry of a list that does nothing but use a site, if there is one.
func servant(w work) (span rewrite.Span, listed bool) {
	span = w.Use(w.At)
	open := w.Parent(span.From)
	if w.Is(open, "{", "[") && w.Is(span.From-1, "{", "[", ",") && w.Partner(open) > 0 {
		item := rewrite.Span{From: span.From, To: w.Find(rewrite.Span{From: span.From, To: w.Partner(open)}, ",")}
		keyed := w.Is(span.To, ":") && w.Call(w.At) < 0
		if keyed || item == span && w.Call(w.At) < 0 && (w.Is(span.To, ",") || w.Is(span.From-1, ",")) {
			return item, true
		}
	}
	for w.Is(span.From-1, "defer", "go", "await", "void") {
		span.From--
	}
	if w.Call(w.At) < 0 {
		if !w.Is(span.To, "=", "+=", "-=", "++", "--") {
			return rewrite.Span{}, false
		}
		for span.To++; !w.StartsLine(span.To) && !w.Is(span.To, ";"); {
			span.To = w.Next(span.To)
		}
	}
	if w.Is(span.To, ";") {
		span.To++
	}
	// A block of Python must keep a statement, and a branch without braces its body.
	only := w.Is(span.From-1, ":") && w.Syntax.Indented &&
		(span.To == len(w.Tokens) || w.Indent(span.To) != w.Indent(span.From))
	continued := w.Is(span.From-1, "=", "=>", ",", "(", "else", "&&", "||", "+", "?") ||
		w.Is(span.To, ".", ",", ")", "]") ||
		w.Is(span.From-1, ")") && w.Is(w.Partner(span.From-1)-1, "if", "for", "while")
	if !w.StartsLine(span.From) || !w.StartsLine(span.To) || only || continued {
		return rewrite.Span{}, false
	}
	return span, false
}

// testOf returns the test around a site, if its name says that it is one of the deleted declaration.
// The guard then sees to it that the test asserts nothing else.
func (p *plan) testOf(w work) rewrite.Span {
	if !toolchain.Matches(p.TestFile, w.Path) || w.Before.Kind != toolchain.Function && w.Before.Owner != "" {
		return rewrite.Span{}
	}
	about := func(title string) bool {
		plain := strings.NewReplacer("_", "", " ", "")
		return strings.Contains(plain.Replace(strings.ToLower(title)), plain.Replace(strings.ToLower(w.name())))
	}
	if d := around(w.file.declared(), toolchain.Function, w.Place().Offset); d != nil && about(d.Name) {
		return rewrite.Span{From: w.Index(d.Start), To: w.Index(d.End)}
	}
	var test rewrite.Span
	for open := w.Parent(w.At); open > 0; open = w.Parent(open) {
		if w.Is(open-1, "it", "test", "describe") && about(w.Word(open+1)) && w.StartsLine(open-1) && w.Partner(open) > 0 {
			test = rewrite.Span{From: open - 1, To: w.Next(open)}
		}
	}
	return test
}
