package main

import (
	"math/rand/v2"
	"strings"
)

// These slips come from an input method, a word processor, the Tab key, or prose in a string.

// fullWidth types a mark as an input method for Chinese or Japanese does.
func fullWidth(_ *rand.Rand, mark string) string { return string(rune(mark[0]) - '!' + '！') }

func curlQuotes(_ *rand.Rand, t string) string {
	if t[0] == '"' {
		return "“" + t[1:len(t)-1] + "”"
	}
	return "‘" + t[1:len(t)-1] + "’"
}

// noBreakSpace replaces a space before a token.
func noBreakSpace(m *maker, file string) breakage {
	return m.atSome(file, func(t token) bool { return strings.HasSuffix(m.files[file][:t.start], " ") },
		func(t token) breakage { return m.splice(file, t.start-1, t.start, "\u00a0") })
}

// lostSemicolon drops one that ends its line, so that a parser may notice only in the next.
func lostSemicolon(m *maker, file string) breakage {
	needed := m.name == "c" || m.name == "java" || m.name == "rust"
	return m.atSome(file, func(t token) bool { return needed && strings.HasPrefix(m.files[file][t.start:], ";\n") },
		func(t token) breakage { return m.splice(file, t.start, t.end, "") })
}

// bareQuote lets a string hold its own kind of quote with no backslash. Where single quotes
// make strings, it may give a word in one an apostrophe, which is then part of what was meant.
func bareQuote(m *maker, file string) breakage {
	apostrophes := m.name == "python" || m.name == "typescript"
	text := m.files[file]
	return m.atSome(file, func(t token) bool {
		prose := apostrophes && len(t.text) > 2 && strings.Contains(t.text, " ") &&
			longWord.MatchString(t.text[1:len(t.text)-1]) && !strings.ContainsAny(t.text[1:len(t.text)-1], `\"{`)
		return isString(m, "", t.text) && (prose || t.text[0] == '"' && strings.Contains(t.text, `\"`))
	}, func(t token) breakage {
		body := t.text[1 : len(t.text)-1]
		if strings.Contains(body, `\"`) {
			return m.splice(file, t.start+1, t.end-1, strings.ReplaceAll(body, `\"`, `"`))
		}
		if !strings.Contains(body, "'") {
			at := pick(m.Rand, longWord.FindAllStringIndex(body, -1))[1]
			body = body[:at] + "'s" + body[at:]
		}
		b := m.splice(file, t.start, t.end, "'"+body+"'")
		b.meant = tree{file: text[:t.start] + `"` + body + `"` + text[t.end:]}
		return b
	})
}

// reindent changes the indentation of a line of Python.
func reindent(change func(r *rand.Rand, indent string) string) mutator {
	return func(m *maker, file string) breakage {
		text := m.files[file]
		indent := func(t token) string { return text[strings.LastIndexByte(text[:t.start], '\n')+1 : t.start] }
		return m.atSome(file, func(t token) bool { return m.name == "python" && strings.Trim(indent(t), " ") == "" },
			func(t token) breakage {
				return m.splice(file, t.start-len(indent(t)), t.start, change(m.Rand, indent(t)))
			})
	}
}

// tabbed has tabs stand for four spaces, or for eight.
func tabbed(r *rand.Rand, indent string) string {
	return strings.ReplaceAll(indent, strings.Repeat(" ", pick(r, []int{4, 8})), "\t")
}

func tooFar(r *rand.Rand, indent string) string { return indent + pick(r, []string{" ", "    "}) }

// atSome makes a slip at one of the tokens that fit.
func (m *maker) atSome(file string, fits func(token) bool, slip func(token) breakage) breakage {
	var places []token
	for _, t := range m.code(file) {
		if fits(t) {
			places = append(places, t)
		}
	}
	if len(places) == 0 {
		return breakage{}
	}
	return slip(pick(m.Rand, places))
}
