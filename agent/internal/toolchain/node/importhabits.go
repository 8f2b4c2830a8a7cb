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
func module(l *layout, file, specifier string) string {
	if own := l.resolve(file, specifier); own != "" {
		return "./" + own
	} else if target, own := l.target(file, specifier); own {
		return "./" + target
	}
	return specifier
}

// origin takes a module of Node's own for the same with "node:" and without.
func origin(site *rules.Site, specifier string) rules.Origin {
	if own := module(layoutOf(site), site.Path, specifier); strings.HasPrefix(own, ".") {
		return site.OwnOrigin(own)
	}
	return rules.Origin{Home: strings.TrimPrefix(specifier, "node:")}
}

// evidence weighs a module as the one that a file takes a name from, where others offer it too: 4 if a file in
// the same folder does so, 2 if another does and it is no index above the file, and 1 if the name is declared there or the manifest lists it.
func evidence(site *rules.Site, specifier string) (weight int) {
	l := layoutOf(site)
	wanted := module(l, site.Path, specifier)
	if l.listed(specifier) {
		weight = 1
	}
	for _, b := range site.Corpus().Bound(site.Name.Text, site.File) {
		beside := path.Dir(b.File.Path) == path.Dir(site.Path) &&
			testFile.MatchString(b.File.Path) == testFile.MatchString(site.Path)
		switch {
		case b.Module == "" && "./"+b.File.Path == wanted:
			weight |= 1
		case b.Module == "" || module(l, b.File.Path, b.Module) != wanted:
		case beside:
			weight |= 4
		case !testFile.MatchString(b.File.Path) && !strings.HasPrefix(site.Path, path.Dir(strings.TrimPrefix(wanted, "./"))+"/"):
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
			} else if strings.HasPrefix(b.Module, ".") && path.Ext(b.Module) == "" {
				return ""
			}
		}
	}
	return ""
}
