package slips

import (
	"go/ast"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
)

var (
	directiveLine = regexp.MustCompile(`(?m)^[ \t]*//go:(embed|linkname)\b`)
	// needs holds the package that a file must import to use a directive.
	needs = map[string]string{"embed": "embed", "linkname": "unsafe"}
)

// directs reports whether one of the file's directives needs a package.
func (v *version) directs(importPath string) bool {
	return slices.ContainsFunc(directiveLine.FindAllStringSubmatch(v.Text, -1), func(m []string) bool {
		return needs[m[1]] == importPath
	})
}

// directiveMoves adds the blank import that the directive in a line lacks.
// A file that names the package gets a plain one.
func (v *version) directiveMoves(line int) []rules.Move {
	m := directiveLine.FindStringSubmatch(lines.Text(v.Text, line))
	if m == nil {
		return nil
	}
	needed := needs[m[1]]
	if slices.ContainsFunc(v.file.Imports, func(spec *ast.ImportSpec) bool { return unquote(spec) == needed }) {
		return nil
	}
	spec := strconv.Quote(needed)
	if !v.names(needed) {
		spec = "_ " + spec
	}
	return []rules.Move{v.Move("import "+spec, v.addition(spec, needed)...)}
}

func (v *version) names(pkg string) bool {
	return slices.ContainsFunc(v.Tokens, func(t lex.Token) bool {
		return t.Text == pkg && strings.HasPrefix(v.Text[t.End():], ".")
	})
}
