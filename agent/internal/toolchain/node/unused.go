package node

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// clausePart matches what binds one name in an import's clause, with the comma after it.
var clausePart = regexp.MustCompile(`(?:type\s+)?(?:(?:\*|[\pL\d_$]+)\s+as\s+)?([\pL\d_$]+)(\s*,\s*)?`)

// unusedMoves takes out an import that a check calls unused: the name, or the statement if it has no other.
// Neither ESLint nor TypeScript 7 has a fix for that, and the language service's also deletes code.
func unusedMoves(site *rules.Site) []rules.Move {
	p, text := site.Problem, site.Text
	if p.Category != problem.UnusedImport && (p.Category != problem.Unused || p.Symbol == "") {
		return nil
	}
	for _, m := range importsIn(text) {
		if site.Problem.Start < m[0] || site.Problem.Start >= m[1] {
			continue
		}
		clause, name := text[m[4]:m[5]], p.Symbol
		if strings.Contains(clause, "/") {
			return nil // a comment in the list may belong to any of its names
		}
		parts := clausePart.FindAllStringSubmatchIndex(clause, -1)
		i := slices.IndexFunc(parts, func(part []int) bool { return clause[part[2]:part[3]] == name })
		var move rules.Move
		switch {
		case name == "" || i == 0 && len(parts) == 1:
			end := m[1]
			if rest := text[m[11]:end]; strings.TrimSpace(rest) != "" {
				end = m[11] // what else is on the line stays
			}
			move = site.Replace("remove the unused import from "+text[m[8]:m[9]], m[0], end, "")
		case i < 0:
			return nil
		default:
			start, end := partSpan(clause, parts, i)
			move = site.Replace("remove the unused import of "+name, m[4]+start, m[4]+end, "")
		}
		if name != "" && lookalikeUsed(site.Tokens[site.Index(m[1]):], name) {
			move.Concern = policy.Guess.Says(
				"The file uses a name that differs from %s only in case, which may be a slip for it.", name)
		}
		return []rules.Move{move}
	}
	return nil
}

// partSpan is the range that takes one part out of a clause of several, with one comma, and
// with its braces if it is alone in them.
func partSpan(clause string, parts [][]int, i int) (start, end int) {
	part := parts[i]
	if i < len(parts)-1 {
		return part[0], part[1]
	}
	start = parts[i-1][3]
	if strings.Contains(clause[start:part[0]], "{") {
		return start, len(clause)
	}
	return start, part[3]
}

// lookalikeUsed tells of a slip that no check sees: "request" for "Request", where both exist.
func lookalikeUsed(code []lex.Token, name string) bool {
	return slices.ContainsFunc(code, func(t lex.Token) bool {
		return t.Text != name && strings.EqualFold(t.Text, name)
	})
}
