package upgrade

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/toolchain"
)

// inlineDirective is how a Go package asks that a declaration's uses be replaced by its body.
const inlineDirective = "//go:fix inline"

// inline puts the body of a declaration that asks for it in the place of a use.
func (j *job) inline(p *plan, u use) bool {
	if u.owner != "" || !u.Selected(u.At) {
		return false
	}
	for _, v := range []*version{u.now(), u.was()} {
		d := v.find("", u.Word(u.At))
		if d == nil || !strings.Contains(v.comment(d), inlineDirective) {
			continue
		}
		s := rewrite.NewSource(d.Path, v.code[d.Path][d.At:d.End], j.Syntax)
		before, after, ok := j.inlined(u, s, d.Kind == toolchain.Function)
		pattern, err := rewrite.NewPattern(before, after, j.Syntax)
		if !ok || err != nil {
			return false
		}
		for _, m := range pattern.Find(u.Source) {
			if m.From == u.At-2 {
				pattern.Apply(p.draft, u.Source, m)
				doubt := ""
				if j.mayLoseType(u, after) {
					doubt = "the arguments may lose their type"
				}
				p.say(u, "inline "+u.Word(u.At), doubt)
				return true
			}
		}
	}
	return false
}

// mayLoseType reports whether a body passes its arguments to something that takes any type.
func (j *job) mayLoseType(u use, body string) bool {
	return strings.Contains(body, "$") && slices.ContainsFunc(j.Syntax.Code(body), func(t lex.Token) bool {
		d := u.now().find("", t.Text)
		return d != nil && (slices.Contains(d.Signature, "any") || slices.Contains(d.Signature, "interface") ||
			slices.Index(d.Signature, "[") == 1)
	})
}

// inlined writes the two sides of the rewrite for a declaration, whose source starts with its name. The body must be
// one expression, of the package's own exported names, that takes each argument once and in order.
func (j *job) inlined(u use, s *rewrite.Source, function bool) (before, after string, ok bool) {
	qualifier, end := u.Word(u.At-2)+".", len(s.Tokens)
	before = qualifier + s.Word(0)
	body := rewrite.Span{From: s.Find(rewrite.Span{To: end}, "=") + 1, To: end}
	var parameters, used []string
	if function {
		if !s.Is(1, "(") || !s.Is(end-1, "}") || s.Has(rewrite.Span{To: end}, "...", "func", ";") {
			return "", "", false
		}
		for _, item := range s.Items(1) {
			parameters = append(parameters, "$"+s.Word(item.From))
		}
		before += "(" + strings.Join(parameters, ", ") + ")"
		if body = (rewrite.Span{From: s.Partner(end-1) + 1, To: end - 1}); s.Is(body.From, "return") {
			body.From++
		}
	}
	if body.From >= body.To || !s.IsOperand(body) {
		return "", "", false
	}
	draft := &rewrite.Draft{}
	for i := body.From; i < body.To; i++ {
		word, token := s.Word(i), rewrite.Span{From: i, To: i + 1}
		switch {
		case s.Tokens[i].Kind != lex.Name || s.Selected(i) || s.Is(i, "nil", "true", "false") || s.Is(i+1, ":"):
		case slices.Contains(parameters, "$"+word):
			used = append(used, "$"+word)
			draft.Replace(s, token, "$"+word)
		case j.exported(word) && u.now().find("", word) != nil:
			draft.Replace(s, token, qualifier+word)
		default:
			return "", "", false
		}
	}
	return before, draft.Take(s, body), slices.Equal(used, parameters)
}
