package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"selfrepair/internal/run"
)

// unfinishedCode is the one kind whose right answer is to write nothing.
var unfinishedCode = kind{name: "unfinished code", make: withoutDeclaration, compound: true, unwritten: true}

// scoreUnwritten counts a fix that only a doubt held back as offered.
func scoreUnwritten(result run.Result) score {
	switch {
	case result.Applied:
		return wrong
	case result.Outcome == run.Fixed:
		return offered
	case result.Outcome == run.Error:
		return left
	}
	return restored
}

// declarationLines match the first line of a function, method, field, constant or variable. A group holds its name.
var declarationLines = map[string]*regexp.Regexp{
	"go": regexp.MustCompile(`^func (?:\([^)]*\) )?(\w+)|^\s*(?:var|const) (\w+)|^\t+(\w+) := |` +
		`^\t(\w+) +(?:[*\[\]\w.]+(?: +//.*| +` + "`.*" + `)?$| += )`),
	"typescript": regexp.MustCompile(`^\s*(?:export )?(?:async )?(?:function\*?|const|let) (\w+)|` +
		`^\s+(?:(?:private|protected|public|static|readonly|async|get) )*(\w+)(?:[?!]?: .*[^,{(]$|\(.*\{$)`),
	"python": regexp.MustCompile(`^\s*(?:async )?def (\w+)|^\s*(?:self\.)?(\w+)(?:: [^=]+)? = `),
	"rust": regexp.MustCompile(`^\s*(?:pub\S* )?(?:(?:const |unsafe |async )*fn|const|static|let(?: mut)?) (\w+)|` +
		`^    (?:pub(?:\(\w+\))? )?(\w+): .*,$|^    ([A-Z]\w+)(?:\(.*\))?,$`),
	"c":    regexp.MustCompile(`^#define (\w+)|^\w[\w *]*[ *](\w+)\(.*[^;]$|^\s+(?:\w+ )+\**(\w+)(?: = .*)?;$`),
	"java": regexp.MustCompile(`^\s+(?:[\w<>\[\]]+ )+(\w+)(?:\(.*\{|(?: = .*)?;)$`),
}

// withoutDeclaration takes out one declaration that is in use, as if it had not been written yet.
func withoutDeclaration(m *maker, file string) breakage {
	all := strings.SplitAfter(m.files[file], "\n")
	code := map[int]bool{}
	for _, t := range m.code(file) {
		code[t.start] = true
	}
	var places []token
	offset := 0
	for i, line := range all {
		found := declarationLines[m.name].FindStringSubmatch(strings.TrimRight(line, "\r\n"))
		if found != nil && code[offset+indentOf(line)] && !opensStatement.MatchString(line) {
			places = append(places, token{cmp.Or(found[1:]...), offset - preface(all[:i]), offset + extent(all[i:])})
		}
		offset += len(line)
	}
	if len(places) == 0 {
		return breakage{}
	}
	t := pick(m.Rand, places)
	b := m.splice(file, t.start, t.end, "")
	b.meant = b.broken
	// Without a type checker, the idle import may be all that a check sees, and to remove that is right.
	if m.name == "python" && m.idleImports(b.broken[file]) > m.idleImports(m.files[file]) {
		return breakage{}
	}
	for other, text := range m.files {
		if other == file {
			text = b.broken[file]
		}
		if strings.Contains(text, t.text) && slices.Contains(m.words(text), t.text) {
			return b
		}
	}
	return breakage{}
}

// idleImports counts the words that a text has only in its imports.
func (l *language) idleImports(text string) (n int) {
	rest := l.words(l.imports.statement.ReplaceAllString(text, "\n"))
	for _, word := range l.words(strings.Join(l.imports.statement.FindAllString(text, -1), "\n")) {
		if isName(word) && !slices.Contains(l.keywords, word) && !slices.Contains(rest, word) {
			n++
		}
	}
	return n
}

// opensStatement matches the lines that only look like declarations.
var opensStatement = regexp.MustCompile(`^\s*(return|throw|goto|case|default|defer|else|break|continue)\b`)

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// preface is the length of the comments, attributes and decorators that end some lines.
func preface(before []string) (n int) {
	for _, line := range slices.Backward(before) {
		if !prefaceLine.MatchString(line) {
			break
		}
		n += len(line)
	}
	return n
}

var prefaceLine = regexp.MustCompile(`^\s*(//|/\*|\*[ /\n]|#[ \[]|@)`)

// extent is the length of the first of some lines, and of those that go on with it.
func extent(all []string) int {
	depth, n, blank := indentOf(all[0]), len(all[0]), 0
	for _, line := range all[1:] {
		switch rest := strings.TrimSpace(line); {
		case rest == "":
			blank += len(line)
		case indentOf(line) > depth,
			indentOf(line) == depth && blank == 0 && (strings.ContainsAny(rest[:1], "{}])") || rest == "where"):
			n, blank = n+blank+len(line), 0
		default:
			return n
		}
	}
	return n
}
