package java

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/problem"
)

var syntax = lex.Syntax{LineComment: "//", Quotes: `"'`, LongQuotes: []string{`"""`}}

var grammar = rules.Grammar{
	Extensions: []string{".java"},
	Syntax:     syntax,
	Keywords: strings.Fields("abstract assert boolean break byte case catch char class continue default do double else enum extends false final finally float for if implements " +
		"import instanceof int interface long new null package private protected public return short static super switch synchronized this throw throws true try void volatile while"),
	Builtins: builtins,
	Members:  members(),
	Moves:    moves,
}

func propose(ctx context.Context, in rules.Input) []rules.Choice {
	// Any other cure for these errors, such as an import from the misspelt package, would spread the slip.
	if choice := packageClause(in); len(choice) > 0 {
		return []rules.Choice{choice}
	}
	return rules.Compiled(ctx, in, grammar, func(p problem.Problem) bool { return p.Stage == problem.Syntax })
}

var (
	importLine   = regexp.MustCompile(`(?m)^import\s+((?:static\s+)?[\w.$*]+);.*\n`)
	packageLine  = regexp.MustCompile(`(?m)^package\s+([\w.]+);`)
	preamble     = regexp.MustCompile(`^(?s:.*?)(?m:^)package\s+[\w.]+;.*\n(?:\r?\n)?`)
	unassignable = regexp.MustCompile(`^(unexpected type|incompatible types: .* cannot be converted to boolean|bad operand type)`)
)

func moves(site rules.Site) (all []rules.Move) {
	if found := declarationMoves(site); len(found) > 0 {
		return found
	} else if unassignable.MatchString(site.Problem.Message) {
		return rules.Comparisons(site, syntax)
	} else if site.Name.Text == "" || strings.HasSuffix(site.Text[:site.Name.Start], ".") {
		return nil
	}
	for _, name := range importable(site.Name.Text, site.Corpus().Files) {
		if line := "import " + name + ";"; !strings.Contains(site.Text, line) {
			all = append(all, rules.ImportLine(site.Text, line, importLine, preamble))
		}
	}
	return all
}

// importable returns the full names that a simple one may stand for: those that
// the project imports or declares, or else the JDK's.
func importable(name string, files []rules.File) (full []string) {
	for _, f := range files {
		for _, m := range importLine.FindAllStringSubmatch(f.Text, -1) {
			if strings.HasSuffix(m[1], "."+name) {
				full = append(full, m[1])
			}
		}
		if m := packageLine.FindStringSubmatch(f.Text); m != nil && path.Base(f.Path) == name+".java" {
			full = append(full, m[1]+"."+name)
		}
	}
	for pkg, classes := range jdk {
		if len(full) == 0 && slices.Contains(strings.Fields(classes), name) {
			return []string{pkg + "." + name}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(full)))
}
