package follow

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/policy"
)

// value returns what a call is to pass for a new parameter: one in scope, its own caller's, or else an invented one.
func (p *plan) value(w work, c call, param rewrite.Parameter) string {
	text, sure := p.inScope(w, c, param)
	switch {
	case sure:
		return text
	case text != "":
		p.draft.Doubt(w.Site, policy.Guess, "The patch passes %s what is at hand for %s; make sure that it is the value meant", w.name(), param.Name)
		return text
	case !p.basic(param) && p.passDown(w, param):
		return param.Name
	case p.Blank == nil || param.Receiver:
		return ""
	}
	// An empty context is what a person would write too.
	if text = p.Blank(w.Site, param); text == "" || !p.invents && !strings.HasSuffix(param.Type, "Context") {
		return ""
	}
	p.draft.Doubt(w.Site, policy.Guess, "The patch invents the value %s for %s of %s", text, param.Name, w.name())
	return text
}

func (p *plan) basic(param rewrite.Parameter) bool {
	return param.Type == "" || p.Basic != nil && p.Basic(param)
}

// inScope returns the likeliest value that a site has for a parameter, and whether that is evident.
func (p *plan) inScope(w work, c call, param rewrite.Parameter) (text string, sure bool) {
	if c := p.callers[p.callerPlace(w)]; c != nil {
		for i, gained := range c.now.Parameters {
			if c.from[i] < 0 && gained.Home == param.Home {
				return gained.Name, true
			}
		}
	}
	values := visible(w, param)
	if p.Values != nil {
		values = p.Values(w.Site, param)
	}
	named := func(v rewrite.Value) bool { return strings.EqualFold(strings.TrimLeft(v.Name, "_#"), param.Name) }
	// What the call passes already is there for another parameter.
	passed := func(v rewrite.Value) bool {
		return slices.ContainsFunc(w.from, func(k int) bool {
			return k >= 0 && len(c.bound[k]) > 0 &&
				w.Of(c.bound[k][0].Span) == v.Text
		})
	}
	if i := slices.IndexFunc(values, named); i >= 0 {
		return values[i].Text, !p.basic(param) && values[i].Typed && !passed(values[i])
	}
	values = slices.DeleteFunc(values, func(v rewrite.Value) bool { return !v.Typed || passed(v) })
	own := slices.DeleteFunc(slices.Clone(values), func(v rewrite.Value) bool { return !v.Own })
	switch {
	case p.basic(param) || len(values) == 0:
		return "", false
	case len(own) > 0:
		return own[0].Text, len(own) == 1
	}
	return values[0].Text, false
}

// visible finds, by tokens, the variables and the fields of its own class that have a parameter's name or type.
func visible(w work, param rewrite.Parameter) (values []rewrite.Value) {
	declared := w.file.declared()
	add := func(at int, prefix string, own bool) {
		v := rewrite.Value{Text: prefix + w.Word(at), Name: w.Word(at), Own: own}
		colon := at + 1
		if w.Is(colon, ":") {
			end := colon + 1
			for end < len(w.Tokens) && !w.Is(end, ",", ")", "=", ";") && (end == colon+1 || !w.StartsLine(end)) {
				end = w.Next(end)
			}
			if v.Typed = rewrite.SameType(w.Of(rewrite.Span{From: colon + 1, To: end}), param.Type); !v.Typed &&
				param.Type != "" {
				return
			}
		} else if made := bareType(param.Type); w.Is(colon, "=") && made != "" {
			v.Typed = w.Is(colon+1, made) || w.Is(colon+1, "new") && w.Is(colon+2, made)
		}
		if (v.Typed || v.Name == param.Name) && !slices.ContainsFunc(values,
			func(other rewrite.Value) bool { return other.Text == v.Text }) {
			values = append(values, v)
		}
	}
	offset, first := w.Place().Offset, 0
	function := around(declared, toolchain.Function, offset)
	if function != nil {
		first = w.Index(function.Start)
	}
	for i := w.At - 1; i >= max(first, w.At-maxScope); i-- {
		if w.IsName(i) && binds(w, i) {
			add(i, "", true)
		}
	}
	if function == nil || function.Owner == "" {
		return values
	}
	self := map[bool]string{true: "this.", false: "self."}[w.Syntax.BareText]
	for _, d := range declared {
		if at := w.TokenAt(d.At); d.Kind == toolchain.Field && d.Owner == function.Owner {
			add(at, self+map[bool]string{true: "#"}[w.Is(at-1, "#")], false)
		}
	}
	return values
}

// maxScope is how many tokens before a site are searched for its variables.
const maxScope = 5000

// binds reports whether a token declares a variable that a later site can see.
func binds(w work, i int) bool {
	encloses := func(open int) bool { return open < 0 || open < w.At && w.At < w.Partner(open) }
	open := w.Parent(i)
	switch {
	case w.Is(i-1, "const", "let", "var") || w.Is(i-1, "mut") && w.Is(i-2, "let"):
		return encloses(open) && w.LineEnd(i) <= w.Place().Offset
	case w.Syntax.Indented && w.StartsLine(i) && open < 0:
		return w.Is(i+1, "=", ":") && w.LineEnd(i) <= w.Place().Offset && len(w.Indent(i)) <= len(w.Indent(w.At))
	case !w.Is(open, "(") || encloses(open) || !w.Is(i-1, "(", ",", "mut") || !w.Is(i+1, ":", ",", ")", "="):
		return false
	case w.Syntax.Indented:
		return w.Is(open-2, "def")
	}
	body := w.Result(rewrite.Signature{Open: open}).To
	if w.Is(body, "=>") && !w.Is(body+1, "{") {
		return encloses(w.Parent(open)) && w.LineEnd(body+1) > w.Place().Offset
	} else if w.Is(body, "=>") {
		body++
	}
	return w.Is(body, "{") && encloses(body) && !w.Is(open-1, "if", "while", "switch")
}
