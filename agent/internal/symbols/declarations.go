// Package symbols says what files declare, and which declarations a change has
// touched, in no one language. It goes by syntax alone, so it needs no build of
// the baseline, and works while the code is broken.
package symbols

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
)

// A Declaration is something that a file declares, outside any function.
type Declaration struct {
	Kind toolchain.Kind
	// Owner is the type or module that it belongs to, if any.
	Owner, Name string
	// Start and End are its bytes in the file at Path, and At is the offset of its name.
	Path           string
	Start, End, At int

	// Signature and body are its tokens, without its own name.
	Signature, body []string
	members         []*Declaration
}

// FullName is the name with its owner's.
func (d *Declaration) FullName() string { return qualify(d.Owner, d.Name) }

// minCopy is the fewest tokens that two bodies do not share by chance.
const minCopy = 6

// Copies reports whether a declaration is another under any name.
func (d *Declaration) Copies(other *Declaration) bool {
	return d.Kind == other.Kind && len(d.body) >= minCopy && alike(d.body, other.body)
}

// Reworked reports whether a declaration differs from another in more of its body than names.
func (d *Declaration) Reworked(other *Declaration) bool {
	return !slices.EqualFunc(d.body, other.body, func(a, b string) bool {
		return a == b || strings.TrimFunc(a+b, lex.IsName) == ""
	})
}

func qualify(owner, name string) string { return strings.Trim(owner+"."+name, ".") }

// maxDepth bounds the nesting of declarations, each level of which is read once more.
const maxDepth = 10

// Declared lists what a file declares, and the members of each.
func Declared(l *toolchain.Language, path, text string) []*Declaration {
	all := declarations(l, path, text)
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].members...)
	}
	return all
}

func declarations(l *toolchain.Language, path, text string) []*Declaration {
	if len(l.Declares.List) == 0 {
		return nil
	}
	s := newSource(l, path, text)
	return s.declarations(span{0, len(s.tokens)}, toolchain.File, "", 0)
}

func (s *source) declarations(rest span, in toolchain.Scope, owner string, depth int) (found []*Declaration) {
	indent := 0
	for rest.from < rest.to && depth < maxDepth {
		if s.indent[rest.from] >= 0 {
			indent = s.indent[rest.from]
		}
		commas := in&(toolchain.Fields|toolchain.Variants) != 0
		parts := s.statement(rest, commas, indent)
		last := parts[len(parts)-1]
		rest.from = last.to
		found = append(found, s.declared(parts, in, owner, depth)...)
		if commas && last.text == ";" {
			in = toolchain.Members
		}
	}
	return found
}

// declared returns what one statement declares.
func (s *source) declared(parts []part, in toolchain.Scope, owner string, depth int) (found []*Declaration) {
	form, groups := s.match(s.outline(parts), in)
	owner = qualify(owner, groups["owner"])
	whole := span{parts[0].from, parts[len(parts)-1].to}
	if last := parts[len(parts)-1].text; last == "," || last == ";" {
		whole.to--
	}
	body := s.body(parts, form, whole)
	var members []*Declaration
	if form.Holds != 0 {
		members = s.declarations(body, form.Holds, qualify(owner, groups["name"]), depth+1)
	}
	if form.Kind == "" {
		return members
	}
	names := map[string]bool{}
	for name := range strings.SplitSeq(groups["name"], " , ") {
		names[name] = true
		at := max(slices.IndexFunc(parts, func(p part) bool { return p.text == name }), 0)
		found = append(found, &Declaration{Kind: form.Kind, Owner: owner, Name: name, Path: s.path,
			At:    s.tokens[parts[at].from].Start,
			Start: s.tokens[whole.from].Start, End: s.tokens[whole.to-1].End(), members: members})
	}
	words := func(from, to int) []string {
		return slices.DeleteFunc(lex.Texts(s.tokens[from:max(from, to)]), func(text string) bool { return names[text] })
	}
	// Without its brackets, the signature is the same whether or not they were lost.
	signature := append(words(whole.from, body.from), words(body.to, whole.to)...)
	signature = slices.DeleteFunc(signature, func(text string) bool {
		return text == "{" || text == "}" || text == "=" && form.Kind != toolchain.Function ||
			text == "," && len(names) > 1
	})
	inside := words(body.from, body.to)
	for _, d := range found {
		d.Signature, d.body = signature, inside
	}
	return found
}

// match returns the first form that an outline has, and the groups of its pattern.
func (s *source) match(outline string, in toolchain.Scope) (toolchain.Form, map[string]string) {
	// What looks like a lead may be all that there is, as a member named "default".
	if rest := s.afterLead(outline); rest != "" {
		outline = rest
	}
	for _, form := range s.Declares.List {
		if form.In&in == 0 {
			continue
		}
		groups := map[string]string{}
		match := form.Pattern.FindStringSubmatch(outline)
		for i, text := range match {
			groups[form.Pattern.SubexpNames()[i]] += text
		}
		if match != nil {
			return form, groups
		}
	}
	return toolchain.Form{}, nil
}

// body returns the tokens of a declaration that its users do not depend on: a
// function's code or a value. For one that holds declarations, it is those.
func (s *source) body(parts []part, form toolchain.Form, whole span) span {
	after := func(mark string) span {
		if i := slices.IndexFunc(parts, func(p part) bool { return p.text == mark }); i >= 0 {
			return span{parts[i].to, whole.to}
		}
		return span{whole.to, whole.to}
	}
	switch {
	case form.Holds == 0 && form.Kind == toolchain.Type:
		return span{whole.to, whole.to}
	case form.Holds == 0 && form.Kind != toolchain.Function:
		return after("=")
	case s.Syntax.Indented:
		return after(":")
	}
	for _, p := range slices.Backward(parts) {
		if p.text == "{" || p.text == "(" && form.Kind == "" && form.Holds != toolchain.File {
			return p.inside
		}
	}
	return after("=>")
}
