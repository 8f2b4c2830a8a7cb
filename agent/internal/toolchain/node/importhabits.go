package node

import (
	"path"
	"regexp"
	"strings"

	"selfrepair/agent/internal/rules"
)

var (
	exportedType = regexp.MustCompile(`(?m)^export\s+(?:declare\s+)?(?:type|interface)\s+([\pL\d_$]+)`)
	testFile     = regexp.MustCompile(`[._-](test|spec)\.|(^|/)(tests?|__tests__)/`)
)

// exporter matches the declaration that exports a name. Its group is set for a type.
func exporter(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^export\s+(?:async\s+|abstract\s+)?(?:(type|interface)|function\*?|class|enum|const|let|var)\s+` + regexp.QuoteMeta(name) + `[^\w$]`)
}

// markedTypes returns the project's exported types if its habit is to import them with "type", and otherwise none.
func markedTypes(c *rules.Corpus) map[string]bool {
	types, lead := map[string]bool{}, 0
	for _, f := range c.Files {
		for _, m := range exportedType.FindAllStringSubmatch(f.Text, -1) {
			types[m[1]] = true
		}
	}
	for _, f := range c.Files {
		for _, m := range importStatement.FindAllStringSubmatch(f.Text, -1) {
			for _, part := range clausePart.FindAllStringSubmatch(m[2], -1) {
				if m[1] != "" || strings.HasPrefix(part[0], "type ") {
					lead++
				} else if types[part[1]] {
					lead--
				}
			}
		}
	}
	if lead <= 0 {
		return nil
	}
	return types
}

// module names what a specifier in a file refers to, the same from whichever file.
func module(file, specifier string) string {
	if !strings.HasPrefix(specifier, ".") {
		return specifier
	}
	target := path.Join(path.Dir(file), specifier)
	if strings.HasSuffix(target, "js") || strings.HasSuffix(target, "ts") {
		target = stem(target)
	}
	return "./" + strings.TrimSuffix(target, "/index")
}

// evidence weighs a module as the one that a file takes a name from, where an index file offers it too:
// 2 if a file in the same folder does so, and 1 if the name is declared there.
func evidence(c *rules.Corpus, file, name, specifier string) (weight int) {
	wanted, declares := module(file, specifier), exporter(name)
	for _, f := range c.Files[1:] {
		if module(".", "./"+f.Path) == wanted && declares.MatchString(f.Text) {
			weight |= 1
		}
		if path.Dir(f.Path) != path.Dir(file) || testFile.MatchString(f.Path) != testFile.MatchString(file) {
			continue
		}
		for _, m := range importStatement.FindAllStringSubmatch(f.Text, -1) {
			if clauseFor(m[2], name) != "" && module(f.Path, m[4]) == wanted {
				weight |= 2
			}
		}
	}
	return weight
}

// writesJS reports whether the nearest file with a relative import ends it in ".js", as Node's own resolution requires.
func writesJS(c *rules.Corpus) bool {
	for _, f := range c.Files {
		for _, m := range importStatement.FindAllStringSubmatch(f.Text, -1) {
			if strings.HasPrefix(m[4], ".") {
				return path.Ext(m[4]) == ".js"
			}
		}
	}
	return false
}
