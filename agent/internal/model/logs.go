package model

import (
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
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

// excerpt cuts a log down to its first alarming lines, what follows them, and its end.
func excerpt(log string, budget int) string {
	if cost(log) <= budget {
		return log
	}
	all := strings.Split(log, "\n")
	chosen, seen := map[int]bool{}, map[string]bool{}
	take := func(i, reserve int) bool {
		if i < len(all) && !chosen[i] {
			all[i] = lines.Clip(all[i], 240)
			if budget-cost(all[i])-8 < reserve {
				return false
			}
			budget, chosen[i] = budget-cost(all[i])-8, true
		}
		return true
	}
	reserve := budget / 3
	for i, line := range all {
		if shape := strings.Trim(squeezed(line), "0123456789"); !seen[shape] && check.Alarming.MatchString(line) {
			if seen[shape] = true; !take(i, reserve) || !take(i+1, reserve) || !take(i+2, reserve) {
				break
			}
		}
	}
	for i := len(all) - 1; i >= 0 && take(i, 0); i-- {
	}
	var out []string
	for i, line := range all {
		if chosen[i] {
			out = append(out, line)
		} else if i == 0 || chosen[i-1] {
			out = append(out, "[…]")
		}
	}
	return strings.Join(out, "\n")
}
