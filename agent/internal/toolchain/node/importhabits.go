package node

import (
	"path"
	"regexp"
	"strings"

	"selfrepair/agent/internal/rules"
)

var testFile = regexp.MustCompile(`[._-](test|spec)\.|(^|/)(tests?|__tests__)/`)

// exportsType reports whether a binding is the declaration of a type.
func exportsType(b rules.Binding) bool { return b.Module == "" && strings.HasPrefix(b.Item, "type ") }

// marksTypes reports whether the project's habit is to import its types with "type".
func marksTypes(c *rules.Corpus) bool {
	types, plain, lead := map[string]bool{}, map[string]int{}, 0
	for _, f := range c.Files {
		for _, b := range c.Bindings(f) {
			switch {
			case exportsType(b):
				types[b.Name] = true
			case b.Module == "":
			case strings.HasPrefix(strings.TrimPrefix(b.Item, "{ "), "type "):
				lead++
			default:
				plain[b.Name]++
			}
		}
	}
	for name := range types {
		lead -= plain[name]
	}
	return lead > 0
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

// origin takes a module of Node's own for the same with "node:" and without.
func origin(site *rules.Site, specifier string) rules.Origin {
	if strings.HasPrefix(specifier, ".") {
		return site.OwnOrigin(module(site.Path, specifier))
	}
	return rules.Origin{Home: strings.TrimPrefix(specifier, "node:")}
}

// evidence weighs a module as the one that a file takes a name from, where an index file offers it too:
// 2 if a file in the same folder does so, and 1 if the name is declared there.
func evidence(site *rules.Site, specifier string) (weight int) {
	wanted := module(site.Path, specifier)
	for _, b := range site.Corpus().Bound(site.Name.Text, site.File) {
		beside := path.Dir(b.File.Path) == path.Dir(site.Path) &&
			testFile.MatchString(b.File.Path) == testFile.MatchString(site.Path)
		if b.Module == "" && module(".", "./"+b.File.Path) == wanted {
			weight |= 1
		} else if b.Module != "" && beside && module(b.File.Path, b.Module) == wanted {
			weight |= 2
		}
	}
	return weight
}

// writtenExtension is ".js" if the nearest file with a relative import ends it so, as Node's own resolution requires.
func writtenExtension(c *rules.Corpus) string {
	for _, f := range c.Files {
		for _, b := range c.Bindings(f) {
			if strings.HasPrefix(b.Module, ".") && path.Ext(b.Module) == ".js" {
				return ".js"
			} else if strings.HasPrefix(b.Module, ".") {
				return ""
			}
		}
	}
	return ""
}
