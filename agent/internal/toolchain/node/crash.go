package node

import (
	"cmp"
	"regexp"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// placed are the ways in which tools say where code would not load. Each has the
// groups message, file, line and column, and columns that start at 0.
var placed = []struct {
	pattern *regexp.Regexp
	unit    lines.Unit
}{
	{regexp.MustCompile(`\[ERROR\] (?P<message>.*)\n\n\s+(?P<file>.+):(?P<line>\d+):(?P<column>\d+):`), lines.Bytes},        // esbuild
	{regexp.MustCompile(`(?m)^(?P<file>.+):(?P<line>\d+):(?P<column>\d+): ERROR: (?P<message>.*)`), lines.Bytes},            // esbuild, as a library
	{regexp.MustCompile(`(?m)^(?:\[.*\] )?(?P<file>\S+) \((?P<line>\d+):(?P<column>\d+)\): (?P<message>.*)`), lines.UTF16},  // Rollup
	{regexp.MustCompile(`SyntaxError: (?P<file>.+?\.\w+): (?P<message>.*) \((?P<line>\d+):(?P<column>\d+)\)`), lines.UTF16}, // Babel
	{regexp.MustCompile(`(?m)^(?:file://)?(?P<file>.+):(?P<line>\d+)\n.*\n(?P<indent>[ \t]*)\^*\n+SyntaxError: (?P<message>.*)`), lines.UTF16},
}

var parserWords = regexp.MustCompile(`^(Expected|Unexpected|Unterminated|Syntax error|Expression expected|Invalid or unexpected|[Mm]issing (\S+ after|semicolon))`)

// bundlerErrors returns the errors in a log that have an exact place.
func bundlerErrors(s *check.Session, log string) (found []problem.Problem) {
	for _, form := range placed {
		for _, m := range form.pattern.FindAllStringSubmatch(log, check.MaxProblems) {
			group := map[string]string{}
			for i, name := range form.pattern.SubexpNames() {
				group[name] = m[i]
			}
			file, ok := s.Find(group["file"])
			if !ok {
				continue
			}
			p := problem.Problem{Path: file, Code: "compile", Message: group["message"]}
			p.SetSpan(s.Text(file), form.unit, number(group["line"]), number(group["column"])+len(group["indent"])+1, 0, 0)
			if parserWords.MatchString(p.Message) {
				p.Stage, p.Code = problem.Syntax, "syntax"
			}
			found = append(found, p)
		}
	}
	return found
}

var thrown = regexp.MustCompile(`(?m)^\s*(\w*Error\b.*: .*|Cannot find .*)`)

// crash makes a problem of what was printed when a file failed to load.
func crash(s *check.Session, file, log string) problem.Problem {
	log = s.ToUserPaths(lines.Plain(lines.Clip(log, 32<<10)))
	p := problem.Problem{Path: file, Code: "load", Message: strings.TrimSpace(cmp.Or(thrown.FindString(log), lines.First(log), "the file failed to load"))}
	if exact := bundlerErrors(s, log); len(exact) > 0 {
		p = exact[0]
	} else if places := s.Places(log); len(places) > 0 {
		p.Path, p.Related = places[0].Path, places[1:]
		p.SetPosition(s.Text(p.Path), places[0].Line, 0)
	} else if file != "" {
		p.SetPosition(s.Text(file), 1, 0)
	}
	if p.Unit, p.Detail = file, log; file != "" && file != p.Path {
		p.Related = append(p.Related, problem.Place{Path: file, Line: 1})
	}
	return p
}
