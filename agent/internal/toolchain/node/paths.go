package node

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/toolchain"
)

// A layout is where a project's modules lie, and how its imports name them. Aliases are learnt from those imports,
// since each of tsconfig, the bundler and the framework can make one.
type layout struct {
	// named finds files by the last part of a path that leads to them.
	named map[string][]string
	// aliases has the folder that the first part of a path stands for, as "@" does for "src".
	aliases map[string]string
	// packages are those that the manifest lists.
	packages map[string]string
	// aliased is how many more imports use an alias than not: of files in or under the importer's folder, and of others.
	aliased map[bool]int
}

func layoutOf(site *rules.Site) *layout { return rules.Derived(site.Corpus(), readLayout) }

func readLayout(c *rules.Corpus) *layout {
	l := &layout{named: map[string][]string{}, aliases: map[string]string{}, aliased: map[bool]int{}}
	text, _ := c.Tree.Read(toolchain.Nearest(c.Tree, path.Dir(c.Files[0].Path), "package.json"))
	manifest := parseManifest(text)
	l.packages = manifest.needs()
	maps.Copy(l.packages, manifest.PeerDependencies)
	for _, file := range c.Tree.Paths() {
		if f, _ := c.Tree.Stat(file); !f.Ignored && !toolchain.Vendored(file) {
			for _, name := range spellings(file) {
				l.named[path.Base(name)] = append(l.named[path.Base(name)], file)
			}
		}
	}
	votes := map[[2]string]int{}
	for _, f := range c.Files {
		for _, specifier := range specifiers(c, f) {
			head, tail, _ := strings.Cut(specifier, "/")
			if strings.HasPrefix(head, ".") || tail == "" || l.listed(specifier) || slices.Contains(builtins, head) {
				continue
			}
			for _, file := range l.named[path.Base(tail)] {
				if dir, ok := folderBefore(file, tail); ok {
					votes[[2]string{head, dir}]++
				}
			}
		}
	}
	// One import alone shows little, and may be the one that is wrong.
	for _, vote := range slices.SortedFunc(maps.Keys(votes), func(a, b [2]string) int {
		return cmp.Or(cmp.Compare(votes[a], votes[b]), cmp.Compare(b[1], a[1]))
	}) {
		if votes[vote] > 1 {
			l.aliases[vote[0]] = vote[1]
		}
	}
	for _, f := range c.Files {
		for _, specifier := range specifiers(c, f) {
			if target := l.resolve(f.Path, specifier); target != "" && strings.HasPrefix(specifier, ".") {
				l.aliased[under(f.Path, target)]--
			} else if target != "" {
				l.aliased[under(f.Path, target)]++
			}
		}
	}
	return l
}

// specifiers lists what a file's import statements name.
func specifiers(c *rules.Corpus, f *rules.File) (all []string) {
	for _, b := range c.Bindings(f) {
		if b.Module != "" {
			all = append(all, b.Module)
		}
	}
	return slices.Compact(all)
}

func (l *layout) listed(specifier string) bool {
	return l.packages[packageName.FindString(specifier)] != ""
}

func under(from, target string) bool { return !strings.HasPrefix(relative(from, target), "../") }

// spellings returns the paths by which an import may name a file, the shortest first.
func spellings(file string) []string {
	if !isScript(file) {
		return []string{file}
	}
	short := strings.TrimSuffix(stem(file), ".d")
	all := slices.Compact([]string{short, short + strings.Replace(strings.TrimSuffix(path.Ext(file), "x"), "t", "j", 1), file})
	if path.Base(short) == "index" {
		return append([]string{path.Dir(short)}, all...)
	}
	return all
}

// folderBefore returns the folder from which the end of a path leads to a file.
func folderBefore(file, tail string) (string, bool) {
	for _, name := range spellings(file) {
		if dir, ok := strings.CutSuffix("/"+name, "/"+tail); ok {
			return path.Clean("." + dir), true
		}
	}
	return "", false
}

// target returns the path in the project that a specifier names, whether or not anything is there.
func (l *layout) target(from, specifier string) (string, bool) {
	head, tail, _ := strings.Cut(specifier, "/")
	if strings.HasPrefix(head, ".") {
		return path.Join(path.Dir(from), specifier), true
	}
	dir, known := l.aliases[head]
	return path.Join(dir, tail), known
}

// resolve returns the file that a specifier names, or "".
func (l *layout) resolve(from, specifier string) string {
	target, known := l.target(from, specifier)
	for _, file := range l.named[path.Base(target)] {
		if known && slices.Contains(spellings(file), target) {
			return file
		}
	}
	return ""
}

// specifier names a path of the project as its imports usually do.
func (l *layout) specifier(from, target string) string {
	if l.aliased[true] > 0 || l.aliased[under(from, target)] > 0 {
		return l.byAlias(from, target)
	}
	return relative(from, target)
}

// byAlias names a path by the nearest alias, if one leads there.
func (l *layout) byAlias(from, target string) string {
	best, deepest := relative(from, target), -1
	for _, head := range slices.Sorted(maps.Keys(l.aliases)) {
		dir := l.aliases[head]
		if rest := relative(path.Join(dir, "_"), target); strings.HasPrefix(rest, "./") && len(dir) > deepest {
			best, deepest = path.Join(head, rest), len(dir)
		}
	}
	return best
}

func stem(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

func relative(from, target string) string {
	rel, _ := filepath.Rel(path.Dir(from), target) // both are relative to the project
	if rel = filepath.ToSlash(rel); rel != ".." && !strings.HasPrefix(rel, "../") {
		return "./" + rel
	}
	return rel
}
