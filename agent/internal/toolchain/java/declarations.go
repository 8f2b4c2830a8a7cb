package java

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// packageClause respells a package clause that is a slip for its file's folder.
// javac accepts the clause itself, and complains wherever the class is missed.
func packageClause(in rules.Input) rules.Choice {
	i := slices.IndexFunc(in.Goal, func(p problem.Problem) bool { return p.Stage == problem.Build && path.Ext(p.Path) == ".java" })
	if i < 0 {
		return nil
	}
	for _, f := range rules.ReadCorpus(in.Tree, in.Goal[i].Path, []string{".java"}, syntax).Files {
		at := packageLine.FindStringSubmatchIndex(f.Text)
		concerned := slices.ContainsFunc(in.Goal, func(p problem.Problem) bool {
			return p.Path == f.Path || strings.Contains(p.Message, strings.TrimSuffix(path.Base(f.Path), ".java"))
		})
		if at == nil || !concerned {
			continue
		}
		typed := f.Text[at[2]:at[3]]
		folders := strings.Split(path.Dir(f.Path), "/")
		meant := strings.Join(folders[max(len(folders)-strings.Count(typed, ".")-1, 0):], ".")
		if _, near := spell.Near(typed, meant); near {
			change := patch.Change{Path: f.Path, Before: f.Text, After: f.Text[:at[2]] + meant + f.Text[at[3]:]}
			return rules.Choice{{Patch: patch.Of(change), Titles: []string{typed + " → " + meant}}}
		}
	}
	return nil
}

var (
	misnamedClass  = regexp.MustCompile(`should be declared in a file named|^invalid method declaration`)
	overridesNone  = regexp.MustCompile(`does not override or implement`)
	unimplemented  = regexp.MustCompile(`does not override abstract method (?:<[^>]*>)?(\w+)`)
	objectsMethods = strings.Fields("clone close compare compareTo equals getMessage hasNext hashCode iterator next run toString")
)

// declarationMoves respells a name that must agree with another: a class with its
// file, a constructor with its class, and a method with the one that it overrides.
func declarationMoves(site rules.Site) (moves []rules.Move) {
	p, tokens := site.Problem, syntax.Code(site.Text)
	respell := func(i int, names ...string) {
		moves = append(moves, rules.Respellings(tokens[i].Text, tokens[i].Start, names)...)
	}
	start, end := lines.Span(site.Text, p.Line)
	first := len(lex.Between(tokens, 0, start))
	declares := func(i int) bool {
		return i > 0 && i+1 < len(tokens) && tokens[i].Kind == lex.Name && tokens[i+1].Text == "(" && !slices.Contains([]string{"@", ".", "new", "return"}, tokens[i-1].Text)
	}
	switch wanted := unimplemented.FindStringSubmatch(p.Message); {
	case misnamedClass.MatchString(p.Message):
		classes := []string{strings.TrimSuffix(path.Base(p.Path), ".java")}
		for i := 1; i < first; i++ {
			if tokens[i-1].Text == "class" || tokens[i-1].Text == "enum" {
				classes = append(classes, tokens[i].Text)
			}
		}
		for i := range lex.Between(tokens, start, end) {
			// A class that is used by its new name was renamed, and it is the file that must follow.
			if at := first + i; tokens[at].Kind == lex.Name && site.Corpus().Count(tokens[at].Text) == 1 {
				respell(at, classes...)
			}
		}
	case wanted != nil:
		for i := range tokens {
			if declares(i) && site.Corpus().Count(tokens[i].Text) == 1 {
				respell(i, wanted[1])
			}
		}
	case overridesNone.MatchString(p.Message):
		for first < len(tokens) && !declares(first) {
			first++
		}
		if first == len(tokens) {
			return nil
		}
		names := slices.Clone(objectsMethods)
		for _, f := range site.Corpus().Files {
			names = append(names, lex.Texts(f.Tokens)...)
		}
		respell(first, names...)
	}
	return moves
}
