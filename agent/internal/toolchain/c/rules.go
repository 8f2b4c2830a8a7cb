package c

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

var grammar = rules.Grammar{
	Extensions: language.Extensions,
	Syntax:     language.Syntax,
	Keywords: strings.Fields("auto bool break case catch char class const constexpr continue default delete do double else enum extern float for goto if inline int long " +
		"namespace new nullptr override private protected public return short signed sizeof static struct switch template throw try typedef typename union unsigned using virtual void volatile while"),
	Builtins: strings.Fields("NULL EOF FILE abort assert calloc errno exit fclose fflush fgets fopen fprintf fputs fread free fseek fwrite int16_t int32_t int64_t int8_t malloc memcmp " +
		"memcpy memmove memset printf ptrdiff_t puts realloc size_t snprintf sprintf sscanf stderr stdin stdout strcat strchr strcmp strcpy strerror strlen strncmp strncpy strrchr " +
		"strstr strtod strtol uint16_t uint32_t uint64_t uint8_t uintptr_t"),
	Moves: moves,
}

func propose(ctx context.Context, in rules.Input) []rules.Choice {
	// A header that does not parse upsets every file that includes it.
	if i := slices.IndexFunc(in.Goal, mistyped); i >= 0 && slices.Contains(headers, path.Ext(in.Goal[i].Path)) {
		header := in.Goal[i].Path
		in.Goal = slices.DeleteFunc(slices.Clone(in.Goal), func(p problem.Problem) bool { return p.Path != header })
	}
	return rules.Compiled(ctx, in, grammar, mistyped)
}

// misplaced matches what a compiler says when a brace is missing or extra and the rest still parses.
var misplaced = regexp.MustCompile(`^(nested function|invalid storage class for function|'else' without|two or more data types)|not (with)?in (a )?(loop|switch)`)

// mistyped goes by the code, since a header that is not found stops the parser too, but no token edit cures that.
func mistyped(p problem.Problem) bool { return p.Code == "syntax" || misplaced.MatchString(p.Message) }

var (
	includeLine = regexp.MustCompile(`(?m)^#\s*include\s*["<]([^">\n]+)[">].*\n`)
	// preamble takes in an include guard.
	preamble     = regexp.MustCompile(`^\x{feff}?(?:(?://.*|/\*(?s:.*?)\*/|#pragma once|#ifndef \w+\s+#define \w+)?\r?\n)*`)
	unassignable = regexp.MustCompile(`^(lvalue required as left|expression is not assignable|assignment of (read-only|member .* in read-only)|cannot assign to|suggest parentheses around assignment|using the result of an assignment)`)
)

func moves(site rules.Site) []rules.Move {
	if unassignable.MatchString(site.Problem.Message) {
		return rules.Comparisons(site, language.Syntax)
	} else if m := missingHeader.FindStringSubmatch(site.Problem.Message); m != nil {
		return respellHeader(site, m[1]+m[2])
	} else if found := pointerMoves(site); len(found) > 0 || site.Name.Text == "" {
		return found
	}
	return includes(site)
}

// respellHeader takes a header that is not found for a slip in a standard one, or in one that the project has or includes.
func respellHeader(site rules.Site, name string) []rules.Move {
	known := slices.Clone(standardHeaders)
	for _, f := range site.Corpus().Files[1:] {
		if slices.Contains(headers, path.Ext(f.Path)) {
			known = append(known, path.Join(path.Dir(name), path.Base(f.Path)))
		}
		for _, m := range includeLine.FindAllStringSubmatch(f.Text, -1) {
			known = append(known, m[1])
		}
	}
	start, end := lines.Span(site.Text, site.Problem.Line)
	at := strings.LastIndex(site.Text[start:end], name)
	if at < 0 {
		return nil
	}
	return rules.Respellings(name, start+at, slices.DeleteFunc(known, func(header string) bool { return !likeHeader(name, header) }))
}

// includes copies the line by which another file includes a header of the project that has the unknown name.
// The compilers know the standard headers themselves.
func includes(site rules.Site) (all []rules.Move) {
	others := site.Corpus().Files[1:]
	var having []string
	for _, f := range others {
		if slices.Contains(headers, path.Ext(f.Path)) && slices.ContainsFunc(f.Tokens, func(t lex.Token) bool { return t.Text == site.Name.Text }) {
			having = append(having, path.Base(f.Path))
		}
	}
	for _, m := range includeLine.FindAllStringSubmatch(site.Text, -1) {
		having = slices.DeleteFunc(having, func(header string) bool { return header == path.Base(m[1]) })
	}
	for _, f := range others {
		for _, m := range includeLine.FindAllStringSubmatch(f.Text, -1) {
			// The nearest file's spelling of the path is the likeliest to work here.
			if i := slices.Index(having, path.Base(m[1])); i >= 0 {
				having = slices.Delete(having, i, i+1)
				line := m[0][:strings.Index(m[0], m[1])+len(m[1])+1]
				// Unlike an import, an include must come before the first use.
				all = append(all, rules.ImportLine(site.Text[:site.Name.Start], line, includeLine, preamble))
			}
		}
	}
	return all
}
