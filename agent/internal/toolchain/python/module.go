package python

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
)

// A clause is a simple statement, or the head of a block.
type clause struct {
	tokens []lex.Token
	indent int
	// scope is the offset of the outermost function around it, or else of its class. It is -1 at the top level.
	scope int
	// inFunction and guarded are set where it does not run as the file loads, or may fail there without harm.
	inFunction, guarded bool
}

func (c clause) starts(words ...string) bool { return slices.Contains(words, c.tokens[0].Text) }

var blockWords = strings.Fields("def class if elif else try except finally for while with")

func clauses(f *rules.File) (all []clause) {
	var open []clause
	depth, first, indent := 0, 0, 0
	for i, t := range f.Tokens {
		if i == first && (i == 0 || strings.Contains(f.Text[f.Tokens[i-1].End():t.Start], "\n")) {
			line := f.Text[strings.LastIndexByte(f.Text[:t.Start], '\n')+1 : t.Start]
			indent = len(strings.TrimPrefix(line, lines.BOM))
		}
		if i == first && (t.Text == "async" || t.Text == ";") {
			first++
			continue
		}
		depth = max(depth+lex.Nesting(t), 0)
		head := t.Text == ":" && slices.Contains(blockWords, f.Tokens[first].Text)
		ends := i+1 == len(f.Tokens) || depth == 0 && t.Text != `\` &&
			(head || f.Tokens[i+1].Text == ";" || strings.Contains(f.Text[t.End():f.Tokens[i+1].Start], "\n"))
		if !ends {
			continue
		}
		for len(open) > 0 && open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
		c := clause{scope: -1}
		if len(open) > 0 {
			c = open[len(open)-1].inside()
		}
		c.tokens, c.indent, first = f.Tokens[first:i+1], indent, i+1
		all = append(all, c)
		if head {
			// What follows on the same line is inside the block.
			open, indent = append(open, c), indent+1
		}
	}
	return all
}

// inside returns what holds for the statements of a head's block.
func (c clause) inside() clause {
	if c.starts("def", "class") && !c.inFunction {
		c.scope, c.inFunction = c.tokens[0].Start, c.starts("def")
	}
	c.guarded = c.guarded || c.starts("try", "except") || c.starts("if") && slices.ContainsFunc(c.tokens,
		func(t lex.Token) bool { return t.Text == "TYPE_CHECKING" || t.Text == "__name__" })
	return c
}

type scoped struct {
	scope int
	name  string
}

var formatField = regexp.MustCompile(`\{\{|\{\s*([\pL_][\pL\d_]*)`)

func module(tree *shadow.Tree, f *rules.File) (m toolchain.Module) {
	local, scopes := map[scoped]bool{}, []int{}
	bind := func(scope int, name string, at int) {
		local[scoped{scope, name}] = true
		if scope < 0 {
			m.Declare(name, at)
		}
	}
	for _, c := range clauses(f) {
		if c.starts("import", "from") {
			for _, i := range c.imports(tree, f.Path) {
				m.Imports, m.Open = append(m.Imports, i), m.Open || i.Item == "*"
				bind(c.scope, i.Name, i.At)
			}
			continue
		}
		// What a function's head and a lambda name is mostly evaluated later, or never.
		eager := !c.inFunction && !c.guarded && !c.starts("def")
		use := func(t lex.Token, member string) {
			m.Uses = append(m.Uses, toolchain.Use{Token: t, Member: member, Eager: eager})
			scopes = append(scopes, c.scope)
		}
		for i, role := range c.roles() {
			switch t := c.tokens[i]; {
			case t.Text == "lambda" || t.Text == ":" && i == 1:
				eager = false
			case t.Kind == lex.String && i > 0 && c.tokens[i-1].End() == t.Start &&
				strings.ContainsAny(c.tokens[i-1].Text, "fF") && len(c.tokens[i-1].Text) <= 2:
				for _, name := range toolchain.Interpolated(t, formatField) {
					use(name, "")
				}
			case role == parameter:
				bind(c.inside().scope, t.Text, t.Start)
			case role == bound:
				bind(c.scope, t.Text, t.Start)
			case role == used && !slices.Contains(builtins, t.Text):
				use(t, selected(c.tokens[i+1:]))
			}
		}
	}
	uses := m.Uses[:0]
	for i, u := range m.Uses {
		if scopes[i] < 0 || !local[scoped{scopes[i], u.Text}] {
			uses = append(uses, u)
		}
	}
	m.Uses, m.Within = uses, packagesAround(tree, f.Path)
	m.Open = m.Open || m.Has("__getattr__") || strings.Contains(f.Text, "globals()")
	return m
}

// selected joins the names that are selected one from another at the start of some tokens.
func selected(tokens []lex.Token) string {
	var names []string
	for ; len(tokens) > 1 && tokens[0].Text == "."; tokens = tokens[2:] {
		names = append(names, tokens[1].Text)
	}
	return strings.Join(names, ".")
}

// What a token of a clause does with a name.
const (
	_ = iota
	used
	bound
	parameter
)

func (c clause) roles() []int {
	roles, depth, assigned := make([]int, len(c.tokens)), 0, 0
	for i, t := range c.tokens {
		depth += lex.Nesting(t)
		if depth == 0 && !c.starts(blockWords...) && (t.Text == "=" || t.Text == ":" && i == 1) {
			assigned = i
			if t.Text == ":" {
				break // the rest is a type and a value
			}
		}
	}
	// A list of targets runs from "for" or "lambda" to "in" or ":".
	listing := false
	for i, t := range c.tokens {
		depth += lex.Nesting(t)
		before, after := "", ""
		if i > 0 {
			before = c.tokens[i-1].Text
		}
		if i+1 < len(c.tokens) {
			after = c.tokens[i+1].Text
		}
		listed := slices.Contains([]string{"", ",", "(", "*", "="}, before) &&
			after != "." && after != "[" && after != "("
		switch {
		case t.Text == "for" || t.Text == "lambda" || t.Text == "in" || t.Text == ":":
			listing = t.Text == "for" || t.Text == "lambda"
		case t.Kind != lex.Name || before == "." || slices.Contains(keywords, t.Text):
		case listing, before == "def" || before == "class" || before == "as", after == ":=", i < assigned && listed:
			roles[i] = bound
		case c.starts("def") && depth == 1 && listed && before != "=":
			roles[i] = parameter
		case after != "=" || depth == 0:
			roles[i] = used
		}
	}
	return roles
}

// imports reads an import statement of a file.
func (c clause) imports(tree *shadow.Tree, file string) (all []toolchain.Import) {
	keyword := slices.IndexFunc(c.tokens, func(t lex.Token) bool { return t.Text == "import" })
	if keyword < 0 {
		return nil
	}
	from := strings.Join(lex.Texts(c.tokens[min(1, keyword):keyword]), "")
	for rest := c.tokens[keyword+1:]; len(rest) > 0; rest = rest[1:] {
		if rest[0].Kind != lex.Name && rest[0].Text != "*" {
			continue
		}
		listed := strings.TrimSuffix(rest[0].Text+"."+selected(rest[1:]), ".")
		i := toolchain.Import{Name: rest[0].Text, At: rest[0].Start, Source: listed, Shared: c.scope < 0}
		rest = rest[2*strings.Count(listed, "."):]
		aliased := len(rest) > 2 && rest[1].Text == "as"
		if aliased {
			rest = rest[2:]
			i.Name, i.At = rest[0].Text, rest[0].Start
		}
		if from != "" {
			i.Source = strings.TrimSuffix(from, ".") + "." + listed
		}
		if i.File = resolve(tree, file, i.Source); i.File == "" && from != "" {
			i.Source, i.Item, i.File = from, listed, resolve(tree, file, from)
		}
		if i.File != "" && !c.inFunction && !c.guarded {
			i.Loads = append(packagesAround(tree, i.File), i.File)
		}
		i.ForEffect = func() bool { return forEffect(tree, i, aliased) }
		all = append(all, i)
	}
	return all
}

// resolve returns the project's file for a module that a file names, or "".
func resolve(tree *shadow.Tree, file, name string) string {
	below := strings.TrimLeft(name, ".")
	roots := []string{path.Join(path.Dir(file), strings.Repeat("../", max(len(name)-len(below)-1, 0)))}
	if below == name {
		// A module inside a package does not see its neighbours by their bare names.
		top := path.Dir(file)
		if around := packagesAround(tree, path.Join(top, "x")); len(around) > 0 {
			top = path.Dir(path.Dir(around[0]))
		}
		roots = []string{top, ".", "src"}
	}
	for _, root := range roots {
		stem := path.Join(root, strings.ReplaceAll(below, ".", "/"))
		for _, candidate := range []string{path.Join(stem, "__init__.py"), stem + ".py"} {
			if _, found := tree.Stat(candidate); found {
				return candidate
			}
		}
	}
	return ""
}

func packagesAround(tree *shadow.Tree, file string) (all []string) {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if _, found := tree.Stat(dir + "/__init__.py"); !found {
			break
		} else if dir+"/__init__.py" != file {
			all = append(all, dir+"/__init__.py")
		}
	}
	slices.Reverse(all)
	return all
}
