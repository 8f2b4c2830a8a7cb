package python

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/problem"
)

var features = strings.Fields("annotations division print_function absolute_import unicode_literals generator_stop")

// moduleMoves respells a future feature, or the last part of a module's path.
func moduleMoves(site *rules.Site) []rules.Move {
	p, names := site.Problem, features
	if p.Category == problem.UnknownModule && strings.Contains(p.Symbol, ".") {
		names = site.Corpus().Modules()
	} else if p.Owner != "future" {
		return nil
	}
	for _, t := range site.Line() {
		if t.Text == p.Symbol[strings.LastIndexByte(p.Symbol, '.')+1:] {
			return site.Respellings(t.Text, t.Start, names)
		}
	}
	return nil
}

// The costs of an import, by the evidence for it. All are below that of a respelling.
const (
	copiedCost = iota - 3
	definedCost
	standardCost
)

func standard(site *rules.Site) (all []rules.Binding) {
	name := site.Name.Text
	if slices.Contains(standardModules, name) && strings.HasPrefix(site.Text[site.Name.End():], ".") {
		all = append(all, rules.Binding{Name: name, Module: name})
	}
	for _, module := range slices.Sorted(maps.Keys(standardNames)) {
		if slices.Contains(strings.Fields(standardNames[module]), name) {
			all = append(all, rules.Binding{Name: name, Module: module, Item: name})
		}
	}
	return all
}

func importMoves(site *rules.Site, b rules.Binding) []rules.Move {
	cost, tests := copiedCost, b.File != nil && testName.MatchString(b.File.Path)
	switch {
	case b.Module == "" && tests, misfits(site, b):
		return nil
	case b.Module == "":
		file := strings.TrimSuffix(b.File.Path, path.Ext(b.File.Path))
		b.Module, cost = moduleFrom(site, strings.TrimSuffix(file, "/__init__")), definedCost
	case strings.HasPrefix(b.Module, "."):
		below := strings.TrimLeft(b.Module, ".")
		up := strings.Repeat("../", len(b.Module)-len(below)-1)
		b.Module = moduleFrom(site, path.Join(path.Dir(b.File.Path), up, strings.ReplaceAll(below, ".", "/")))
	case b.Item != "" && group(b.Module) == otherGroup:
		// A module of the site's own package is written as the site's file would, whatever the neighbour does.
		top, _, _ := strings.Cut(b.Module, ".")
		if at := strings.Index("/"+site.Path, "/"+top+"/"); at >= 0 && isPackage(site, site.Path[:at]+top) {
			b.Module = moduleFrom(site, site.Path[:at]+strings.ReplaceAll(b.Module, ".", "/"))
		}
	}
	// A test imports the package's public face, which the package itself must not.
	if b.File == nil || tests && group(b.Module) != standardGroup {
		cost = standardCost
	}
	move := addImport(site, b)
	move.Cost, move.Module = cost, b.Module
	return []rules.Move{move}
}

// misfits tells a standard module from its member of the same name, such as datetime, by what is selected from it.
func misfits(site *rules.Site, b rules.Binding) bool {
	members := strings.Fields(standardNames[b.Module])
	if b.Module != b.Name || !slices.Contains(members, b.Name) {
		return false
	}
	member, _, _ := strings.Cut(selected(site.Tokens[site.Index(site.Name.End()):]), ".")
	return slices.Contains(members, member) == (b.Item != "")
}

// origin knows that typing only passes on what collections.abc has.
func origin(site *rules.Site, module string) rules.Origin {
	if module == "typing" || module == "typing_extensions" {
		module = "collections.abc"
	}
	top, _, _ := strings.Cut(module, ".")
	if group(module) == standardGroup {
		return rules.Origin{Home: module, Standard: true}
	} else if top == "" || slices.Contains(site.Corpus().Modules(), top) {
		return site.OwnOrigin(module)
	}
	return rules.Origin{Home: module}
}

// moduleFrom names the module at a path as the site's file would: relatively within a package that has that habit.
func moduleFrom(site *rules.Site, target string) string {
	top := path.Dir(target)
	for top != "." && isPackage(site, top) {
		top = path.Dir(top)
	}
	absolute := strings.TrimPrefix(target, top+"/")
	pkg := path.Join(top, strings.Split(absolute, "/")[0])
	if !strings.HasPrefix(site.Path, pkg+"/") || !prefersRelative(site, pkg) {
		return strings.ReplaceAll(absolute, "/", ".")
	}
	return relativeModule(site.Path, target)
}

func relativeModule(file, target string) string {
	dots, dir := ".", path.Dir(file)
	for ; dir != "." && !strings.HasPrefix(target+"/", dir+"/"); dir = path.Dir(dir) {
		dots += "."
	}
	return dots + strings.ReplaceAll(strings.TrimPrefix(strings.TrimPrefix(target, dir), "/"), "/", ".")
}

func isPackage(site *rules.Site, dir string) bool {
	return slices.ContainsFunc(site.Corpus().Files, func(f *rules.File) bool { return f.Path == dir+"/__init__.py" })
}

// prefersRelative says how the site's file mostly imports from its own package, or else how the package's files do.
func prefersRelative(site *rules.Site, pkg string) bool {
	own, all := 0, 0
	for _, f := range site.Corpus().Files {
		if !strings.HasPrefix(f.Path, pkg+"/") {
			continue
		}
		lead := 0
		for _, b := range imported(site.Corpus(), f) {
			if top, _, _ := strings.Cut(b.Module, "."); top == "" {
				lead++
			} else if top == path.Base(pkg) {
				lead--
			}
		}
		all += cmp.Compare(lead, 0)
		if f == site.File {
			own = lead
		}
	}
	return cmp.Or(own, all) > 0
}
