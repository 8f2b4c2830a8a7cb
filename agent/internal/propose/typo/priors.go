package typo

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

const (
	// swallowedCost is what a quote costs more for each mark that it takes into a string.
	swallowedCost = 6
	// doubledGain is what it costs less to remove a mark that was struck twice.
	doubledGain = 8
	// strayCost is for removing any other mark. Habits favour that unduly, since less code is less surprising.
	strayCost = 12
	// unlikelyCost is for an edit that is legal, but not as people write.
	unlikelyCost = 20
	// sureGain puts a rare edit that nothing speaks against before those that have doubts.
	sureGain = 40
	// cutCallCost is for a closer that parts a name from its arguments, as in f(g)(x).
	cutCallCost = 12
	// runGain is for a closer that lengthens a run of them, which is where people lose count.
	runGain = 4
	// alignedGain is for a mark that takes the place of one odd space of indentation.
	alignedGain = 20
	// prefixGain is for a quote that parts a string's prefix from a word, which together make no word.
	prefixGain = 32
)

// reweigh adds what habits cannot see: which slips people make, and that a quote
// which hides much code leaves nothing to find odd.
func (s *search) reweigh(g *guess) {
	before, mark, after := s.text[:g.Start], s.text[g.Start:g.End], s.text[g.End:]
	named := func(text string, i int) bool { return i >= 0 && i < len(text) && lex.IsName(rune(text[i])) }
	switch lead := strings.TrimRight(before, "("); {
	case g.New != "" || len(mark) != 1:
	case !s.doubled(g.Edit):
		g.cost += strayCost
	case mark == "(" && lead != "" && !named(lead, len(lead)-1):
		g.cost += doubledGain // groups within groups begin with two brackets on purpose
	default:
		g.cost -= doubledGain
	}
	if strings.HasPrefix(g.New+after[:min(len(after), 1)], ":=") && s.syntax.Indented {
		g.cost += strayCost // nearly every comparison would parse so, and few are meant so
	}
	if len(g.New) == 1 && g.Start == oddSpace(s.text, strings.LastIndexByte(before, '\n')+1) {
		g.cost -= alignedGain
	}
	g.cost += closerCost(s.text, g.Edit)
	if len(g.New) != 1 || !strings.Contains(s.quotes(), g.New) {
		return
	}
	if named(before, len(before)-1) && named(s.text, g.Start) {
		g.cost -= prefixGain
	}
	marks := func(text string) int {
		return len(slices.DeleteFunc(s.syntax.Code(lineAt(text, g.Start)), func(t lex.Token) bool {
			return t.Kind != lex.Mark
		}))
	}
	g.cost += swallowedCost * (marks(s.text) - marks(splice(s.text, g.Edit)))
}

// doubled reports whether an edit removes a mark that stands twice.
func (s *search) doubled(e patch.Edit) bool {
	mark := s.text[e.Start:e.End]
	return e.New == "" && (strings.HasSuffix(s.text[:e.Start], mark) || strings.HasPrefix(s.text[e.End:], mark))
}

// doubt returns what speaks against an edit, however well it reads.
func (s *search) doubt(e patch.Edit) policy.Concern {
	before, mark, after := s.text[:e.Start], s.text[e.Start:e.End], s.text[e.End:]
	switch {
	case e.New == "" && closerOf[mark] != "" && !s.doubled(e):
		return policy.Guess.Says("The patch removes a %s whose partner may be what is missing.", mark)
	case e.New == "" && len(mark) == 1 && strings.Contains(s.quotes(), mark):
		return policy.Guess.Says("The patch removes a %s that may be part of the text, or have lost its partner.", mark)
	case e.New == "," && len(after) > 2 && strings.HasPrefix(after, "  ") && lex.IsName(rune(after[2])):
		return policy.Guess.Says("The gap where the patch adds a comma may have held an operator.")
	case strings.TrimSpace(e.New) == "," && s.syntax.Indented && s.bare(e.Start):
		return policy.Guess.Says("The comma that the patch adds makes a tuple, where an operator or brackets may be missing.")
	case e.New == ")" && strings.HasSuffix(before, "(") && strings.TrimSpace(lineAt(after, 0)) == "":
		called := lex.Between(s.tokens, 0, e.Start-1)
		if len(called) > 0 && !s.takesNothing(called[len(called)-1].Text) {
			return policy.Guess.Says("The patch closes a call that may not be finished: it has no arguments.")
		}
	}
	return policy.Concern{}
}

// bare reports whether an offset is outside all brackets, in a statement that is no list of names by nature.
func (s *search) bare(offset int) bool {
	depth := 0
	for _, t := range lex.Between(s.tokens, 0, offset) {
		depth += lex.Nesting(t)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(lineAt(s.text, offset)), " ")
	return depth <= 0 && !slices.Contains([]string{"import", "from", "for", "global", "nonlocal", "assert"}, first)
}

// takesNothing reports whether the project anywhere calls or declares a name with no arguments.
func (s *search) takesNothing(name string) (found bool) {
	for _, f := range s.corpus().Files {
		if !found && strings.Contains(f.Text, name+"(") {
			eachCall(f.Tokens, func(t lex.Token, arguments int) { found = found || t.Text == name && arguments == 0 })
		}
	}
	return found
}

// oddSpace returns the offset of the last space of a line's indentation, if that
// is odd and the line above is not indented alike, or else -1.
func oddSpace(text string, start int) int {
	line := lines.Of(text, start)
	indent := lines.Indent(lines.Text(text, line))
	if (len(indent)-len(strings.TrimRight(indent, " ")))%2 == 0 ||
		line > 1 && lines.Indent(lines.Text(text, line-1)) == indent {
		return -1
	}
	return start + len(indent) - 1
}

// closerCost weighs where an edit adds a closing bracket.
func closerCost(text string, e patch.Edit) int {
	if e.New != ")" && e.New != "]" || e.Start == 0 || e.Start != e.End {
		return 0
	}
	before, after := text[:e.Start], text[e.End:]
	switch named := lex.IsName(rune(before[len(before)-1])); {
	case strings.HasSuffix(before, e.New) || strings.HasPrefix(after, e.New):
		return -runGain
	case named && e.New == ")" && strings.HasPrefix(after, "("):
		return cutCallCost
	}
	return 0
}
