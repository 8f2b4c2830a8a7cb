package model

import (
	"path"
	"slices"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/secret"
)

const (
	withheldLine = "[a line about a file that is withheld]"
	// shortestQuote is the length below which a line of source says nothing, and is in many logs by chance.
	shortestQuote = 8
)

// scrub makes a tool's output fit for the model. Compilers and tracebacks quote
// source, so the lines that come from a file which the model may not read go too.
func (s Source) scrub(log string) string {
	var withheld, quotes []string
	for _, file := range s.mentioned(log) {
		if s.Guard.Readable(file) == nil {
			continue
		}
		if s.Guard.Withholds(file) {
			withheld = append(withheld, path.Base(file))
		}
		text, _ := s.Guard.Tree.Read(file)
		for _, line := range lines.Split(text) {
			if line = strings.TrimSpace(line); len(line) >= shortestQuote && strings.Contains(log, line) {
				quotes = append(quotes, line)
			}
		}
	}
	all := strings.Split(log, "\n")
	for i, line := range all {
		if slices.ContainsFunc(append(withheld, quotes...), func(part string) bool { return strings.Contains(line, part) }) {
			all[i] = withheldLine
		}
	}
	return secret.Redact(strings.Join(all, "\n"), s.Secrets...)
}

// mentioned returns the project's files that a log may be naming.
func (s Source) mentioned(log string) (files []string) {
	names := map[string]bool{}
	for _, m := range mention.FindAllStringSubmatch(log, -1) {
		names[path.Base(s.relative(m[1]))] = true
	}
	if len(names) == 0 {
		return nil
	}
	for file := range s.Guard.Tree.Files() {
		if names[path.Base(file)] && len(files) < 200 {
			files = append(files, file)
		}
	}
	return files
}
