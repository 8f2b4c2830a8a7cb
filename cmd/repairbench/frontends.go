package main

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// frontEndKinds are the slips of markup and of modules. They are put only into a front end.
var frontEndKinds = []kind{
	{name: "missing closing tag", make: inMarkup(closingTag, func(*maker, string) string { return "" })},
	{name: "wrong tag", make: inMarkup(tagName, wrongTag)},
	{name: "unclosed tag", make: inMarkup(tagEnd, func(_ *maker, end string) string { return end[1:] })},
	{name: "attribute as in HTML", make: inMarkup(reactAttribute, asInHTML)},
	{name: "misspelt name in markup", make: inMarkup(markupName, func(m *maker, name string) string { return misspell(m.Rand, name) })},
	{name: "default or named import", make: inImports(importClause, otherForm)},
	{name: "type-only import", make: inImports(typeMark, func(*maker, string) string { return "" }), bySettings: true},
	{name: "import path", make: inImports(ownPath, strayPath)},
	{name: "Markdown fence", make: fenced},
}

// frontEnd names the framework of a project's files, if it has one.
func frontEnd(files tree) (name string) {
	for file := range files {
		switch ext := path.Ext(file); ext {
		case ".vue", ".svelte":
			return ext[1:]
		case ".tsx":
			name = "react"
		}
	}
	return name
}

// The first group of each pattern is what a slip changes.
var (
	closingTag     = regexp.MustCompile(`(?m)(^[ \t]*</[\w.-]+>\n)|(</[\w.-]+>)`)
	tagName        = regexp.MustCompile(`</([\w-]{2,})>|(?m)^\s*<([\w-]{2,})[\s>]`)
	tagEnd         = regexp.MustCompile(`(/>)|(?m)^\s*</?\w+(?: [^<>\n]*["}])?(>)`)
	reactAttribute = regexp.MustCompile(`\s(className|htmlFor|on[A-Z]\w+|tabIndex|autoComplete|autoFocus|maxLength|colSpan)=`)
	markupName     = regexp.MustCompile(`(?:\{\{ |[=>\s]\{|\{#\w+ |(?:\s[:@]|\sv-)[\w.:-]+=")!?([a-z]\w{2,})`)
	importClause   = regexp.MustCompile(`import (\w+|\{ \w+ \}) from ["'](?:\.|[@~$]\w*/)`)
	typeMark       = regexp.MustCompile(`(?:import|[{,])\s+(type )[{\w]`)
	ownPath        = regexp.MustCompile(`["']((?:\.\.?|[@~]|\$lib)/[^"']+)["']`)

	notMarkup = regexp.MustCompile(`(?s)<script.*?</script>|<style.*?</style>|<!--.*?-->`)
	styles    = regexp.MustCompile(`(?s)<style.*?</style>`)
)

func blank(text string) string { return strings.Repeat(" ", len(text)) }

func inMarkup(pattern *regexp.Regexp, change func(*maker, string) string) mutator {
	return func(m *maker, file string) breakage {
		if path.Ext(file) == ".ts" {
			return breakage{}
		}
		return m.atMatch(file, pattern.FindAllStringSubmatchIndex(notMarkup.ReplaceAllStringFunc(m.files[file], blank), -1), change)
	}
}

func inImports(pattern *regexp.Regexp, change func(*maker, string) string) mutator {
	return func(m *maker, file string) breakage {
		statements := m.imports.statement.FindAllStringIndex(m.files[file], -1)
		found := slices.DeleteFunc(pattern.FindAllStringSubmatchIndex(m.files[file], -1), func(at []int) bool {
			return !slices.ContainsFunc(statements, func(s []int) bool { return s[0] <= at[0] && at[0] < s[1] })
		})
		return m.atMatch(file, found, change)
	}
}

func (m *maker) atMatch(file string, found [][]int, change func(*maker, string) string) breakage {
	if len(found) == 0 || frontEnd(m.files) == "" {
		return breakage{}
	}
	at := slices.DeleteFunc(pick(m.Rand, found)[2:], func(offset int) bool { return offset < 0 })
	return m.splice(file, at[0], at[1], change(m, m.files[file][at[0]:at[1]]))
}

// wrongTag misspells a tag's name, or writes that of another element.
func wrongTag(m *maker, name string) string {
	if m.IntN(3) == 0 {
		return pick(m.Rand, []string{"div", "span", "section", "p"})
	}
	return misspell(m.Rand, name)
}

func asInHTML(_ *maker, name string) string {
	return strings.ToLower(strings.NewReplacer("className", "class", "htmlFor", "for").Replace(name))
}

func otherForm(_ *maker, clause string) string {
	if name := strings.Trim(clause, "{ }"); name != clause {
		return name
	}
	return "{ " + clause + " }"
}

// strayPath gives a path another case, extension or start.
func strayPath(m *maker, specifier string) string {
	dir, base := path.Split(specifier)
	head, tail, _ := strings.Cut(specifier, "/")
	switch m.IntN(3) {
	case 0:
		return dir + recase(m.Rand, base)
	case 1:
		if ext := path.Ext(base); ext != "" {
			return strings.TrimSuffix(specifier, ext)
		}
		return specifier + pick(m.Rand, []string{".jsx", ".tsx", ".ts"})
	}
	if head == ".." {
		return pick(m.Rand, []string{"../" + specifier, "./" + tail})
	}
	return pick(m.Rand, []string{"@", "~", "src"}) + "/" + tail
}

func fenced(m *maker, file string) breakage {
	if frontEnd(m.files) == "" {
		return breakage{}
	}
	text := m.files[file]
	return m.splice(file, 0, len(text), "```"+path.Ext(file)[1:]+"\n"+strings.TrimRight(text, "\n")+"\n```\n")
}
