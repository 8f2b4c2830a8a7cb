package node

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// twins are the attributes that HTML and React name by different words.
var twins = map[string]string{"class": "className", "for": "htmlFor", "className": "class", "htmlFor": "for"}

var (
	// camelCased are the commonest attributes that React spells with capitals. The compiler suggests any other.
	camelCased = strings.Fields(`allowFullScreen autoComplete autoFocus autoPlay charSet colSpan contentEditable
		crossOrigin dateTime encType frameBorder inputMode maxLength minLength noValidate onBlur onChange onClick
		onFocus onInput onKeyDown onKeyUp onLoad onMouseEnter onMouseLeave onSubmit readOnly referrerPolicy rowSpan
		spellCheck srcSet tabIndex`)
	// numeric are those that React takes only as numbers.
	numeric = strings.Fields("colSpan cols maxLength minLength rowSpan rows size span start tabIndex")

	quotedValue = regexp.MustCompile(`^=("[^"\n]*"|'[^'\n]*')`)
	digits      = regexp.MustCompile(`^-?(0|[1-9]\d*)$`)
	declaration = regexp.MustCompile(`^\s*([a-z][a-z-]*)\s*:\s*([^"'\\!]+?)\s*$`)
	hyphenated  = regexp.MustCompile(`-[a-z]`)
)

// attributeMoves writes attributes as the file's dialect has them, where they are spelt as in another.
// The compiler tells of one in a tag, so the move is for all of that tag's.
func attributeMoves(site *rules.Site) []rules.Move {
	p := site.Problem
	if p.Category != problem.UnknownMember && p.Category != problem.TypeMismatch || !strings.Contains(site.Text, "<") {
		return nil
	}
	tag, faulted := attributeAt(site.Text, p)
	var titles []string
	var edits []patch.Edit
	for _, a := range tag.Attributes {
		typed := a.Text + quotedValue.FindString(site.Text[a.End():])
		meant := inDialect(site, a.Text, typed[len(a.Text):], lex.IsElement(tag.Name))
		if meant == typed && a == faulted {
			return nil
		} else if meant != typed && (a == faulted || lex.IsElement(tag.Name)) {
			titles = append(titles, typed+" → "+meant)
			edits = append(edits, patch.Edit{Start: a.Start, End: a.Start + len(typed), New: meant})
		}
	}
	if edits == nil {
		return nil
	}
	move := site.Move(strings.Join(titles, "\n"), edits...)
	move.Cost = 2 * rules.ToolCost
	return []rules.Move{move}
}

// inDialect returns an attribute, with its value if that is in quotes, as the site's file must have it.
func inDialect(site *rules.Site, name, value string, ofElement bool) string {
	jsx, known := lex.DialectOf(site.Text) == lex.JSX, site.Problem.Hints
	if jsx {
		known = slices.Concat(known, camelCased)
	}
	if i := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(other, name) }); i >= 0 {
		name = known[i]
	} else if twins[name] != "" && jsx == (name == strings.ToLower(name)) {
		name = twins[name]
	}
	text := strings.Trim(value, `="'`)
	if jsx && ofElement && slices.Contains(numeric, name) && digits.MatchString(text) {
		return name + "={" + text + "}"
	} else if object, ok := styleObject(text, value); jsx && name == "style" && ok {
		return name + "={" + object + "}"
	}
	return name + value
}

// attributeAt returns the attribute that a problem marks, or that it names in the tag that it marks.
func attributeAt(text string, p problem.Problem) (lex.Tag, lex.Token) {
	for _, t := range syntax.Tags(text) {
		for _, a := range t.Attributes {
			if a.Start == p.Start || a.Text == p.Symbol && t.Start+1 == p.Start {
				return t, a
			}
		}
	}
	return lex.Tag{}, lex.Token{}
}

func styleObject(css, quoted string) (string, bool) {
	var fields []string
	for part := range strings.SplitSeq(strings.TrimRight(css, "; "), ";") {
		m := declaration.FindStringSubmatch(part)
		if m == nil {
			return "", false
		}
		key := hyphenated.ReplaceAllStringFunc(m[1], func(s string) string { return string(unicode.ToUpper(rune(s[1]))) })
		fields = append(fields, key+": "+quoted[1:2]+m[2]+quoted[1:2])
	}
	return "{ " + strings.Join(fields, ", ") + " }", true
}
