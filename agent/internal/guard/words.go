package guard

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/spell"
)

// surplus returns the items of a that b has not, or not as often.
func surplus(a, b []string) []string {
	left := map[string]int{}
	for _, item := range b {
		left[item]++
	}
	var extra []string
	for _, item := range a {
		if left[item]--; left[item] < 0 {
			extra = append(extra, item)
		}
	}
	return extra
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// words returns text without its punctuation.
func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !lex.IsName(r) })
}

// lastWord is a name without what qualifies it.
func lastWord(symbol string) string {
	if all := words(symbol); len(all) > 0 {
		return all[len(all)-1]
	}
	return ""
}

func nearTo(name string) func(string) bool {
	return func(other string) bool { _, near := spell.Near(name, other); return near }
}

// mentions reports whether some code has one of these names.
func mentions(code []lex.Token, names map[string]bool) bool {
	return slices.ContainsFunc(code, func(t lex.Token) bool { return t.Kind == lex.Name && names[t.Text] })
}

// called returns the names that some code calls.
func called(code []lex.Token) (all []string) {
	for i, t := range code {
		if t.Kind == lex.Name && t.Text != "return" && at(code, i+1) == "(" {
			all = append(all, t.Text)
		}
	}
	return all
}

// at returns the text of a token, or "" outside the code.
func at(code []lex.Token, i int) string {
	if i < 0 || i >= len(code) {
		return ""
	}
	return code[i].Text
}

// within reports whether all of part stands in whole, in the same order.
func within(part, whole []string) bool {
	for _, text := range whole {
		if len(part) > 0 && part[0] == text {
			part = part[1:]
		}
	}
	return len(part) == 0
}
