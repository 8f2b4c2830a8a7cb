package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"selfrepair/internal/ignore"
)

// The benchmark cuts source into tokens by itself. If it shared the product's
// tokeniser, a fault in that could hide in the score.

// A language is what the benchmark knows of one.
type language struct {
	name       string
	extensions []string
	token      *regexp.Regexp
	keywords   []string
	imports    importSyntax
	// importLine matches the whole lines of one import, which in Go may be part of a statement.
	importLine *regexp.Regexp
	// unusedImports are lines to add, where an unused one can fail a check.
	unusedImports []string
	// qualifiers are tokens whose loss is a simple mismatch.
	qualifiers []string
}

const (
	cComment  = `//[^\n]*|/\*(?s:.*?)\*/|`
	quoted    = `"(?:[^"\\\n]|\\.)*"|`
	apostroph = `'(?:[^'\\\n]|\\.)*'|`
	character = `'(?:[^'\\\n]|\\[^'\n]{1,9}|\\')'|`
	theRest   = `[\pL_$][\pL\d_$]*|\d[\w.]*|===|!==|[-+*/%&|^<>!=:]=|&&|\|\||->|=>|::|\+\+|--|\S`
)

var languages = []language{
	{"go", []string{".go"}, regexp.MustCompile(cComment + quoted + character + "`[^`]*`|" + theRest),
		strings.Fields("break case chan const continue default defer else for func if import interface map range return select struct switch type var"),
		goImports, regexp.MustCompile(`(?m)^(?:import |\t)(?:\w+ )?"[^"\s]+"\n`), []string{`"os"`, `"sort"`, `"time"`, `"errors"`}, []string{"&", "*"}},
	{"typescript", []string{".ts", ".tsx", ".vue", ".svelte"}, regexp.MustCompile(cComment + quoted + apostroph + "`(?:[^`\\\\]|\\\\(?s:.))*`|" + theRest),
		strings.Fields("async await break case catch class const continue default else export extends for from function if import interface let new return switch throw try type typeof while"),
		scriptImports, regexp.MustCompile(`(?m)^[ \t]*import [^"';()=]* from [^\n]*\n`), nil, []string{"await"}},
	{"python", []string{".py"}, regexp.MustCompile(`#[^\n]*|"""(?s:.*?)"""|'''(?s:.*?)'''|` + quoted + apostroph + theRest),
		strings.Fields("and assert async await break class continue def elif else except finally for from if import lambda not raise return try while with yield None True False"),
		pythonImports, regexp.MustCompile(`(?m)^(?:import [\w.]+|from [\w.]+ import (?:[\w, ]+|\([\w,\s]+\)))\n`), []string{"import glob", "import shutil"}, []string{"await"}},
	{"rust", []string{".rs"}, regexp.MustCompile(cComment + `r#"(?s:.*?)"#|"(?:[^"\\]|\\(?s:.))*"|` + character + theRest),
		strings.Fields("break const continue else enum fn for if impl let loop match mod mut pub return static struct trait type use where while"),
		rustImports, regexp.MustCompile(`(?m)^use [^;]*;\n`), []string{"use std::net::Ipv6Addr;"}, []string{"&", "*", "mut"}},
	{"c", []string{".c", ".h", ".cc", ".cpp", ".hpp"}, regexp.MustCompile(cComment + quoted + character + theRest),
		strings.Fields("break case char const continue default double else enum for if int return sizeof static struct switch typedef unsigned void while"),
		cImports, regexp.MustCompile(`(?m)^#include [^\n]*\n`), nil, []string{"&", "*"}},
	{"java", []string{".java"}, regexp.MustCompile(cComment + quoted + character + theRest),
		strings.Fields("boolean break case catch class continue else extends final for if import int new private public return static switch throw try void while"),
		javaImports, regexp.MustCompile(`(?m)^import [^\n]*;\n`), nil, nil},
}

func languageNamed(name string) *language {
	return &languages[slices.IndexFunc(languages, func(l language) bool { return l.name == name })]
}

type token struct {
	text       string
	start, end int
}

func (l *language) tokens(text string) (all []token) {
	for _, at := range l.token.FindAllStringIndex(text, -1) {
		t := text[at[0]:at[1]]
		if !strings.HasPrefix(t, "//") && !strings.HasPrefix(t, "/*") && (t[0] != '#' || l.name != "python") || l.name == "python" && t[0] == '/' {
			all = append(all, token{t, at[0], at[1]})
		}
	}
	return all
}

func (l *language) words(text string) (all []string) {
	for _, t := range l.tokens(text) {
		all = append(all, t.text)
	}
	return all
}

func (l *language) bindings(statement string) []string { return l.imports.bindings(l.words(statement)) }

// essence is what must be as it was for a file to count as restored: the tokens
// of its code in order, and what it imports, in any order and grouping.
func (l *language) essence(text string) string {
	var imported []string
	var rest strings.Builder
	done := 0
	for _, at := range l.imports.statement.FindAllStringIndex(text, -1) {
		// An include means something else under another condition.
		under := ""
		if l.name == "c" {
			under = strings.Join(openConditions(text[:at[0]]), " ")
		}
		for _, binding := range l.bindings(text[at[0]:at[1]]) {
			imported = append(imported, binding+under)
		}
		rest.WriteString(text[done:at[0]])
		done = at[1]
	}
	slices.Sort(imported)
	return strings.Join(slices.Concat(imported, l.laidOut(rest.String()+text[done:])), "\x00")
}

var condition = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*(if|el|endif).*`)

func openConditions(text string) (open []string) {
	for _, m := range condition.FindAllStringSubmatch(text, -1) {
		if m[1] != "if" && len(open) > 0 {
			open = open[:len(open)-1]
		}
		if m[1] != "endif" {
			open = append(open, m[0])
		}
	}
	return open
}

// laidOut is words with the layout that has a meaning: where a statement starts
// in Python and how deep, and the end of a line after a bare return.
func (l *language) laidOut(text string) (all []string) {
	depth, last := 0, token{}
	for _, t := range l.tokens(text) {
		gap := text[last.end:t.start]
		if i := strings.LastIndexByte(gap, '\n'); i >= 0 && l.name == "python" && depth == 0 && last.text != "" {
			all = append(all, gap[i:])
		} else if i >= 0 && last.text == "return" && (l.name == "go" || l.name == "typescript") && t.text != "}" {
			all = append(all, "\n")
		}
		if len(t.text) == 1 {
			depth += strings.Count("([{", t.text) - strings.Count(")]}", t.text)
		}
		all, last = append(all, l.unquoted(t.text)), t
	}
	return all
}

// unquoted spells a string one way, where either kind of quote makes the same one.
func (l *language) unquoted(t string) string {
	if l.name != "python" && l.name != "typescript" || !isString(nil, "", t) {
		return t
	}
	return `"` + strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `"`).Replace(t[1:len(t)-1]) + `"`
}

var (
	name = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// notSubject matches tests, examples and generated code, in which no slip is put.
	notSubject = regexp.MustCompile(`(?i)(^|/)([._][^/]*|tests?|__tests__|testdata|examples?|bench\w*|docs?|vendor|fuzz|scripts|tools)/|[._](test|spec|gen|config|d)\.|(^|/)(test_|setup\.py|conftest|build\.rs)`)
)

func isName(text string) bool { return name.MatchString(text) }

// A tree is source files by their paths.
type tree map[string]string

// readTree returns the language that most of a project is in, and its files in that language.
func readTree(root string) (*language, tree) {
	trees, best := make([]tree, len(languages)), 0
	ignore.Walk(root, ignore.At(root, root), func(dir string, files []string) bool {
		for _, file := range files {
			i := slices.IndexFunc(languages, func(l language) bool { return slices.Contains(l.extensions, filepath.Ext(file)) })
			rel, _ := filepath.Rel(root, filepath.Join(dir, file))
			if data, err := os.ReadFile(filepath.Join(dir, file)); i >= 0 && err == nil {
				if trees[i] == nil {
					trees[i] = tree{}
				}
				if trees[i][filepath.ToSlash(rel)] = string(data); len(trees[i]) > len(trees[best]) {
					best = i
				}
			}
		}
		return true
	})
	return &languages[best], trees[best]
}
