package toolchain

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// A Wording is how a language's tools word the problems of one category.
type Wording struct {
	category problem.Category
	code     string
	pattern  func() *regexp.Regexp
	// details, when set, looks for more facts in the message and the notes under it.
	details *Wording
}

// Wordings classify the problems of one language. The first that matches decides.
type Wordings []Wording

var (
	// Tools differ in their quotes, even from one locale to the next.
	oneQuote = strings.NewReplacer("‘", "'", "’", "'", "`", "'", `"`, "'")
	holes    = strings.NewReplacer(
		"{symbol}", `(?P<symbol>[\w$#\x{80}-\x{10ffff}]+)`,
		"{path}", `(?P<symbol>[^\s';]+)`,
		"{owner}", `(?P<owner>[^'\n]+?)`,
		"{want}", `(?P<want>[^'\n]+?)`,
		"{got}", `(?P<got>[^'\n]+?)`,
		"{many}", `(?:(?P<excess>many)|few)`)
)

// Says makes a wording of regular expressions, of which one must match the message. Every quote
// in the message is read as '. The holes {symbol}, {path} (a symbol with dots or slashes),
// {owner}, {want}, {got} and {many} ("many" or "few") fill in the problem's facts.
func Says(category problem.Category, patterns ...string) Wording {
	return Wording{category: category, pattern: sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(holes.Replace(strings.Join(patterns, "|")))
	})}
}

// WithCode keeps a wording to the problems that have this code.
func (w Wording) WithCode(code string) Wording {
	w.code = code
	return w
}

// WithDetails takes the facts from other patterns, which also see the notes under the message.
func (w Wording) WithDetails(patterns ...string) Wording {
	w.details = new(Says(w.category, patterns...))
	return w
}

// Classify sets the facts of a problem that has no category yet, whether it came from a
// detected check, one of the user's own or an editor. read gives the files as they were
// checked. It may be nil.
func (s Set) Classify(p *problem.Problem, read func(file string) (string, bool)) {
	if p.Category != problem.Other {
		return
	}
	text := ""
	if read != nil && p.Path != "" {
		text, _ = read(p.Path)
	}
	if misencoded(p.Message, text) {
		p.Category = problem.BadEncoding
		return
	}
	s.Language(p.Path).Wordings.Classify(p, text)
	// A tool may word a file that it could not read as any of these.
	vague := p.Category == problem.Other || p.Category == problem.Misplaced || p.Category == problem.UnknownModule
	if vague && p.Code != "syntax" || p.Code == check.CodeEnvironment {
		check.ClassifyOutside(p)
	}
	if p.Category == problem.Other && p.Stage == problem.Syntax {
		p.Category = problem.BadSyntax
	}
}

var namesUTF8 = regexp.MustCompile(`(?i)\butf-?8\b`)

func misencoded(message, text string) bool {
	return strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") ||
		namesUTF8.MatchString(message) && !utf8.ValidString(text)
}

// Classify sets the facts of a problem from its message, and from text, which is its file or "".
func (all Wordings) Classify(p *problem.Problem, text string) {
	message := oneQuote.Replace(lines.Clip(p.Message, 2000))
	for _, w := range all {
		// A failing test may say anything, and never asks for code to be deleted.
		if w.code != "" && w.code != p.Code || p.Test != "" && w.category.Removable() {
			continue
		}
		if w.category == problem.BadSyntax && byLintRule(p) || !w.pattern().MatchString(message) {
			continue
		}
		p.Facts = w.facts(message)
		if w.details != nil {
			p.Facts = w.details.facts(message + "\n" + oneQuote.Replace(p.Detail))
		}
		break
	}
	if p.Category.Unresolved() {
		said := message + "\n" + oneQuote.Replace(p.Detail)
		p.Hints, p.Hidden = hints(said), hiding.MatchString(said)
	}
	if p.Test == "" && 0 <= p.Start && p.Start <= p.End && p.End <= len(text) {
		readSource(p, text)
	}
}

// byLintRule reports whether a linter's rule found a problem. The code has then parsed, whatever the rule "expected".
func byLintRule(p *problem.Problem) bool {
	return p.Stage == problem.Lint && !slices.Contains([]string{"", "syntax", "compile", "E999"}, p.Code)
}

// readSource adds what the code at a problem shows and its message leaves out.
func readSource(p *problem.Problem, text string) {
	before, marked := text[:p.Start], text[p.Start:p.End]
	if p.Category == problem.UndefinedName && strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "..") {
		p.Category = problem.UnknownMember
	}
	switch {
	case p.Symbol != "":
	case p.Category == problem.ArgumentCount:
		p.Symbol = callee(text, p.Start, p.End, p.Excess)
	case p.Category.Unresolved() && lastName(marked) == marked:
		p.Symbol = strings.Clone(marked)
	}
}

func (w Wording) facts(message string) problem.Facts {
	f := problem.Facts{Category: w.category}
	var excess string
	fields := map[string]*string{
		"symbol": &f.Symbol, "owner": &f.Owner, "want": &f.Want, "got": &f.Got, "excess": &excess,
	}
	for i, text := range w.pattern().FindStringSubmatch(message) {
		if field := fields[w.pattern().SubexpNames()[i]]; field != nil && text != "" {
			*field = text
		}
	}
	want, err := strconv.Atoi(f.Want)
	got, _ := strconv.Atoi(f.Got)
	f.Excess = excess != "" || err == nil && got > want
	return f
}

var (
	hinting = regexp.MustCompile(`(?:id you mean|; maybe )(.*)|but (?:does )?have (?:field |method )?([^\s()]+)\)`)
	hiding  = regexp.MustCompile(`item that was configured out|change your target library|install type definitions`)
	hinted  = regexp.MustCompile(`'([\pL_$][\pL\d_$]*)'`)
)

// hints returns the names that a tool suggests.
func hints(said string) (names []string) {
	m := hinting.FindStringSubmatch(lines.Clip(said, 4000))
	if m == nil {
		return nil
	}
	for _, name := range hinted.FindAllStringSubmatch(m[1]+" '"+m[2]+"'", -1) {
		names = append(names, name[1])
	}
	return names
}

// maxCall is how far before an argument its call is looked for.
const maxCall = 4000

// callee returns the name of the function whose call a range is in, for tools that do not say it.
// They mark the name, or the call, or the arguments that are too many, or the closing bracket.
func callee(text string, start, end int, excess bool) string {
	if name := lastName(text[start:end]); name != "" && strings.HasPrefix(text[end:], "(") {
		return name
	}
	if before, _, whole := strings.Cut(text[start:end], "("); whole && !excess {
		return lastName(before)
	}
	depth := 0
	for i := start - 1; i >= max(start-maxCall, 0); i-- {
		switch {
		case text[i] == ')':
			depth++
		case text[i] == '(' && depth == 0:
			return lastName(text[:i])
		case text[i] == '(':
			depth--
		}
	}
	return ""
}

// lastName returns the name that text ends with.
func lastName(text string) string {
	return strings.Clone(text[len(strings.TrimRightFunc(text, lex.IsName)):])
}
