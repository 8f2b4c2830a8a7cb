package c

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

var syntax = lex.Syntax{LineComment: "//", Quotes: `"'`, Delimited: true}

var grammar = &rules.Grammar{
	Keywords: strings.Fields(`
		auto bool break case catch char class const constexpr continue default delete do double else enum extern
		float for goto if inline int long namespace new nullptr override private protected public return short
		signed sizeof static struct switch template throw try typedef typename union unsigned using virtual void
		volatile while`),
	Builtins:    libraryNames(),
	Headers:     headers,
	ReportsOnce: true,
	Overloads:   true,
	Hidden:      hidden,
	Bindings:    bindings,
	Import:      include,
	Moves:       moves,
	Screen:      screen,
	SlowScreen:  true,
}

var (
	includeLine = regexp.MustCompile(`(?m)^#\s*include\s*["<]([^">\n]+)[">].*\n`)
	// preamble takes in an include guard.
	preamble = regexp.MustCompile(`^\x{feff}?(?:(?://.*|/\*(?s:.*?)\*/|#pragma once|#ifndef \w+\s+#define \w+)?\r?\n)*`)
)

func moves(site *rules.Site) []rules.Move {
	switch site.Problem.Category {
	case problem.BadAssignment:
		return site.Comparisons()
	case problem.UnknownModule:
		return append(movedHeader(site), respellHeader(site, site.Problem.Symbol)...)
	case problem.UndefinedName, problem.UnknownMember:
		return slices.Concat(standardMoves(site), zero(site), comma(site))
	case problem.Duplicate, problem.Conflict:
		return append(pointerMoves(site), undeclare(site)...)
	}
	return pointerMoves(site)
}

// bindings are the headers that a file includes, by their file names, and for a header every name that it has.
func bindings(f *rules.File) (all []rules.Binding) {
	for _, m := range includeLine.FindAllStringSubmatchIndex(f.Text, -1) {
		header := f.Text[m[2]:m[3]]
		all = append(all, rules.Binding{Name: "#" + path.Base(header), Module: header, Item: f.Text[m[0] : m[3]+1],
			File: f})
	}
	seen := map[string]bool{}
	for _, t := range f.Tokens {
		if t.Kind == lex.Name && !seen[t.Text] && slices.Contains(headers, path.Ext(f.Path)) {
			all, seen[t.Text] = append(all, rules.Binding{Name: t.Text, File: f, Mentioned: true}), true
		}
	}
	return all
}

// include copies the line by which the nearest file includes a header, whose spelling
// of the path is the likeliest to work here.
func include(site *rules.Site, b rules.Binding) []rules.Move {
	includers := site.Corpus().Bound("#"+path.Base(b.File.Path), site.File)
	if len(includers) == 0 || slices.ContainsFunc(includers,
		func(i rules.Binding) bool { return i.File == site.File }) {
		return nil
	}
	return []rules.Move{site.ImportLine(includers[0].Item, includeLine, preamble)}
}

// respellHeader takes a header that is not found for a slip in a standard one, or in one
// that the project has or includes.
func respellHeader(site *rules.Site, name string) []rules.Move {
	known := slices.Clone(standardHeaders)
	for _, f := range site.Corpus().Files {
		if slices.Contains(headers, path.Ext(f.Path)) {
			known = append(known, path.Join(path.Dir(name), path.Base(f.Path)))
		}
		for _, b := range site.Corpus().Bindings(f) {
			if b.Module != "" && f != site.File {
				known = append(known, b.Module)
			}
		}
	}
	start, end := lines.Span(site.Text, site.Problem.Line)
	at := strings.LastIndex(site.Text[start:end], name)
	if at < 0 {
		return nil
	}
	return site.Respellings(name, start+at, slices.DeleteFunc(known, func(header string) bool {
		return !likeHeader(name, header)
	}))
}
