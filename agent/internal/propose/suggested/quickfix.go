package suggested

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

var (
	silencingTitle = regexp.MustCompile(`(?i)^\W*(disable|ignore|suppress|silence)\b`)
	silencingText  = regexp.MustCompile(`(?i)\b(disable|ignore|suppress\w*|no-?(lint|qa|warn\w*|check|inspection))\b`)
	stubText       = regexp.MustCompile(`(?i)\b(todo|fixme|unimplemented|not ?(yet )?implemented\w*)\b`)
)

// concernOf returns what speaks against a quick fix, in a language of which nothing may be known.
//
// Servers offer to suppress and to stub as readily as to mend, and all three pass the checks. No list knows every
// language's way to do so. A fix is therefore sure only if it has no room for either, and the patterns merely
// spare a person the plain cases.
func concernOf(fix problem.QuickFix) policy.Concern {
	adds := func(pattern *regexp.Regexp) bool {
		return slices.ContainsFunc(fix.Patch, func(c patch.Change) bool {
			return len(pattern.FindAllString(c.After, -1)) > len(pattern.FindAllString(c.Before, -1))
		})
	}
	source, title := cmp.Or(fix.Source, "another language server"), lines.Clip(lines.First(fix.Title), 80)
	switch {
	case silencingTitle.MatchString(fix.Title):
	case len(fix.Patch) == 1 && mendsSlip(fix.Patch[0], fix.Place):
		return policy.Concern{}
	case adds(stubText):
		return policy.Hollow.Says("The quick fix %q from %s writes a stub instead of the code.", title, source)
	case !adds(silencingText):
		return policy.Guess.Says("%q is a quick fix from %s that does more than mend a slip; "+
			"make sure that it cures the problem, and does not hide it.", title, source)
	}
	return policy.Silences.Says("The quick fix %q from %s silences a check instead of fixing the code.", title, source)
}

// mendsSlip reports whether a change keeps to one line, and there respells one name or puts its punctuation right.
func mendsSlip(c patch.Change, at problem.Place) bool {
	edits := c.Edits()
	if c.Path != at.Path || len(edits) != 1 || lines.Of(c.Before, edits[0].Start) != at.Line {
		return false
	}
	e := edits[0]
	gone := c.Before[e.Start:e.End]
	if strings.ContainsAny(gone+e.New, "\r\n") {
		return false
	}
	start, end := lines.Span(c.Before, at.Line)
	head, tail := c.Before[start:e.Start], c.Before[e.End:max(end, e.End)]
	if !strings.ContainsFunc(gone+e.New, notName) {
		first := head[len(strings.TrimRightFunc(head, lex.IsName)):]
		last := tail[:len(tail)-len(strings.TrimLeftFunc(tail, lex.IsName))]
		typed, meant := first+gone+last, first+e.New+last
		return typed != "" && meant != "" && spell.Read(typed, meant, nil) == spell.Typo
	}
	return mendsMarks(head, strings.TrimSpace(gone), strings.TrimSpace(e.New), tail)
}

func notName(r rune) bool { return !lex.IsName(r) }

var (
	// unequal matches the ways in which languages spell "is not equal", between their operands.
	unequal = regexp.MustCompile(` (!=|~=|<>|/=) `)
	// opensBlock matches the head of a branch or a loop, which a semicolon would leave empty.
	opensBlock = regexp.MustCompile(`\b(if|else|for|foreach|while)\b`)
)

// mendsMarks allows only adding marks that close or separate, and another spelling of the same operator. Others change
// what the code means, begin a comment in some language, as -- and % do, or wave an error through, as ! and @ do.
func mendsMarks(head, gone, added, tail string) bool {
	const maxMarks = 2
	if gone != "" {
		return unequal.ReplaceAllString(head+gone+tail, " != ") == unequal.ReplaceAllString(head+added+tail, " != ")
	}
	if added == "=" && opensBlock.MatchString(head) {
		return strings.HasSuffix(head, " =") && strings.HasPrefix(tail, " ") // a comparison was meant
	}
	harmless := ")]},"
	if strings.TrimSpace(tail) == "" {
		harmless += ":"
		if !opensBlock.MatchString(head) {
			harmless += ";"
		}
	}
	return strings.TrimSpace(head) != "" && len(added) <= maxMarks && strings.Trim(added, harmless) == ""
}
