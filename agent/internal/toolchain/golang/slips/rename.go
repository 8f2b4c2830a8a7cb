package slips

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/spell"
)

const (
	// renameCost puts finishing a rename that the user began before any respelling.
	renameCost = 2
	// guessedRenameCost puts a rename that only the two names suggest after every respelling.
	guessedRenameCost = 40
)

// renameMoves finishes a rename, to one of the names in scope. The evidence is the user's
// recent edit, a doc comment that still opens with the old name, or a name that grew by a word.
// With no Typed, the new name is never mistaken for a slip in the declaration.
func (v *version) renameMoves(id *ast.Ident, names []string) (moves []rules.Move) {
	recent, documented := rules.Renames(v.in.Recent(), Syntax)[id.Name], v.documentedAs(id.Name)
	for _, name := range names {
		move := rules.Move{Title: id.Name + " → " + name, Edits: []patch.Edit{v.replace(id, name)}, Cost: renameCost}
		_, near := spell.Near(id.Name, name)
		switch {
		case near:
			continue
		case slices.Contains(recent, name), grown(id.Name, name) && slices.Contains(documented, name):
		case grown(id.Name, name) && strings.HasPrefix(name, id.Name) && v.packageDeclares(name), slices.Contains(documented, name):
			move.Cost, move.Doubt = guessedRenameCost, "Nothing declares "+id.Name+", and it is only a guess that it was renamed to "+name+"."
		default:
			continue
		}
		moves = append(moves, move)
	}
	return moves
}

// documentedAs lists the package's declarations whose doc comment opens with another name.
func (v *version) documentedAs(old string) (names []string) {
	stale := regexp.MustCompile(`(?m)^// ` + regexp.QuoteMeta(old) + `\b.*\n(?://.*\n)*(?:func(?: \([^)]*\))?|type|var|const) ([\pL_][\pL\d_]*)`)
	for _, file := range v.paths {
		if !strings.HasSuffix(file, ".go") || !v.within(file) {
			continue
		}
		if text, _ := v.in.Tree.Read(file); strings.Contains(text, "// "+old) {
			for _, m := range stale.FindAllStringSubmatch(text, -1) {
				names = append(names, m[1])
			}
		}
	}
	return names
}

// within reports whether a file is of this package, or of one in the project that this file imports.
func (v *version) within(file string) bool {
	at := v.importPath(file)
	return at == v.importPath(v.path) || slices.ContainsFunc(v.file.Imports, func(spec *ast.ImportSpec) bool { return unquote(spec) == at })
}

// packageDeclares reports whether the package, or one in the project that this file imports, has a function or type of a name.
// Variables are left out, since so many share a word and a type.
func (v *version) packageDeclares(name string) bool {
	declares := func(pkg *types.Package) bool {
		switch pkg.Scope().Lookup(name).(type) {
		case *types.Func, *types.TypeName:
			return true
		}
		return false
	}
	for _, imported := range v.pkg.Imports() {
		if strings.HasPrefix(imported.Path()+"/", v.mod.Module.Mod.Path+"/") && declares(imported) {
			return true
		}
	}
	return declares(v.pkg)
}

// grown reports whether name is old with whole words before or after it.
func grown(old, name string) bool {
	if rest, ok := strings.CutPrefix(name, old); ok && rest != "" {
		return rest[0] == '_' || unicode.IsUpper(rune(rest[0]))
	}
	return len(name) > len(old) && strings.HasSuffix(name, strings.ToUpper(old[:1])+old[1:])
}

// doubtRenamed doubts a respelling where a name that the old one may have been renamed to fits as well.
func doubtRenamed(options []outcome) []outcome {
	i := slices.IndexFunc(options, func(o outcome) bool {
		return o.move.Cost == guessedRenameCost && len(o.errors) <= len(options[0].errors)
	})
	if i > 0 && options[0].move.Meant != "" {
		options[0].move.Doubt = "The name may be no slip, but left over from a rename: " + options[i].move.Title + " fits too."
	}
	return options
}
