package node

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/shadow"
)

func follows(ctx context.Context, v rewrite.Versions) rewrite.Dialect {
	return rewrite.Dialect{
		References: func(targets []rewrite.Place) [][]rewrite.Reference { return references(ctx, v.Was, targets) },
		Header:     header,
		Absent:     "undefined",
		Shorthand:  true,
		Basic:      func(p rewrite.Parameter) bool { return basicType.MatchString(p.Type) },
		Rewriter: func(d *rewrite.Draft) rewrite.Rewriter {
			w := &writer{Rewriter: modules.Rewriter(v, d), versions: v, draft: d, async: map[rewrite.Place]bool{}}
			w.Blank, w.Results, w.Declare = blank, w.results, w.declare
			return w.Rewriter
		},
	}
}

var basicType = regexp.MustCompile(`^(readonly )?(string|number|boolean|bigint|any|unknown|object|[A-Z])(\[\])?( \| (undefined|null))?$|=>`)

// header gives a method its receiver.
func header(s *rewrite.Source, name int) (rewrite.Signature, bool) {
	sig, ok := rewrite.ColonHeader(s, name)
	if ok && s.Parent(name) >= 0 && !s.Is(name-1, "function", "const", "static") && !s.Is(name-2, "static") &&
		!s.Is(name, "constructor") {
		sig.Parameters = slices.Insert(sig.Parameters, 0, rewrite.Parameter{Receiver: true, Implicit: true})
	}
	sig.Async = sig.Async || len(sig.Results) == 1 && strings.HasPrefix(sig.Results[0].Type, "Promise<")
	if arrow := s.Partner(sig.Open) + 1; ok && s.Is(arrow, "=>") && s.Is(arrow+1, "Promise") && s.Is(arrow+2, "<") {
		sig.Async = true
	}
	sig.Results = nil // only whether it is a promise matters to a call
	return sig, ok
}

func blank(_ rewrite.Site, p rewrite.Parameter) string {
	switch t := p.Type; {
	case t == "" || t == "any" || t == "unknown" || strings.HasSuffix(t, "| undefined"):
		return "undefined"
	case strings.HasSuffix(t, "| null"):
		return "null"
	case strings.HasSuffix(t, "[]") || strings.HasPrefix(t, "Array<"):
		return "[]"
	}
	return map[string]string{"string": `""`, "number": "0", "boolean": "false"}[p.Type]
}

var modules = rewrite.Modules{
	Listings: listings,
	Resolve: func(tree *shadow.Tree, file, module string) string {
		return resolve(tree, file, strings.Trim(module, `"'`))
	},
	Name: func(s *rewrite.Source, file, like string) string {
		if like == "" {
			like = `""`
		}
		name, extension := relative(s.Path, stem(file)), path.Ext(strings.Trim(like, `"'`))
		if !slices.Contains(extensions, extension) {
			name, extension = strings.TrimSuffix(name, "/index"), ""
		} else if strings.Contains(extension, "ts") {
			extension = path.Ext(file)
		}
		return like[:1] + name + extension + like[:1]
	},
	Write: func(s *rewrite.Source, head, module string, items []string) string {
		return cmp.Or(head, "import") + " { " + strings.Join(items, ", ") + " } from " + module + semicolon(s)
	},
	Qualifier: func(s *rewrite.Source, module string) (string, string) {
		name := strings.Map(func(r rune) rune { return map[bool]rune{true: r, false: -1}[lex.IsName(r)] },
			stem(path.Base(strings.Trim(module, `"'`))))
		return name + ".", "import * as " + name + " from " + module + semicolon(s)
	},
}

// semicolon is what ends a file's statements.
func semicolon(s *rewrite.Source) string {
	if strings.Contains(s.Text, ";\n") || strings.Contains(s.Text, ";\r") {
		return ";"
	}
	return ""
}

func listings(s *rewrite.Source) (all []rewrite.Listing) {
	for i := range s.Tokens {
		if !s.Is(i, "import", "export") || s.Selected(i) {
			continue
		}
		at := loadingStatement.FindStringIndex(s.Text[s.Tokens[i].Start:])
		if at == nil {
			continue
		}
		end := s.Index(s.Tokens[i].Start + at[1])
		l := rewrite.Listing{Whole: rewrite.Span{From: i, To: end}, Module: rewrite.Span{From: end - 1, To: end},
			Head: s.Word(i)}
		first := i + 1
		if s.Is(first, "type") {
			l.Head, first = l.Head+" type", first+1
		}
		if open := s.Find(l.Whole, "{"); open < end {
			l.Items, l.More = s.Items(open), open > first
		}
		if s.Is(end, ";") {
			l.Whole.To++
		}
		all = append(all, l)
	}
	return all
}
