package model

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
)

const (
	withheldLine = "[a line about a file that is withheld]"
	// shortestQuote is the length below which a line of source says nothing, and is in many logs by chance.
	shortestQuote = 8
)

// scrub makes a tool's output fit for the model. Compilers and tracebacks quote
// source, so the lines that come from a file which the model may not read go too.
func (s Source) scrub(log string) string {
	var withheld, readable, quotes []string
	for _, file := range s.mentioned(log) {
		target := s.Guard.Tree.Target(file)
		if s.Guard.Readable(target) == nil {
			readable = append(readable, file)
			continue
		} else if s.Guard.Withholds(target) {
			withheld = append(withheld, file)
		}
		text, _ := s.Guard.Tree.Read(target)
		for _, line := range lines.Split(text) {
			if line = strings.TrimSpace(line); len(line) >= shortestQuote && strings.Contains(log, line) {
				quotes = append(quotes, line)
			}
		}
	}
	all := strings.Split(log, "\n")
	for i, line := range all {
		in := func(part string) bool { return strings.Contains(line, part) }
		// A tool may name a file without its folder, so only another file's whole path clears a line.
		names := slices.ContainsFunc(withheld, func(file string) bool {
			return in(file) || in(path.Base(file)) && !slices.ContainsFunc(readable, func(other string) bool {
				return path.Base(other) == path.Base(file) && path.Dir(other) != "." && in(other)
			})
		})
		if names || slices.ContainsFunc(quotes, in) {
			all[i] = withheldLine
		}
	}
	return s.Secrets.Redact(strings.Join(all, "\n"))
}

// mentioned returns the project's files whose own names are in a log.
func (s Source) mentioned(log string) (files []string) {
	// A name may hold any character. Its last plain stretch is a quick first test.
	odd := func(r rune) bool { return r > unicode.MaxASCII || r != '.' && !lex.IsName(r) }
	stretches := map[string]bool{}
	for stretch := range strings.FieldsFuncSeq(log, odd) {
		stretches[strings.TrimRight(stretch, ".")] = true
	}
	for file := range s.Guard.Tree.Files() {
		base := path.Base(file)
		last := base[len(strings.TrimRightFunc(base, func(r rune) bool { return !odd(r) })):]
		if (last == "" || stretches[last]) && strings.Contains(log, base) {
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
