package rust

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/spell"
)

var (
	useLine  = regexp.MustCompile(`(?m)^use ([^;]*);.*\n`)
	preamble = regexp.MustCompile(`^\x{feff}?(?:(?://(?:[^/\n].*)?|#!\[[^\]]*\]|/\*(?s:.*?)\*/)?\r?\n)*`)
	addedUse = regexp.MustCompile(`(?m)^\s*use ([\w:#]+(?: as \w+)?);`)
	standard = regexp.MustCompile(`^(std|core|alloc)::`)
)

// imports returns the path for which a candidate adds a use declaration, if it does.
func imports(c rules.Candidate) string {
	for _, change := range c.Patch {
		if before, after := addedUse.FindAllStringSubmatch(change.Before, -1), addedUse.FindAllStringSubmatch(change.After, -1); len(after) > len(before) {
			for i, m := range after {
				if i == len(before) || before[i][1] != m[1] {
					return m[1]
				}
			}
		}
	}
	return ""
}

// weighImports puts the imports first, the project's own before rustc's. rustc lists
// every item of the name in no useful order, so those cost the same and the checks choose.
func weighImports(choice rules.Choice, c *rules.Corpus) rules.Choice {
	root, first := standardRoot(c), lowest(choice)-2
	if root == "core" {
		choice = withoutStd(choice, c)
	}
	var paths []string
	for _, candidate := range choice {
		paths = append(paths, imports(candidate))
	}
	// The project's own way to write an item of the standard library goes before that item under another root.
	known, seen := map[string]bool{}, map[string]bool{}
	for i, path := range paths {
		known[path] = known[path] || strings.HasPrefix(choice[i].Titles[0], "add use ")
	}
	for i, path := range paths {
		twin := standard.ReplaceAllString(path, "std::")
		if root == "core" {
			twin = portable(twin, c)
		}
		switch {
		case path == "" || seen[path]:
		case twin != path && slices.Contains(paths, twin):
		case known[path]:
			choice[i].Cost = first
		case borrowed(c, path):
		default:
			choice[i].Cost = first + 1
		}
		seen[path] = true
	}
	return weighReexports(choice.Sorted(), c)
}

// borrowed reports whether a path reaches an item through some module's own import, which nobody writes.
func borrowed(c *rules.Corpus, path string) bool {
	parts := strings.Split(path, "::")
	if len(parts) == 2 && parts[0] == "crate" {
		return slices.ContainsFunc(c.Files, func(f rules.File) bool {
			root := strings.HasSuffix("/"+f.Path, "/lib.rs") || strings.HasSuffix("/"+f.Path, "/main.rs")
			return root && sameCrate(f.Path, c.Files[0].Path) && slices.ContainsFunc(useLine.FindAllStringSubmatch(f.Text, -1), func(m []string) bool {
				return slices.ContainsFunc(usePaths(m[1]), func(own string) bool { return strings.HasSuffix(own, "::"+parts[1]) })
			})
		})
	}
	return len(parts) > 2 && parts[0] == "crate" && parts[1] != "alloc" && !slices.ContainsFunc(c.Files, func(f rules.File) bool {
		return strings.Contains(f.Text, "mod "+parts[len(parts)-2]) || strings.Contains(f.Text, "enum "+parts[len(parts)-2])
	})
}

// reimport is a candidate that adds an import, with another path in it.
func reimport(c rules.Candidate, path string) rules.Candidate {
	change, was := c.Patch[0], "use "+imports(c)+";"
	at := 0
	for at < len(change.Before) && change.Before[at] == change.After[at] {
		at++
	}
	at = strings.LastIndexByte(change.After[:at], '\n') + 1
	change.After = change.After[:at] + strings.Replace(change.After[at:], was, "use "+path+";", 1)
	c.Patch, c.Titles = patch.Of(change), []string{"import " + path}
	return c
}

// importMoves adds the use declaration that another file of the crate has for an unknown name.
func importMoves(site rules.Site) (all []rules.Move) {
	for _, f := range site.Corpus().Files[1:] {
		for _, m := range useLine.FindAllStringSubmatch(f.Text, -1) {
			for _, path := range usePaths(m[1]) {
				// A relative path means something else in another module.
				relative := strings.HasPrefix(path, "self::") || strings.HasPrefix(path, "super::")
				if !relative && sameCrate(f.Path, site.Problem.Path) && (strings.HasSuffix(path, "::"+site.Name.Text) || strings.HasSuffix(path, " as "+site.Name.Text)) {
					all = append(all, rules.ImportLine(site.Text, "use "+path+";", useLine, preamble))
				}
			}
		}
	}
	return all
}

// misimported reports whether the file imports, and never uses, a name like the unknown one. A second import would leave that slip in.
func misimported(site rules.Site) bool {
	return slices.ContainsFunc(syntax.Code(strings.Join(useLine.FindAllString(site.Text, -1), "")), func(t lex.Token) bool {
		_, near := spell.Near(t.Text, site.Name.Text)
		return near && site.Corpus().Count(t.Text) == 1
	})
}

// sameCrate goes by the folder that holds the sources. A test or an example names the library's items by another path.
func sameCrate(a, b string) bool {
	rootA, _, inA := strings.Cut("/"+a, "/src/")
	rootB, _, inB := strings.Cut("/"+b, "/src/")
	return inA == inB && (!inA || rootA == rootB)
}

// usePaths spells out each path of a use declaration's tree.
func usePaths(tree string) (paths []string) {
	prefixes, path := []string{""}, ""
	for _, t := range syntax.Code(tree + ",") {
		switch t.Text {
		case "{":
			prefixes = append(prefixes, path)
		case ",", "}":
			if path != "" && !strings.HasSuffix(path, "::") {
				paths = append(paths, strings.Replace(path, "::self", "", 1))
			}
			if path = prefixes[len(prefixes)-1]; t.Text == "}" && len(prefixes) > 1 {
				prefixes, path = prefixes[:len(prefixes)-1], ""
			}
		case "as":
			path += " as "
		default:
			path += t.Text
		}
	}
	return paths
}

// respellImport takes the last name of an unresolved import for a slip in one that the file uses.
func respellImport(site rules.Site) []rules.Move {
	own := site.Corpus().Files[0].Tokens
	path := lex.Between(own, site.Problem.Start, site.Problem.End)
	if i := slices.IndexFunc(path, func(t lex.Token) bool { return t.Text == "as" }); i >= 0 {
		path = path[:i]
	}
	if len(path) < 2 {
		return nil
	}
	last := path[len(path)-1]
	return rules.Respellings(last.Text, last.Start, lex.Texts(own))
}
