package follow

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
)

// rename gives a site the new name, unless it has the declaration under an alias.
func (p *plan) rename(w work) {
	old, name, word := w.Before.Name, w.After.Name, w.Word(w.At)
	if w.Tokens[w.At].Kind == lex.String {
		name = inString(old).ReplaceAllString(word, "${1}"+strings.ReplaceAll(name, "$", "$$")+"${2}")
	} else if word != old {
		return
	}
	open := w.Parent(w.At)
	// In { name }, a field and a variable are written as one. A block or a template's hole is no such list.
	short := p.Shorthand && w.renamed() && w.Is(open, "{") && w.Is(w.At-1, "{", ",") && !p.Imports(w.Site) &&
		!w.ref.Declares &&
		(w.Is(w.At+1, ",", "}") || w.Is(w.At+1, "=") && w.Before.Owner != "") && p.listsFields(w, open)
	switch {
	case short && w.Before.Owner != "":
		name += ": " + old
	case short:
		name = old + ": " + name
	}
	p.draft.Replace(w.Source, rewrite.Span{From: w.At, To: w.At + 1}, name)
}

func (p *plan) listsFields(w work, open int) bool {
	if w.Before.Owner != "" {
		return w.Before.Kind != toolchain.Variant
	}
	before := w.Tokens[max(open-1, 0)]
	if w.Syntax.Lifetimes {
		return before.Kind == lex.Name && before.Text != strings.ToLower(before.Text) &&
			w.Has(rewrite.Span{From: open, To: w.Next(open)}, ",", ":")
	}
	attribute := before.Text == "=" && before.End() == w.Tokens[open].Start
	return !attribute && w.Is(open-1, "=", "(", ",", ":", "[", "?", "return", "default", "...", "||", "&&")
}

// captured reports whether a declaration's new name already meant something else at a site.
func (p *plan) captured(w work) bool {
	name, was := w.After.Name, w.file.was
	if !w.renamed() || w.Selected(w.At) || w.Before.Owner != "" || w.Word(w.At) != w.Before.Name ||
		slices.ContainsFunc(p.differences, func(d symbols.Difference) bool {
			return d.Kind != symbols.Changed && d.Before != nil && d.Before.FullName() == name
		}) {
		return false
	}
	for _, d := range w.file.wasDeclared() {
		if d.Owner == "" && d.Name == name {
			return true
		} else if w.Was.Offset < d.Start || d.End <= w.Was.Offset || d.Kind == toolchain.Type {
			continue
		}
		for i := was.Index(d.Start); i < was.Index(d.End); i++ {
			isKey := was.Is(was.Parent(i), "{") && was.Is(i-1, "{", ",") && was.Is(i+1, ":")
			if was.Is(i, name) && !was.Selected(i) && !isKey && was.Tokens[i].Start != d.At {
				return true
			}
		}
	}
	return false
}

// inString finds a name that is all of a string, the end of a dotted path in one, or a field of a format.
func inString(name string) *regexp.Regexp {
	return regexp.MustCompile("(^[\"'`]|[.{])" + regexp.QuoteMeta(name) + "([\"'`]$|[:}])")
}
