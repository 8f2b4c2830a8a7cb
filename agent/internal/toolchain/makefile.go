package toolchain

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Makefiles are the names of a Makefile, in the order in which make looks for them.
var Makefiles = []string{"GNUmakefile", "makefile", "Makefile"}

// FreshMake is the environment that keeps from a make the flags of one that started selfrepair, such as -n or -i.
var FreshMake = []string{"MAKEFLAGS=", "MAKELEVEL="}

var (
	// makeRule matches a rule's targets and what follows them, and makeVariable the latter where it only sets a variable.
	makeRule     = regexp.MustCompile(`(?m)^([^\s#:=][^#:=\n]*)::?([^:=\n].*)?$`)
	makeVariable = regexp.MustCompile(`^\s*((export|override|private)\s+)*[\w.-]+\s*[:+?!]*=`)
	makeInclude  = regexp.MustCompile(`(?m)^(?:-|s)?include\s+([^#\n]+)`)
)

// HasTarget reports whether the text of a Makefile has a rule for a target.
func HasTarget(text, name string) bool {
	return slices.ContainsFunc(makeRule.FindAllStringSubmatch(text, -1), func(m []string) bool {
		return slices.Contains(strings.Fields(m[1]), name) && !makeVariable.MatchString(m[2])
	})
}

// ReadMakefile returns the text of a Makefile in a folder, followed by those that it includes by a plain name.
func ReadMakefile(dir, name string) string {
	var texts []string
	seen := map[string]bool{name: true}
	for names := []string{name}; len(names) > 0; names = names[1:] {
		texts = append(texts, Read(dir, names[0]))
		for _, m := range makeInclude.FindAllStringSubmatch(texts[len(texts)-1], -1) {
			for file := range strings.FieldsSeq(m[1]) {
				if filepath.IsLocal(file) && !seen[file] {
					names, seen[file] = append(names, file), true
				}
			}
		}
	}
	return strings.Join(texts, "\n")
}
