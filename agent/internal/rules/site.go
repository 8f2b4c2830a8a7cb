package rules

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

var (
	unknownName = regexp.MustCompile(`(?i)not defined|undefined|undeclared|not declared|cannot find|can't find|not found|has no (attribute|exported member|member)|does not exist|` +
		`no (member|method|field|module|variant|function|associated item)|unresolved|unknown|implicit declaration|cannot import name|is not a (function|constructor)|unexpected keyword|failed to resolve`)
	hintStart = regexp.MustCompile(`id you mean|; maybe `)
	// lackedName is for messages that also quote the name's owner, on which their range starts.
	lackedName = regexp.MustCompile(`(?:has no attribute|keyword argument|cannot import name|Cannot access attribute) ['"]([\pL_][\pL\d_]*)['"]`)
	// dottedName is for messages that give a whole path, of which one part is unknown.
	dottedName = regexp.MustCompile(`^Name "(\w+\.[\w.]+)" is not defined|^package ([\w.]+) does not exist`)
	quotedName = regexp.MustCompile("[`'\"‘]([\\pL_$][\\pL\\d_$]*)[`'\"’]|([\\pL_$][\\pL\\d_$]*) is not (?:defined|a )|symbol:\\s+\\w+ ([\\pL_$][\\pL\\d_$]*)")
)

// site finds the file and the unknown name of a problem. Where nothing checks
// names before the code runs, a test's crash is the first to tell of one.
func (g Grammar) site(in Input, p problem.Problem) (Site, bool) {
	places := append([]problem.Place{{Path: p.Path, Line: p.Line}}, p.Related...)
	unknown := unknownName.MatchString(p.Message)
	for _, place := range places {
		text, ok := in.Tree.Read(place.Path)
		if !ok || !unknown || !slices.Contains(g.Extensions, path.Ext(place.Path)) {
			continue
		}
		start, end := lines.Span(text, place.Line)
		line := lex.Between(g.Syntax.Code(text), start, end)
		var named []string
		for _, m := range quotedName.FindAllStringSubmatch(hintStart.Split(p.Message, 2)[0], -1) {
			named = append(named, cmp.Or(m[1:]...))
		}
		if m := lackedName.FindStringSubmatch(p.Message); m != nil {
			named = m[1:]
		} else if m := dottedName.FindStringSubmatch(p.Message); m != nil {
			named = []string{rarestPart(m[1]+m[2], g.Syntax.Code(text))}
		}
		// The problem's own range says which; failing that, the name that a message gives last.
		at := slices.IndexFunc(line, func(t lex.Token) bool {
			return p.Stage != problem.Test && t.Start == p.Start && t.Kind == lex.Name && (named == nil || slices.Contains(named, t.Text))
		})
		for _, name := range slices.Backward(named) {
			if at < 0 {
				at = slices.IndexFunc(line, func(t lex.Token) bool { return t.Text == name })
			}
		}
		if at >= 0 {
			p.Path = place.Path
			return Site{Problem: p, Text: text, Name: line[at]}, true
		}
	}
	text, ok := in.Tree.Read(p.Path)
	return Site{Problem: p, Text: text}, ok && p.Stage != problem.Test && slices.Contains(g.Extensions, path.Ext(p.Path))
}

// rarestPart picks the part of a dotted name that a file has least often, and of equals the last.
func rarestPart(dotted string, tokens []lex.Token) (rarest string) {
	count := map[string]int{}
	for _, t := range tokens {
		count[t.Text]++
	}
	for part := range strings.SplitSeq(dotted, ".") {
		if rarest == "" || count[part] <= count[rarest] {
			rarest = part
		}
	}
	return rarest
}
