package node

import (
	"cmp"
	"regexp"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

var thrown = regexp.MustCompile(`(?m)^\s*(\w*Error\b.*: .*|Cannot find .*)`)

// crash makes a problem of what was printed when a file failed to load.
func crash(s *check.Session, file, log string) problem.Problem {
	log = s.ToUserPaths(lines.Plain(lines.Clip(log, 32<<10)))
	p := problem.Problem{Path: file, Code: "load", Message: strings.TrimSpace(cmp.Or(thrown.FindString(log), lines.First(log), "the file failed to load"))}
	if exact := framedErrors(s, log); len(exact) > 0 {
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
