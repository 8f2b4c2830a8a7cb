package python

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
)

// acting matches the modules outside a project that are known, or named, for what loading them does.
var acting = regexp.MustCompile(`(?i)^(readline|rlcompleter|this|mpl_toolkits.*)$|` +
	`(^|[._])(signals|(monkey|auto)?_?patch(es)?|register|plugins?|hooks|auto|install)$`)

// forEffect reports whether an import that nothing uses may be there for what it does.
func forEffect(tree *shadow.Tree, i toolchain.Import, aliased bool) bool {
	if i.File == "" {
		// To name a library's submodule and give it no short name is to have it loaded.
		submodule := i.Item == "" && !aliased && strings.Contains(i.Source, ".") && group(i.Source) == otherGroup
		return submodule || acting.MatchString(i.Source) && (i.Item == "" || group(i.Source) != standardGroup)
	}
	text, _ := tree.Read(i.File)
	f := rules.NewFile(i.File, text, syntax)
	inert := slices.Concat(builtins, standardModules)
	around := text // where its base classes are
	for _, own := range module(tree, f).Imports {
		if other, ok := tree.Read(own.File); ok {
			around += other
		}
		if group(own.Source) == standardGroup {
			inert = append(inert, own.Name)
		}
	}
	foreign := func(t lex.Token) bool { return t.Kind == lex.Name && !slices.Contains(inert, t.Text) }
	registered := false
	for _, c := range clauses(f) {
		switch n := len(c.tokens); {
		case c.scope >= 0 || c.guarded || n < 2:
		case c.starts("@"):
			registered = registered || foreign(c.tokens[1])
		case c.starts("def", "class"):
			// A library's base class may keep a list of its heirs, as those of models do.
			heir := c.starts("class") && n > 4 && foreign(c.tokens[3])
			listed := heir && (strings.Contains(around, "__init_subclass__") || strings.Contains(around, "metaclass="))
			if i.Item == "" && (registered || heir) || (registered || listed) && c.tokens[1].Text == i.Item {
				return true
			}
			registered = false
		case i.Item == "" && !c.starts(keywords...) && slices.Contains([]string{"(", ".", "["}, c.tokens[1].Text):
			return true // a call, or an assignment to a part of something
		}
	}
	return false
}
