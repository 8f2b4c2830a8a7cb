package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"
)

// A breakage is a project's files after a slip, and as they should be after the repair.
// before is the last version that passed. Each holds only what differs from the original.
type breakage struct{ broken, meant, before tree }

// A mutator makes one slip in a file, or returns nothing if the file has no place for it.
type mutator func(m *maker, file string) breakage

type kind struct {
	name string
	make mutator
	// compound marks the breakages that are more than one slip. They are reported apart.
	compound bool
	// bySettings marks a change that the project's settings make a slip or not, wherever it is put.
	bySettings bool
	// unwritten marks a breakage that counts as restored only if nothing is written.
	unwritten bool
	// byHistory marks one that is run with the version before it, and only if that and what is meant are green.
	byHistory bool
}

var singleKinds = []kind{
	{name: "missing import", make: missingImport},
	{name: "unused import", make: unusedImport, bySettings: true},
	{name: "wrong import", make: wrongImport},
	{name: "misspelt name", make: onToken(func(m *maker, before, t string) bool { return m.isIdentifier(t) && !selects(before) }, misspell)},
	{name: "misspelt member", make: onToken(func(m *maker, before, t string) bool { return m.isIdentifier(t) && selects(before) }, misspell)},
	{name: "wrong case", make: onToken(func(m *maker, _, t string) bool { return m.isIdentifier(t) }, recase)},
	{name: "misspelt keyword", make: onToken(func(m *maker, _, t string) bool { return slices.Contains(m.keywords, t) }, misspell)},
	{name: "missing bracket", make: onToken(oneOf("(", ")", "[", "]"), drop)},
	{name: "missing brace", make: onToken(oneOf("{", "}"), drop)},
	{name: "missing separator", make: missingSeparator},
	{name: "missing quote", make: onToken(isString, dropQuote)},
	{name: "extra mark", make: onToken(oneOf("(", ")", "[", "]", "{", "}", ",", ":"), func(_ *rand.Rand, t string) string { return t + t })},
	{name: "= for == or :=", make: mixUp},
	{name: "missing & * mut await", make: missingQualifier},
	{name: "lost semicolon", make: lostSemicolon},
	{name: "full-width mark", make: onToken(oneOf("(", ")", ",", ":", ";", "=", "!"), fullWidth)},
	{name: "curly quotes", make: onToken(isString, curlQuotes)},
	{name: "no-break space", make: noBreakSpace},
	{name: "bare quote in a string", make: bareQuote},
	{name: "tab among spaces", make: reindent(tabbed)},
	{name: "indented too far", make: reindent(tooFar)},
}

// sureKinds counts the first kinds, which hardly ever leave valid code. A harmless slip among several could not be told from a miss.
const sureKinds = 11

var kinds = slices.Concat(singleKinds, []kind{
	{name: "several slips", make: severalSlips, compound: true},
	{name: "half-finished rename", make: halfRename, compound: true},
	{name: "moved function", make: movedFunction, compound: true},
	unfinishedCode,
}, changeKinds, frontEndKinds)

// A maker makes the slips of one project from one seed.
type maker struct {
	*language
	*rand.Rand
	files    tree
	subjects []string
	// made holds the slips so far, since one that came twice would count twice.
	made map[[sha256.Size]byte]bool
}

func newMaker(l *language, files tree, seed uint64) *maker {
	m := &maker{language: l, Rand: rand.New(rand.NewPCG(seed, 0)), files: files, made: map[[sha256.Size]byte]bool{}}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if !notSubject.MatchString(file) && !strings.Contains(files[file], "DO NOT EDIT") {
			// A longer file is more likely to get the slip, within limits.
			m.subjects = append(m.subjects, slices.Repeat([]string{file}, min(len(files[file])/2000+1, 10))...)
		}
	}
	return m
}

func pick[T any](r *rand.Rand, all []T) T { return all[r.IntN(len(all))] }

// next makes a new slip of one kind in some file.
func (m *maker) next(k kind) breakage {
	for range 50 {
		if b := k.make(m, pick(m.Rand, m.subjects)); b.broken != nil {
			if key := sha256.Sum256(fmt.Append(nil, b.broken)); !m.made[key] {
				m.made[key] = true
				return b
			}
		}
	}
	return breakage{}
}

func (m *maker) splice(file string, start, end int, text string) breakage {
	if was := m.files[file]; was[start:end] != text {
		return breakage{broken: tree{file: was[:start] + text + was[end:]}}
	}
	return breakage{}
}

// code returns a file's tokens, without its imports, a component's styles and the tests that Rust keeps at its end.
func (m *maker) code(file string) []token {
	text, _, _ := strings.Cut(m.files[file], "#[cfg(test)]")
	return m.tokens(m.imports.statement.ReplaceAllStringFunc(styles.ReplaceAllStringFunc(text, blank), blank))
}

// isIdentifier leaves out names of one or two letters, in which a slip makes just another name.
func (m *maker) isIdentifier(t string) bool {
	return isName(t) && len(t) > 2 && !slices.Contains(m.keywords, t)
}

func selects(before string) bool { return before == "." || before == "->" || before == "::" }

func oneOf(marks ...string) func(*maker, string, string) bool {
	return func(_ *maker, _, t string) bool { return slices.Contains(marks, t) }
}

func isString(_ *maker, _, t string) bool {
	return len(t) > 1 && (t[0] == '"' || t[0] == '\'') && !strings.Contains(t, "\n") && !strings.HasPrefix(t, `"""`)
}

func onToken(fits func(m *maker, before, t string) bool, change func(*rand.Rand, string) string) mutator {
	return func(m *maker, file string) breakage {
		var places []token
		before := ""
		for _, t := range m.code(file) {
			if fits(m, before, t.text) {
				places = append(places, t)
			}
			before = t.text
		}
		if len(places) == 0 {
			return breakage{}
		}
		t := pick(m.Rand, places)
		return m.splice(file, t.start, t.end, change(m.Rand, t.text))
	}
}

func drop(*rand.Rand, string) string { return "" }

func dropQuote(r *rand.Rand, t string) string { return pick(r, []string{t[1:], t[:len(t)-1]}) }

// misspell drops, doubles or swaps a letter, or hits the key beside it.
func misspell(r *rand.Rand, word string) string {
	const keys = "qwertyuiop.asdfghjkl.zxcvbnm"
	i := r.IntN(len(word))
	switch at := strings.IndexByte(keys, word[i]|0x20); r.IntN(4) {
	case 0:
		return word[:i] + word[i+1:]
	case 1:
		return word[:i+1] + word[i:]
	case 2:
		i = min(i, len(word)-2)
		return word[:i] + word[i+1:i+2] + word[i:i+1] + word[i+2:]
	default:
		if beside := at + pick(r, []int{-1, 1}); unicode.IsLetter(rune(word[i])) && at >= 0 && beside >= 0 && beside < len(keys) && keys[beside] != '.' {
			return word[:i] + string(keys[beside]&^0x20|word[i]&0x20) + word[i+1:]
		}
		return word
	}
}

// recase flips the first letter, or a capital further in.
func recase(r *rand.Rand, word string) string {
	places := []int{0}
	for i, c := range word {
		if i > 0 && unicode.IsUpper(c) {
			places = append(places, i)
		}
	}
	if i := pick(r, places); word[i] != '_' {
		return word[:i] + string(word[i]^0x20) + word[i+1:]
	}
	return word
}

// missingSeparator spares the marks that are optional: a list's last comma outside Go, and TypeScript's semicolon
// at a line's end. Dropping one would waste a check or, among several slips, make a sound repair score as wrong.
func missingSeparator(m *maker, file string) breakage {
	var places []token
	code, text := m.code(file), m.files[file]
	for i, t := range code {
		trailing := t.text == "," && m.name != "go" && i+1 < len(code) && strings.Contains(")]}", code[i+1].text)
		implied := t.text == ";" && m.name == "typescript" && (i+1 == len(code) || strings.Contains(text[t.end:code[i+1].start], "\n"))
		if slices.Contains([]string{",", ":", ";"}, t.text) && !trailing && !implied {
			places = append(places, t)
		}
	}
	if len(places) == 0 {
		return breakage{}
	}
	t := pick(m.Rand, places)
	return m.splice(file, t.start, t.end, "")
}

func mixUp(m *maker, file string) breakage {
	return onToken(oneOf("=", "==", "===", ":="), func(r *rand.Rand, t string) string {
		switch {
		case t != "=":
			return "="
		case m.name == "go":
			return pick(r, []string{":=", "=="})
		}
		return "=="
	})(m, file)
}

// missingQualifier drops a "&" or "*" that is a prefix, or a keyword such as mut.
func missingQualifier(m *maker, file string) breakage {
	var places []token
	text := m.files[file]
	for _, t := range m.code(file) {
		if slices.Contains(m.qualifiers, t.text) && t.start > 0 && t.end < len(text) {
			if isName(t.text) {
				places = append(places, token{"", t.start, t.end + 1})
			} else if strings.Contains(" \t([,", text[t.start-1:t.start]) && isName(text[t.end:t.end+1]) {
				places = append(places, t)
			}
		}
	}
	if len(places) == 0 {
		return breakage{}
	}
	t := pick(m.Rand, places)
	return m.splice(file, t.start, t.end, "")
}
