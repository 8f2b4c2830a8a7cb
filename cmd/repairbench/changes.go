package main

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

// changeKinds alter one declaration and none of its uses. Only the version before says what they mean.
var changeKinds = []kind{
	{name: "change: renamed", make: renamedDeclaration, compound: true, byHistory: true},
	{name: "change: parameters reordered", make: onFunction(swapFirstTwo), compound: true, byHistory: true},
	{name: "change: parameter added", make: onFunction(addLast), compound: true, byHistory: true},
	{name: "change: parameter removed", make: removedParameter, compound: true, byHistory: true},
}

// soleDeclaration picks a name that a file declares, and its token there. Nothing else in the project declares it,
// and it has a capital, as few variables do. So its tokens are most likely all its own.
func (m *maker) soleDeclaration(file string) (token, bool) {
	var found []token
	offset := 0
	for line := range strings.Lines(m.files[file]) {
		for _, name := range declared(file, []string{strings.TrimRight(line, "\r\n")}) {
			i := slices.IndexFunc(m.tokens(line), func(t token) bool { return t.text == name })
			if i >= 0 && len(name) > 3 && strings.ContainsFunc(name, unicode.IsUpper) {
				found = append(found, token{name, offset + m.tokens(line)[i].start, offset + m.tokens(line)[i].end})
			}
		}
		offset += len(line)
	}
	if len(found) == 0 {
		return token{}, false
	}
	t, times := pick(m.Rand, found), 0
	for other, text := range m.files {
		for line := range strings.Lines(text) {
			if strings.Contains(line, t.text) && slices.Contains(declared(other,
				[]string{strings.TrimRight(line, "\r\n")}), t.text) {
				times++
			}
		}
	}
	return t, times == 1 && slices.Contains(m.code(file), t)
}

// everywhere returns the files in which an edit does something at the tokens of a name.
func (m *maker) everywhere(name string, edit func(file, text string, at token) string) tree {
	changed := tree{}
	for _, file := range slices.Sorted(maps.Keys(m.files)) {
		text := m.files[file]
		if !strings.Contains(text, name) {
			continue
		}
		for _, t := range slices.Backward(m.tokens(text)) {
			if t.text == name {
				text = edit(file, text, t)
			}
		}
		if text != m.files[file] {
			changed[file] = text
		}
	}
	return changed
}

func renamedDeclaration(m *maker, file string) breakage {
	t, ok := m.soleDeclaration(file)
	if !ok {
		return breakage{}
	}
	name := pick(m.Rand, []string{"harbourLight", "meadowPath", "copperKettle"})
	if unicode.IsUpper(rune(t.text[0])) {
		name = strings.ToUpper(name[:1]) + name[1:]
	}
	b := m.splice(file, t.start, t.end, name)
	b.meant = m.everywhere(t.text, func(_, text string, at token) string { return text[:at.start] + name + text[at.end:] })
	return b
}

// A listEdit changes the parameters of a declaration, or the arguments of a call. It returns nil if it cannot.
type listEdit func(m *maker, items []string, declares bool) []string

// onFunction edits the parameters of a function, and for what is meant all of its calls too.
func onFunction(edit listEdit) mutator {
	return func(m *maker, file string) breakage {
		t, ok := m.soleDeclaration(file)
		if !ok || m.name != "go" && m.name != "typescript" {
			return breakage{}
		}
		broken := m.relist(m.files[file], t, true, edit)
		if broken == m.files[file] {
			return breakage{}
		}
		return breakage{broken: tree{file: broken}, meant: m.everywhere(t.text, func(other, text string, at token) string {
			return m.relist(text, at, other == file && at == t, edit)
		})}
	}
}

// relist edits the list in the brackets after a name.
func (m *maker) relist(text string, name token, declares bool, edit listEdit) string {
	rest := text[name.end:]
	if !strings.HasPrefix(rest, "(") {
		return text
	}
	var items []string
	depth, start := 0, 1
	for _, t := range m.tokens(rest) {
		if len(t.text) == 1 {
			depth += strings.Count("([{", t.text) - strings.Count(")]}", t.text)
		}
		if depth == 1 && t.text == "," || depth == 0 {
			items, start = append(items, rest[start:t.start]), t.end
		}
		if depth == 0 {
			break
		}
	}
	tail := ""
	if n := len(items); n > 0 && strings.TrimSpace(items[n-1]) == "" {
		items, tail = items[:n-1], strings.Repeat(",", min(n-1, 1))+items[n-1]
	}
	if items = edit(m, items, declares); items == nil || depth != 0 {
		return text
	}
	return text[:name.end+1] + strings.Join(items, ",") + tail + rest[start-1:]
}

func swapFirstTwo(m *maker, items []string, declares bool) []string {
	if len(items) < 2 || declares && (len(m.words(items[0])) < 2 || len(m.words(items[1])) < 2) {
		return nil
	}
	items[0], items[1] = items[1], items[0]
	return items
}

func addLast(m *maker, items []string, declares bool) []string {
	if !declares {
		return append(items, " false")
	}
	return append(items, map[string]string{"go": " leniently bool", "typescript": " leniently: boolean"}[m.name])
}

// removedParameter starts from a version in which a function has one more, and takes that from its declaration.
func removedParameter(m *maker, file string) breakage {
	added := onFunction(addLast)(m, file)
	if added.broken == nil {
		return added
	}
	broken := maps.Clone(added.meant)
	for _, parameter := range addLast(m, nil, true) {
		broken[file] = strings.NewReplacer(","+parameter, "", parameter, "").Replace(broken[file])
	}
	return breakage{before: added.meant, broken: broken}
}
