package golang

import (
	"path"
	"regexp"
	"strconv"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/problem"
)

var (
	twoPackages = regexp.MustCompile(`(?m)^found packages \S+ \(.+?\) and (\S+) \((.+?)\) in (.+)$`)
	importCycle = regexp.MustCompile(`(?m)(?:package|imports) (\S+).*\n\timports (\S+) from (.+?): (import cycle not allowed.*)$`)
)

// loadProblems places the errors for which the go command names a file and no line.
func loadProblems(s *check.Session, g *graph, log string) []problem.Problem {
	var found []problem.Problem
	add := func(file, words, message string) {
		text := s.Text(file)
		if at := strings.Index(text, words); at >= 0 {
			p := problem.Problem{Path: file, Message: message, Detail: log}
			p.SetRange(text, at, at+len(words))
			found = append(found, p)
		}
	}
	for _, m := range twoPackages.FindAllStringSubmatch(log, -1) {
		if file, ok := s.Resolve(m[3] + "/" + m[2]); ok {
			add(file, "package "+m[1], m[0])
		}
	}
	for _, m := range importCycle.FindAllStringSubmatch(log, -1) {
		for _, p := range g.packages {
			if p.ImportPath == m[1] {
				add(path.Join(p.Dir, m[3]), strconv.Quote(m[2]), m[4]+": "+m[2]+" leads back to "+m[1])
			}
		}
	}
	return found
}
