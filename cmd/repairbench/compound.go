package main

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// severalSlips makes three slips of any kinds, each in a line of its own, in one file or more.
func severalSlips(m *maker, file string) breakage {
	all := tree{}
	for made, tries := 0, 0; made < 3; tries++ {
		if tries == 30 {
			return breakage{}
		}
		if m.IntN(3) == 0 {
			file = pick(m.Rand, m.subjects)
		}
		// Each is made in the original and merged by lines, since a broken file has no reliable tokens.
		b := pick(m.Rand, singleKinds[:sureKinds]).make(m, file)
		if b.broken == nil || strings.Count(b.broken[file], "\n") != strings.Count(m.files[file], "\n") {
			continue
		}
		was, now, merged := strings.Split(m.files[file], "\n"), strings.Split(b.broken[file], "\n"), strings.Split(cmp.Or(all[file], m.files[file]), "\n")
		for i := range was {
			if was[i] != now[i] && merged[i] == was[i] {
				merged[i] = now[i]
				made++
			}
		}
		all[file] = strings.Join(merged, "\n")
	}
	return breakage{broken: all}
}

var function = regexp.MustCompile(`(?m)^(?:export |pub |static \w+ )?(?:func|function|def|fn) (\w{4,})`)

// halfRename gives a function a longer name, and forgets about half of its uses.
func halfRename(m *maker, file string) breakage {
	declared := function.FindAllStringSubmatchIndex(m.files[file], -1)
	if len(declared) == 0 {
		return breakage{}
	}
	at := pick(m.Rand, declared)
	old := m.files[file][at[2]:at[3]]
	renamed := old + pick(m.Rand, []string{"s", "Item", "Value", "_impl"})
	b, forgotten := breakage{broken: tree{}, meant: tree{}}, 0
	for _, other := range slices.Sorted(maps.Keys(m.files)) {
		text := m.files[other]
		broken, meant := text, text
		for _, t := range slices.Backward(m.tokens(text)) {
			if t.text == old {
				meant = meant[:t.start] + renamed + meant[t.end:]
				if other == file && t.start == at[2] || notSubject.MatchString(other) || m.IntN(2) == 0 {
					broken = broken[:t.start] + renamed + broken[t.end:]
				} else {
					forgotten++
				}
			}
		}
		if meant != text {
			b.broken[other], b.meant[other] = broken, meant
		}
	}
	if forgotten == 0 {
		return breakage{}
	}
	return b
}

var (
	goFunction = regexp.MustCompile(`(?m)^func [^\n]*\{\n(?s:.*?)^\}\n`)
	goPackage  = regexp.MustCompile(`(?m)^package \w+\n`)
	goImport   = regexp.MustCompile(`(?m)^(?:\t|import )((?:(\w+) )?"(?:[^"\s]+/)?(\w+)")\n`)
)

// movedFunction cuts a Go function out to a new file of its package, and touches no import.
func movedFunction(m *maker, file string) breakage {
	text := m.files[file]
	functions := goFunction.FindAllStringIndex(text, -1)
	if m.name != "go" || len(functions) == 0 || strings.Contains(text, "go:build") {
		return breakage{}
	}
	at := pick(m.Rand, functions)
	moved, rest, head := text[at[0]:at[1]], text[:at[0]]+text[at[1]:], goPackage.FindString(text)+"\n"
	uses := func(text, name string) bool {
		all := m.tokens(text)
		return slices.ContainsFunc(all, func(t token) bool {
			return t.text == name && strings.HasPrefix(text[t.end:], ".") && !strings.HasSuffix(text[:t.start], ".")
		})
	}
	needed, tidied := "", rest
	for _, line := range goImport.FindAllStringSubmatch(text, -1) {
		if local := cmp.Or(line[2], line[3]); uses(moved, local) {
			if needed += "import " + line[1] + "\n"; !uses(rest, local) {
				tidied = strings.Replace(tidied, line[0], "", 1)
			}
		}
	}
	if needed == "" {
		return breakage{}
	}
	target := path.Join(path.Dir(file), "moved.go")
	return breakage{broken: tree{file: rest, target: head + moved}, meant: tree{file: tidied, target: head + needed + moved}}
}
