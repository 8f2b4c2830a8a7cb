package python

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
)

var (
	undefined   = regexp.MustCompile("Undefined name `|['\"] is not defined")
	lostModule  = regexp.MustCompile(`(?:No module named|for module named|Import) ['"][\w.]*\.(\w+)['"]`)
	lostFeature = regexp.MustCompile(`future feature (\w+) is not defined`)
	features    = strings.Fields("annotations division print_function absolute_import unicode_literals generator_stop")
)

// The costs of an import, by the evidence for it. All are below that of a respelling.
const (
	misspeltCost = iota - 4
	copiedCost
	definedCost
	standardCost
)

// importMoves imports a name that is not defined, or respells an import.
func importMoves(site rules.Site) (moves []rules.Move) {
	if m := lostFeature.FindStringSubmatch(site.Problem.Message); m != nil {
		return respellInLine(site, m[1], features)
	}
	if m := lostModule.FindStringSubmatch(site.Problem.Message); m != nil {
		var names []string
		for _, f := range site.Corpus().Files {
			names = append(names, strings.Split(strings.TrimSuffix(f.Path, path.Ext(f.Path)), "/")...)
		}
		return respellInLine(site, m[1], names)
	}
	name := site.Name.Text
	if name == "" || !undefined.MatchString(site.Problem.Message) || strings.HasSuffix(site.Text[:site.Name.Start], ".") {
		return nil
	}
	files := site.Corpus().Files
	for _, b := range bindings(site.Text) {
		// An import that nothing uses, beside a like name that nothing defines, is one slip. The project says which has it.
		if near := rules.Respellings(b.bound(), b.at, []string{name}); len(near) > 0 && site.Corpus().Count(b.bound()) == 1 && site.Corpus().Count(name) > 1 {
			move := edit(near[0].Title, b.at, b.at+len(b.bound()), name)
			move.Cost = misspeltCost
			moves = append(moves, move)
		}
	}
	offer := func(b binding, cost int) {
		move := addImport(site, b)
		move.Cost = cost
		moves = append(moves, move)
	}
	definition := regexp.MustCompile(`(?m)^(?:(?:async +)?def|class) +` + regexp.QuoteMeta(name) + `\b|^` + regexp.QuoteMeta(name) + ` *(:[^=\n]+)?=[^=]`)
	if definition.MatchString(site.Text) {
		return moves
	}
	if miscased(site) {
		return moves
	}
	for _, f := range files[1:] {
		for _, b := range bindings(f.Text) {
			if b.bound() == name && strings.HasPrefix(b.module, ".") {
				dots := len(b.module) - len(strings.TrimLeft(b.module, "."))
				b.module = moduleFrom(site, path.Join(path.Dir(f.Path), strings.Repeat("../", dots-1), strings.ReplaceAll(b.module[dots:], ".", "/")))
			}
			// A test imports the package's public face, which the package itself must not.
			if b.bound() == name && testName.MatchString(f.Path) && group(b.module) != standardGroup {
				offer(b, standardCost)
			} else if b.bound() == name {
				offer(b, copiedCost)
			}
		}
		if definition.MatchString(f.Text) && !testName.MatchString(f.Path) {
			offer(binding{module: moduleFrom(site, strings.TrimSuffix(strings.TrimSuffix(f.Path, path.Ext(f.Path)), "/__init__")), name: name}, definedCost)
		}
	}
	if slices.Contains(standardModules, name) && strings.HasPrefix(site.Text[site.Name.End():], ".") {
		offer(binding{module: name}, standardCost)
	}
	for module, names := range standardNames {
		if slices.Contains(strings.Fields(names), name) {
			offer(binding{module: module, name: name}, standardCost)
		}
	}
	return moves
}

// miscased reports whether an unknown name is a parameter of its function but for case, and is used
// as a value is. Importing a class of that name might pass, as Path for path would, and be wrong.
func miscased(site rules.Site) bool {
	before, after := site.Text[:site.Name.Start], site.Text[site.Name.End():]
	start := strings.LastIndex(before, "def ")
	end := strings.Index(before[max(start, 0):], ":\n")
	if start < 0 || end < 0 || strings.HasPrefix(after, "(") || site.Corpus().Count(site.Name.Text) > 1 {
		return false
	}
	return slices.ContainsFunc(syntax.Code(before[start:start+end]), func(t lex.Token) bool { return strings.EqualFold(t.Text, site.Name.Text) })
}

func respellInLine(site rules.Site, typed string, names []string) []rules.Move {
	start, end := lines.Span(site.Text, site.Problem.Line)
	for _, t := range lex.Between(syntax.Code(site.Text), start, end) {
		if t.Text == typed {
			return rules.Respellings(typed, t.Start, names)
		}
	}
	return nil
}

// moduleFrom names the module at a path as the site's file would: relatively within a package that has that habit.
func moduleFrom(site rules.Site, target string) string {
	files := site.Corpus().Files
	top := path.Dir(target)
	for top != "." && slices.ContainsFunc(files, func(f rules.File) bool { return f.Path == top+"/__init__.py" }) {
		top = path.Dir(top)
	}
	absolute := strings.TrimPrefix(target, top+"/")
	pkg := path.Join(top, strings.Split(absolute, "/")[0]) + "/"
	if !strings.HasPrefix(site.Problem.Path, pkg) || !slices.ContainsFunc(files, func(f rules.File) bool {
		return strings.HasPrefix(f.Path, pkg) && strings.Contains("\n"+f.Text, "\nfrom .")
	}) {
		return strings.ReplaceAll(absolute, "/", ".")
	}
	dots, dir := ".", path.Dir(site.Problem.Path)
	for ; dir != "." && !strings.HasPrefix(target+"/", dir+"/"); dir = path.Dir(dir) {
		dots += "."
	}
	return dots + strings.ReplaceAll(strings.TrimPrefix(strings.TrimPrefix(target, dir), "/"), "/", ".")
}
