package main

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// someImport returns the range of the lines of one of a file's imports, or nil.
func (m *maker) someImport(file string) []int {
	text := m.files[file]
	statements := m.imports.statement.FindAllStringIndex(text, -1)
	// An import under an attribute is passed over, or the attribute would fall to the next item.
	found := slices.DeleteFunc(m.importLine.FindAllStringIndex(text, -1), func(at []int) bool {
		return !slices.ContainsFunc(statements, func(s []int) bool {
			return s[0] <= at[0] && at[0] < s[1] && !strings.HasPrefix(text[s[0]:], "#[")
		})
	})
	if len(found) == 0 {
		return nil
	}
	return pick(m.Rand, found)
}

// listedName matches a name that a comma parts from the next in an import's list.
var listedName = regexp.MustCompile(`(?:[{(,]|import)\s*((?:type )?\w+,\s*)`)

// missingImport drops a whole import, or one name of its list: always so if the list takes several lines.
func missingImport(m *maker, file string) breakage {
	at := m.someImport(file)
	if at == nil {
		return breakage{}
	}
	statement := m.files[file][at[0]:at[1]]
	var names [][]int
	for from := 0; ; {
		found := listedName.FindStringSubmatchIndex(statement[from:])
		if found == nil {
			break
		}
		names, from = append(names, []int{from + found[2], from + found[3]}), from+found[2]
	}
	if names != nil && len(m.bindings(statement)) > 1 && (strings.Count(statement, "\n") > 1 || m.IntN(2) == 0) {
		one := pick(m.Rand, names)
		return m.splice(file, at[0]+one[0], at[0]+one[1], "")
	}
	return m.splice(file, at[0], at[1], "")
}

func unusedImport(m *maker, file string) breakage {
	at := m.someImport(file)
	if at == nil {
		return breakage{}
	}
	text := m.files[file]
	beside, lines := text[at[0]:at[1]], m.unusedImports
	switch m.name {
	case "typescript":
		lines = m.siblingImports(file, beside)
	case "java":
		// javac accepts any unused import but that of a class that is gone.
		lines = []string{beside[:strings.LastIndex(beside, ".")+1] + "Obsolete;"}
	}
	if len(lines) == 0 {
		return breakage{}
	}
	line := pick(m.Rand, lines)
	if strings.Contains(text, line) {
		return breakage{}
	}
	if m.name == "go" && beside[0] == '\t' {
		line = "\t" + line
	} else if m.name == "go" {
		line = "import " + line
	}
	return m.splice(file, at[1], at[1], line+"\n")
}

var exported = regexp.MustCompile(`(?m)^export (?:async )?(type |function |const |class )(\w+)`)

// siblingImports are valid TypeScript imports that a file has no use for, in the style of one that it has.
// They are of the project's own files, since Node's modules may have no types installed.
func (m *maker) siblingImports(file, like string) (lines []string) {
	quote, suffix := `"`, ""
	if strings.Contains(like, "'") {
		quote = "'"
	}
	if strings.Contains(m.files[file], ".js"+quote) {
		suffix = ".js"
	}
	end := strings.TrimSpace(like[strings.LastIndex(like, quote)+1:])
	for _, other := range slices.Sorted(maps.Keys(m.files)) {
		if path.Dir(other) != path.Dir(file) || notSubject.MatchString(other) || !strings.HasPrefix(path.Ext(other), ".ts") {
			continue
		}
		for _, e := range exported.FindAllStringSubmatch(m.files[other], -1) {
			clause := "{ " + e[2] + " }"
			if e[1] == "type " {
				clause = e[1] + clause
			}
			if !strings.Contains(m.files[file], e[2]) {
				lines = append(lines, "import "+clause+" from "+quote+"./"+strings.TrimSuffix(path.Base(other), path.Ext(other))+suffix+quote+end)
			}
		}
	}
	return lines
}

var (
	namesakes = strings.NewReplacer(`"math/rand"`, `"crypto/rand"`, `"crypto/rand"`, `"math/rand"`, `"text/template"`, `"html/template"`, `"text/scanner"`, `"go/scanner"`)
	longWord  = regexp.MustCompile(`[A-Za-z]{3,}`)
)

// wrongImport takes a package of the same name where there is one, and otherwise misspells the import's last word.
// In TypeScript that is of the path, so half of the time it is the last word before "from" instead.
func wrongImport(m *maker, file string) breakage {
	at := m.someImport(file)
	if at == nil {
		return breakage{}
	}
	line := m.files[file][at[0]:at[1]]
	if m.name == "typescript" && m.IntN(2) == 0 {
		line = line[:strings.LastIndex(line, " from ")]
	}
	if words := longWord.FindAllStringIndex(line, -1); namesakes.Replace(line) == line && len(words) > 0 {
		last := words[len(words)-1]
		return m.splice(file, at[0]+last[0], at[0]+last[1], misspell(m.Rand, line[last[0]:last[1]]))
	}
	return m.splice(file, at[0], at[0]+len(line), namesakes.Replace(line))
}
