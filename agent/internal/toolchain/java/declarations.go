package java

import (
	"maps"
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// packageClause respells a package clause that is a slip for its file's folder.
// javac accepts the clause itself, and complains wherever the class is missed.
func packageClause(project *rules.Project, sites []*rules.Site) []rules.Move {
	concerned := map[string]bool{}
	for _, s := range sites {
		if s.Problem.Stage == problem.Build {
			concerned[path.Base(s.Path)], concerned[s.Problem.Symbol+".java"] = true, true
		}
	}
	if len(concerned) == 0 {
		return nil
	}
	for _, f := range project.Corpus().Files {
		at := packageLine.FindStringSubmatchIndex(f.Text)
		if at == nil || !concerned[path.Base(f.Path)] {
			continue
		}
		typed := f.Text[at[2]:at[3]]
		folders := strings.Split(path.Dir(f.Path), "/")
		meant := strings.Join(folders[max(len(folders)-strings.Count(typed, ".")-1, 0):], ".")
		if _, near := spell.Near(typed, meant); near {
			return []rules.Move{f.Respell(typed, at[2], meant)}
		}
	}
	return nil
}

var objectsMethods = strings.Fields(
	"clone close compare compareTo equals getMessage hasNext hashCode iterator next run toString")

// declarationMoves respells a name that must agree with another: a class with its
// file, a constructor with its class, and a method with the one that it overrides.
func declarationMoves(site *rules.Site) (moves []rules.Move) {
	p, tokens := site.Problem, site.Tokens
	respell := func(i int, names ...string) {
		moves = append(moves, site.Respellings(tokens[i].Text, tokens[i].Start, names)...)
	}
	start, end := lines.Span(site.Text, p.Line)
	first := len(lex.Between(tokens, 0, start))
	declares := func(i int) bool {
		return i > 0 && i+1 < len(tokens) && tokens[i].Kind == lex.Name && tokens[i+1].Text == "(" &&
			!slices.Contains([]string{"@", ".", "new", "return"}, tokens[i-1].Text)
	}
	switch p.Category {
	case problem.Misnamed:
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
	case problem.Unimplemented:
		for i := range tokens {
			if declares(i) && site.Corpus().Count(tokens[i].Text) == 1 {
				respell(i, p.Symbol)
			}
		}
	case problem.OverridesNothing:
		for first < len(tokens) && !declares(first) {
			first++
		}
		if first == len(tokens) {
			return nil
		}
		respell(first, slices.AppendSeq(slices.Clone(objectsMethods), maps.Keys(site.Corpus().Names()))...)
	}
	return moves
}
