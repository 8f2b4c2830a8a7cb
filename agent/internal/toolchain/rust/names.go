package rust

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

var (
	unknownName = regexp.MustCompile("^(?:cannot find|failed to resolve|unresolved import|no (?:field|method|variant|function|associated)|" +
		"(?:struct|variant|union) `.*` (?:has no|does not have a) field|use of undeclared|expected .*, found |attempted to take value|(?:method|type|const) `.*` is not a member)")
	declarers = strings.Fields("fn struct enum union trait type const static mod let mut for ref")
)

// unknownAt returns the name that a problem says is unknown.
func unknownAt(p problem.Problem, own []lex.Token) (lex.Token, bool) {
	if unknownName.MatchString(p.Message) {
		for _, t := range slices.Backward(lex.Between(own, p.Start, p.End)) {
			if t.Kind == lex.Name && (strings.Contains(p.Message, "`"+t.Text+"`") || strings.Contains(p.Message, "::"+t.Text+"`")) {
				return t, true
			}
		}
	}
	return lex.Token{}, false
}

// function returns the tokens of the outermost function around an offset, if there is one.
func function(tokens []lex.Token, offset int) []lex.Token {
	start, depth := -1, 0
	for i, t := range tokens {
		if start < 0 {
			if t.Start > offset {
				break
			} else if t.Text == "fn" && i+1 < len(tokens) && tokens[i+1].Kind == lex.Name {
				start = i
			}
		} else if depth += lex.Nesting(t); depth == 0 && (t.Text == "}" || t.Text == ";") {
			if t.Start >= offset {
				return tokens[start : i+1]
			}
			start = -1
		}
	}
	return nil
}

func selected(tokens []lex.Token, i int) bool {
	return i > 0 && (tokens[i-1].Text == "::" || tokens[i-1].Text == "." && (i < 2 || tokens[i-2].Text != "."))
}

// mentions counts a name where it is not selected from something else, format strings included.
func mentions(tokens []lex.Token, name string) (n int) {
	for i, t := range tokens {
		if t.Text == name && !selected(tokens, i) || t.Kind == lex.String && (strings.Contains(t.Text, "{"+name+"}") || strings.Contains(t.Text, "{"+name+":")) {
			n++
		}
	}
	return n
}

// weighRespellings doubts a name that is no slip away, and ties the first with those as near and with what a rename may have made of it.
func weighRespellings(choice rules.Choice, c *rules.Corpus, used lex.Token) rules.Choice {
	own, best := c.Files[0], -1
	for i, candidate := range choice {
		change, _ := candidate.Patch.Find(own.Path)
		name, before := strings.CutPrefix(change.After, own.Text[:used.Start])
		name, after := strings.CutSuffix(name, own.Text[used.End():])
		if !before || !after || name == "" || strings.ContainsFunc(name, func(r rune) bool { return !lex.IsName(r) }) {
			continue
		}
		cost, near := spell.Near(used.Text, name)
		switch {
		case len(candidate.Doubts) > 0, candidate.Cost < 0:
		case !near && (spell.Cost(used.Text, name) > spell.Keystroke*3/2 || len(used.Text) < 2) && !strings.HasPrefix(candidate.Titles[0], used.Text+" → "):
			choice[i].Doubts = []string{name + " is only the compiler's guess for " + used.Text + "; make sure that it is what was meant."}
		case i == 0:
			best = cost
		case near && cost <= best+1:
			choice[i].Cost = choice[0].Cost
		}
	}
	for _, f := range c.Files {
		for i, t := range f.Tokens {
			if i > 0 && f.Tokens[i-1].Text == "fn" && grown(used.Text, t.Text) {
				renamed := respelt(own, used, t.Text)
				renamed.Cost, renamed.Doubts = lowest(choice), []string{"Nothing declares " + used.Text + ", and it is only a guess that it was renamed to " + t.Text + "."}
				if len(choice) == 0 || imports(choice[0]) == "" {
					choice = append(choice, renamed)
				}
			}
		}
	}
	return choice.Sorted()
}

// weighLocals ties an import with a name of the function that is a slip away: some item somewhere is called almost anything.
func weighLocals(choice rules.Choice, own rules.File, used lex.Token) rules.Choice {
	if len(choice) == 0 || imports(choice[0]) == "" || mentions(own.Tokens, used.Text) > 1 {
		return choice
	}
	body := function(own.Tokens, used.Start)
	for i, t := range body {
		if _, near := mayBeOrphan(body, i, used.Text); near && t.Start < used.Start && binds(body, i) {
			local := respelt(own, used, t.Text)
			local.Cost = choice[0].Cost
			return append(rules.Choice{local}, choice...).Sorted()
		}
	}
	return choice
}

var capitalReceiver = regexp.MustCompile(`\bfn [^(]*\(&?(?:'\w+ )?(?:mut )?(Self)[,)]`)

// receivers respells a method's Self as self. Both are keywords, so the token search passes it over.
func receivers(site rules.Site) []rules.Move {
	start, end := lines.Span(site.Text, site.Problem.Line)
	if at := capitalReceiver.FindStringSubmatchIndex(site.Text[start:end]); at != nil {
		return []rules.Move{{Title: "Self → self", Edits: []patch.Edit{{Start: start + at[2], End: start + at[3], New: "self"}}, Cost: evidentCost}}
	}
	return nil
}

// grown reports whether name is old with one more word before or after it.
func grown(old, name string) bool {
	return (strings.HasPrefix(name, old) || strings.HasSuffix(name, old)) && len(name) > len(old)+2 &&
		len(word.FindAllString(name, -1)) == len(word.FindAllString(old, -1))+1
}
