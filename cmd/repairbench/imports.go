package main

import (
	"regexp"
	"slices"
	"strings"
)

// An importSyntax reads a language's top-level imports, so that the score does not depend on how they are grouped.
type importSyntax struct {
	statement *regexp.Regexp
	// bindings spells out, from a statement's tokens, each thing that it imports, with its source and its local name.
	bindings func(words []string) []string
}

var (
	goImports     = importSyntax{regexp.MustCompile(`(?m)^import \((?s:.*?)\)$|^import [^\n]*`), goBindings}
	scriptImports = importSyntax{regexp.MustCompile(`(?m)^[ \t]*import\s[^"';()=]*["'][^"'\n]*["'];?`), scriptBindings}
	pythonImports = importSyntax{regexp.MustCompile(`(?m)^(?:from \S+ )?import (?:\([^)]*\)|(?:\\\n|[^\n])*)`), pythonBindings}
	rustImports   = importSyntax{regexp.MustCompile(`(?m)^(?:#\[[^\n]*\]\n)*use [^;]*;`), rustBindings}
	cImports      = importSyntax{regexp.MustCompile(`(?m)^#include [^\n]*`), oneBinding}
	javaImports   = importSyntax{regexp.MustCompile(`(?m)^import [^\n;]*;`), oneBinding}
)

func spaced(words []string) string { return strings.Join(words, " ") }

func oneBinding(words []string) []string { return []string{spaced(words)} }

// items cuts a list at the commas outside its braces.
func items(words []string) (all [][]string) {
	depth, start := 0, 0
	for i, w := range append(slices.Clip(words), ",") {
		switch {
		case w == "{":
			depth++
		case w == "}":
			depth--
		case w == "," && (depth == 0 || i == len(words)):
			if i > start {
				all = append(all, words[start:i:i])
			}
			start = i + 1
		}
	}
	return all
}

func without(words []string, marks ...string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(w string) bool { return slices.Contains(marks, w) })
}

func goBindings(words []string) (all []string) {
	alias := ""
	for _, w := range without(words[1:], "(", ")", ";") {
		if w[0] == '"' {
			all, alias = append(all, alias+w), ""
		} else {
			alias += w
		}
	}
	return all
}

// scriptBindings keeps "type" with each name that it covers: an import that is erased is not the same as one that runs.
func scriptBindings(words []string) (all []string) {
	words = without(words[1:], ";")
	if len(words) < 3 {
		return []string{strings.Trim(spaced(words), `"'`)}
	}
	from, clause, erased := strings.Trim(words[len(words)-1], `"'`), words[:len(words)-2], ""
	if len(clause) > 1 && clause[0] == "type" {
		clause, erased = clause[1:], "type "
	}
	for _, item := range items(clause) {
		if item[0] != "{" {
			all = append(all, from+" whole "+erased+spaced(item))
			continue
		}
		named := items(without(item, "{", "}"))
		for _, one := range named {
			all = append(all, from+" named "+erased+spaced(one))
		}
		if named == nil {
			all = append(all, from)
		}
	}
	return all
}

func pythonBindings(words []string) (all []string) {
	at := slices.Index(words, "import") + 1
	for _, item := range items(without(words[at:], "(", ")", `\`)) {
		all = append(all, spaced(words[:at])+" "+spaced(item))
	}
	return all
}

// rustBindings keeps the attributes with each path, since they may say when it is imported.
func rustBindings(words []string) []string {
	at := slices.Index(words, "use") + 1
	return usePaths(words[:at], without(words[at:], ";"))
}

func usePaths(prefix, tree []string) (all []string) {
	if open := slices.Index(tree, "{"); open >= 0 && tree[len(tree)-1] == "}" {
		for _, item := range items(tree[open+1 : len(tree)-1]) {
			all = append(all, usePaths(slices.Concat(prefix, tree[:open]), item)...)
		}
	}
	if all != nil {
		return all
	}
	if len(tree) > 0 && tree[0] == "self" && prefix[len(prefix)-1] == "::" {
		prefix, tree = prefix[:len(prefix)-1], tree[1:]
	}
	return []string{spaced(slices.Concat(prefix, tree))}
}
