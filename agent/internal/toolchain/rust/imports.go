package rust

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
)

var (
	useLine  = regexp.MustCompile(`(?m)^use ([^;]*);.*\n`)
	preamble = regexp.MustCompile(`^\x{feff}?(?:(?://(?:[^/\n].*)?|#!\[[^\]]*\]|/\*(?s:.*?)\*/)?\r?\n)*`)
	addedUse = regexp.MustCompile(`(?m)^\s*use ([\w:#]+(?: as \w+)?);`)
	standard = regexp.MustCompile(`^(std|core|alloc)::`)
)

// bindings are what a file's top-level use declarations bring in. The module is the whole path.
func bindings(f *rules.File) (all []rules.Binding) {
	for _, m := range useLine.FindAllStringSubmatchIndex(f.Text, -1) {
		for _, path := range usePaths(f.Text[m[2]:m[3]]) {
			b := rules.Binding{Name: path[strings.LastIndexAny(path, ": ")+1:], Module: path, File: f}
			for _, t := range lex.Between(f.Tokens, m[2], m[3]) {
				if t.Text == b.Name {
					b.At = t.Start
				}
			}
			all = append(all, b)
		}
	}
	return all
}

// importMoves copies a use declaration of the crate. A relative path means something else in another module.
func importMoves(site *rules.Site, b rules.Binding) []rules.Move {
	if strings.HasPrefix(b.Module, "self::") || strings.HasPrefix(b.Module, "super::") ||
		!sameCrate(b.File.Path, site.Path) {
		return nil
	}
	move := site.ImportLine("use "+b.Module+";", useLine, preamble)
	move.Module = b.Module
	return []rules.Move{move}
}

// weighImports puts the imports first, the project's own before rustc's. rustc lists
// every item of the name in no useful order, so those cost the same and the checks choose.
// One that alone compiles needs no more evidence.
func weighImports(site *rules.Site, moves []rules.Move) []rules.Move {
	known, paths := map[string]bool{}, map[string]bool{}
	for i, m := range moves {
		for _, e := range m.Edits[site.Path] {
			if added := addedUse.FindStringSubmatch(e.New); added != nil && e.Start == e.End {
				moves[i] = m.Vouched()
				moves[i].Module, paths[added[1]] = added[1], true
				known[added[1]] = known[added[1]] || !m.FromTool
			}
		}
	}
	if len(paths) == 0 {
		return moves
	}
	c, first := site.Corpus(), rules.Sort(moves)[0].Cost-2
	core := usesCore(site)
	for _, m := range moves {
		// With a feature that links std, rustc names only that, and it would break the crate's other builds.
		if path := portable(m.Module, c); core && !paths[path] && path != "" {
			moves, paths[path] = append(moves, reimport(site, m, path)), true
		}
	}
	seen := map[string]bool{}
	moves = slices.DeleteFunc(moves, func(m rules.Move) bool {
		again := seen[m.Module] && m.Module != ""
		seen[m.Module] = true
		return again
	})
	for i, m := range moves {
		// The project's own way to write an item of the standard library goes before that item under another root.
		twin := standard.ReplaceAllString(m.Module, "std::")
		if core {
			twin = portable(twin, c)
		}
		switch {
		case m.Module == "" || twin != m.Module && paths[twin]:
		case known[m.Module]:
			moves[i].Cost = first
		case !borrowed(site, m.Module):
			moves[i].Cost = first + 1
		}
	}
	return weighReexports(site, rules.Sort(moves))
}

var ownRoot = regexp.MustCompile(`^(crate|super|self)::`)

// origin takes std, core and alloc for one, and so all paths to an item that the crate declares once.
func origin(site *rules.Site, path string) rules.Origin {
	if standard.MatchString(path) {
		return rules.Origin{Home: standard.ReplaceAllString(path, ""), Standard: true}
	}
	parts, declared := strings.Split(path, "::"), 0
	// A path that ends in a variant has a type before it.
	if ownRoot.MatchString(path) && parts[len(parts)-2] == strings.ToLower(parts[len(parts)-2]) {
		for _, f := range site.Corpus().Files {
			for i, t := range f.Tokens {
				if i > 0 && t.Text == site.Name.Text && slices.Contains(itemWords, f.Tokens[i-1].Text) &&
					sameCrate(f.Path, site.Path) {
					declared++
				}
			}
		}
	}
	if declared == 1 {
		return rules.Origin{Home: "crate"}
	}
	return rules.Origin{Home: path}
}

// roots returns the files at the top of a site's crate.
func roots(site *rules.Site) []*rules.File {
	return slices.DeleteFunc(slices.Clone(site.Corpus().Files), func(f *rules.File) bool {
		return path.Base(f.Path) != "lib.rs" && path.Base(f.Path) != "main.rs" || !sameCrate(f.Path, site.Path)
	})
}

// borrowed reports whether a path reaches an item through some module's own import, which nobody writes.
func borrowed(site *rules.Site, path string) bool {
	c, parts := site.Corpus(), strings.Split(path, "::")
	if len(parts) == 2 && parts[0] == "crate" {
		return slices.ContainsFunc(c.Bound(parts[1], site.File), func(b rules.Binding) bool {
			return slices.Contains(roots(site), b.File)
		})
	}
	return len(parts) > 2 && parts[0] == "crate" && parts[1] != "alloc" &&
		!slices.ContainsFunc(c.Files, func(f *rules.File) bool {
			return strings.Contains(f.Text, "mod "+parts[len(parts)-2]) ||
				strings.Contains(f.Text, "enum "+parts[len(parts)-2])
		})
}

// reimport is a move that adds an import, with another path in it.
func reimport(site *rules.Site, m rules.Move, path string) rules.Move {
	edits := slices.Clone(m.Edits[site.Path])
	for i := range edits {
		edits[i].New = strings.Replace(edits[i].New, "use "+m.Module+";", "use "+path+";", 1)
	}
	m.Title, m.Module, m.Edits = "import "+path, path, patch.Edits{site.Path: edits}
	return m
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
