package node

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/problem"
)

// twins are the attributes that HTML and React name by different words.
var twins = map[string]string{"class": "className", "for": "htmlFor", "className": "class", "htmlFor": "for"}

// attributeMoves writes an attribute as the file's dialect has it, where it is spelt as in another.
func attributeMoves(site *rules.Site) (moves []rules.Move) {
	p := site.Problem
	if !p.Stage.Compiles() || rules.Unparsed(p) || !strings.Contains(site.Text, "<") {
		return nil
	}
	name, ok := attributeAt(site.Text, p)
	if !ok {
		return nil
	}
	value := quotedValue.FindString(site.Text[name.End():])
	offer := func(meant, assigned string) {
		move := site.Replace(name.Text+" → "+meant, name.Start, name.End()+len(value), meant+assigned)
		if assigned != value {
			move.Title = name.Text + value + " → " + meant + assigned
		}
		move.Cost = 2*rules.ToolCost + len(moves)
		moves = append(moves, move)
	}
	jsx, meant := lex.DialectOf(site.Text) == lex.JSX, name.Text
	switch hint := slices.IndexFunc(p.Hints, func(hint string) bool { return strings.EqualFold(hint, name.Text) }); {
	case p.Category != problem.UnknownMember:
	case hint >= 0:
		meant = p.Hints[hint]
	case twins[name.Text] != "" && jsx == (name.Text == strings.ToLower(name.Text)):
		meant = twins[name.Text]
	}
	if meant != name.Text {
		offer(meant, value)
	}
	// React wants a number as a number, and a style as an object.
	if text := strings.Trim(value, `="'`); jsx && text != "" && (meant != name.Text || p.Category == problem.TypeMismatch) {
		if digits.MatchString(text) {
			offer(meant, "={"+text+"}")
		} else if object, ok := styleObject(text, value[1:2]); ok && meant == "style" {
			offer(meant, "={"+object+"}")
		}
	}
	return moves
}

var (
	quotedValue = regexp.MustCompile(`^=("[^"\n]*"|'[^'\n]*')`)
	digits      = regexp.MustCompile(`^-?(0|[1-9]\d*)$`)
	declaration = regexp.MustCompile(`^\s*([a-z][a-z-]*)\s*:\s*([^"'\\!]+?)\s*$`)
	hyphenated  = regexp.MustCompile(`-[a-z]`)
)

// attributeAt returns the attribute that a problem marks, or that it names in the tag that it marks.
func attributeAt(text string, p problem.Problem) (lex.Token, bool) {
	for _, t := range slices.Backward(syntax.Tags(text)) {
		for _, a := range t.Attributes {
			if a.Start == p.Start || a.Text == p.Symbol && t.Start+1 == p.Start {
				return a, true
			}
		}
	}
	return lex.Token{}, false
}

func styleObject(css, quote string) (string, bool) {
	var fields []string
	for part := range strings.SplitSeq(strings.TrimRight(css, "; "), ";") {
		m := declaration.FindStringSubmatch(part)
		if m == nil {
			return "", false
		}
		key := hyphenated.ReplaceAllStringFunc(m[1], func(s string) string { return string(unicode.ToUpper(rune(s[1]))) })
		fields = append(fields, key+": "+quote+m[2]+quote)
	}
	return "{ " + strings.Join(fields, ", ") + " }", true
}

var entities = map[byte]string{'\'': "&apos;", '"': "&quot;", '>': "&gt;"}

// entityMoves escapes a mark in markup's text that a check does not allow there. The page shows the same.
func entityMoves(site *rules.Site) []rules.Move {
	p, at := site.Problem, site.Index(site.Problem.Start+1)-1
	if at < 0 || p.Start >= len(site.Text) || site.Tokens[at].Kind != lex.Text || entities[site.Text[p.Start]] == "" {
		return nil
	}
	mark, text := site.Text[p.Start], site.Tokens[at]
	spaced := strings.Contains(" "+text.Text+" ", " > ") && !strings.HasSuffix(site.Text[:p.Start], ">")
	switch {
	case mark == '>' && rules.Unparsed(p) && strings.HasSuffix(site.Text[:p.Start], ">"):
		move := site.Replace("remove >", p.Start, p.Start+1, "")
		move.Cost = rules.EvidentCost
		return []rules.Move{move}
	case strings.HasSuffix(p.Code, "no-unescaped-entities"), strings.HasSuffix(p.Code, "(no-unescaped-entities)"),
		mark == '>' && rules.Unparsed(p) && (spaced || strings.HasSuffix(site.Text[:p.Start], "-")):
		move := site.Replace(string(mark)+" → "+entities[mark], p.Start, p.Start+1, entities[mark])
		move.Cost = rules.EvidentCost
		return []rules.Move{move}
	}
	return nil
}
