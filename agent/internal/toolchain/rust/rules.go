package rust

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

var grammar = rules.Grammar{
	Extensions: []string{".rs"},
	// The search adds and removes only the quotes of one-line strings.
	Syntax: lex.Syntax{LineComment: "//", Quotes: `'"`, LongQuotes: syntax.LongQuotes, Lifetimes: true},
	Keywords: strings.Fields("as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod move mut pub ref " +
		"return self Self static struct super trait true type unsafe use where while"),
	Moves:  moves,
	Screen: screen,
}

func propose(ctx context.Context, in rules.Input) []rules.Choice {
	in.Goal = slices.Clone(in.Goal)
	for i, p := range in.Goal {
		if text, ok := in.Tree.Read(p.Path); ok && mistyped(p) {
			if at, ok := runawayString(text); ok {
				in.Goal[i].Start = at
			}
		}
	}
	choices := rules.Compiled(ctx, in, grammar, mistyped)
	for _, choice := range choices {
		// rustc lists every item of the name. The project's other files say which one it uses.
		best := choice[0].Cost
		for i, c := range choice {
			if strings.HasPrefix(c.Titles[0], "add use ") && c.Cost == best {
				choice[i].Cost = -1
			}
		}
	}
	return choices
}

var endsAsCode = regexp.MustCompile(`^".*[,;(){}]\r?\n`)

// runawayString finds where a file with an odd quote went wrong. Strings may span
// lines, so rustc reads on with code and text swapped, and complains far below.
func runawayString(text string) (offset int, ok bool) {
	tokens := syntax.Code(text)
	first := slices.IndexFunc(tokens, func(t lex.Token) bool { return endsAsCode.MatchString(t.Text) })
	if first < 0 {
		return 0, false
	}
	// Text read as code has words that touch a quote. A quote in a comment can even out the count.
	for i := max(first, 1); i < len(tokens) && !ok; i++ {
		t, before := tokens[i], tokens[i-1]
		ok = t.Text == `"` || t.Text[0] == '"' && before.Kind == lex.Name && before.End() == t.Start && len(before.Text) > 2
	}
	return tokens[first].Start, ok
}

// mistyped takes in the errors with no code, which are mostly the parser's or a macro's.
func mistyped(p problem.Problem) bool {
	return p.Stage == problem.Syntax || p.Code == "compile" && !strings.HasPrefix(p.Message, "cannot ") && !strings.HasPrefix(p.Message, "lifetime ")
}

var (
	useLine  = regexp.MustCompile(`(?m)^use ([^;]*);.*\n`)
	preamble = regexp.MustCompile(`^\x{feff}?(?:(?://(?:[^/\n].*)?|#!\[[^\]]*\]|/\*(?s:.*?)\*/)?\r?\n)*`)
)

func moves(site rules.Site) (all []rules.Move) {
	if site.Problem.Code == "E0432" {
		return respellImport(site)
	} else if site.Problem.Code == "E0053" {
		return reborrow(site)
	} else if at := site.Problem.Start + 1; strings.HasPrefix(site.Problem.Message, "prefix `b") && at <= len(site.Text) {
		// A byte literal that lost its opening quote reads as one word, which the search does not cut.
		return []rules.Move{{Title: "add '", Edits: []patch.Edit{{Start: at, End: at, New: "'"}}}}
	} else if site.Name.Text == "" || misimported(site) {
		return nil
	}
	for _, f := range site.Corpus().Files[1:] {
		for _, m := range useLine.FindAllStringSubmatch(f.Text, -1) {
			for _, path := range usePaths(m[1]) {
				// A relative path means something else in another module.
				relative := strings.HasPrefix(path, "self::") || strings.HasPrefix(path, "super::")
				if !relative && sameCrate(f.Path, site.Problem.Path) && (strings.HasSuffix(path, "::"+site.Name.Text) || strings.HasSuffix(path, " as "+site.Name.Text)) {
					all = append(all, rules.ImportLine(site.Text, "use "+path+";", useLine, preamble))
				}
			}
		}
	}
	return all
}

// reborrow adds the & or mut by which a parameter differs from the trait's.
func reborrow(site rules.Site) []rules.Move {
	at, mark := site.Problem.Start, "&"
	if strings.HasPrefix(site.Text[at:], "&") {
		at, mark = at+1, "mut "
	}
	return []rules.Move{{Title: "add " + strings.TrimSpace(mark), Edits: []patch.Edit{{Start: at, End: at, New: mark}}}}
}

// misimported reports whether the file imports, and never uses, a name like the unknown one. A second import would leave that slip in.
func misimported(site rules.Site) bool {
	return slices.ContainsFunc(syntax.Code(strings.Join(useLine.FindAllString(site.Text, -1), "")), func(t lex.Token) bool {
		_, near := spell.Near(t.Text, site.Name.Text)
		return near && site.Corpus().Count(t.Text) == 1
	})
}

// sameCrate goes by the folder that holds the sources. A test or an example names the library's items by another path.
func sameCrate(a, b string) bool {
	rootA, _, inA := strings.Cut("/"+a, "/src/")
	rootB, _, inB := strings.Cut("/"+b, "/src/")
	return inA == inB && (!inA || rootA == rootB)
}

// usePaths spells out each path of a use declaration's tree.
func usePaths(tree string) (paths []string) {
	prefixes, path := []string{""}, ""
	for _, t := range syntax.Code(tree + ",") {
		switch t.Text {
		case "{":
			prefixes = append(prefixes, path)
		case ",", "}":
			if path != "" && !strings.HasSuffix(path, "::") {
				paths = append(paths, strings.Replace(path, "::self", "", 1))
			}
			if path = prefixes[len(prefixes)-1]; t.Text == "}" && len(prefixes) > 1 {
				prefixes, path = prefixes[:len(prefixes)-1], ""
			}
		case "as":
			path += " as "
		default:
			path += t.Text
		}
	}
	return paths
}

// respellImport takes the last name of an unresolved import for a slip in one that the file uses.
func respellImport(site rules.Site) []rules.Move {
	own := site.Corpus().Files[0].Tokens
	path := lex.Between(own, site.Problem.Start, site.Problem.End)
	if i := slices.IndexFunc(path, func(t lex.Token) bool { return t.Text == "as" }); i >= 0 {
		path = path[:i]
	}
	if len(path) < 2 {
		return nil
	}
	last := path[len(path)-1]
	return rules.Respellings(last.Text, last.Start, lex.Texts(own))
}
