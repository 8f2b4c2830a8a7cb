package java

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/problem"
)

var syntax = lex.Syntax{LineComment: "//", Quotes: `"'`, LongQuotes: []string{`"""`}}

var grammar = &rules.Grammar{
	Keywords: strings.Fields(`
		abstract assert boolean break byte case catch char class continue default do double else enum extends false
		final finally float for if implements import instanceof int interface long new null package private
		protected public return short static super switch synchronized this throw throws true try void volatile
		while`),
	Overloads: true,
	Builtins:  builtins,
	Members:   members(),
	Bindings:  bindings,
	Standard:  standard,
	Import:    importMoves,
	Clause:    packageClause,
	Moves:     moves,
}

var (
	importLine  = regexp.MustCompile(`(?m)^import\s+((?:static\s+)?[\w.$*]+);.*\n`)
	packageLine = regexp.MustCompile(`(?m)^package\s+([\w.]+);`)
	preamble    = regexp.MustCompile(`^(?s:.*?)(?m:^)package\s+[\w.]+;.*\n(?:\r?\n)?`)
)

func moves(site *rules.Site) []rules.Move {
	if site.Problem.Category == problem.BadAssignment {
		return site.Comparisons()
	}
	return declarationMoves(site)
}

// bindings are a file's imports, and the class that it is named for. The item is the full name.
func bindings(f *rules.File) (all []rules.Binding) {
	for _, m := range importLine.FindAllStringSubmatchIndex(f.Text, -1) {
		full := f.Text[m[2]:m[3]]
		dot := strings.LastIndexByte(full, '.')
		all = append(all, rules.Binding{Name: full[dot+1:], Module: full[:max(dot, 0)], Item: full, File: f,
			At: m[2] + dot + 1})
	}
	if m := packageLine.FindStringSubmatch(f.Text); m != nil {
		class := strings.TrimSuffix(path.Base(f.Path), ".java")
		all = append(all, rules.Binding{Name: class, Item: m[1] + "." + class, File: f})
	}
	return all
}

// standard finds a class in the JDK, unless the project has one of that name.
func standard(site *rules.Site) []rules.Binding {
	for pkg, classes := range jdk {
		if slices.Contains(strings.Fields(classes), site.Name.Text) &&
			len(site.Corpus().Bound(site.Name.Text, site.File)) == 0 {
			return []rules.Binding{{Module: pkg, Item: pkg + "." + site.Name.Text}}
		}
	}
	return nil
}

func importMoves(site *rules.Site, b rules.Binding) []rules.Move {
	return []rules.Move{site.ImportLine("import "+b.Item+";", importLine, preamble)}
}
