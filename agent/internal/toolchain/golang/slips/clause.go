package slips

import (
	"context"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// A packageClause is the package name that one file declares.
type packageClause struct {
	file, name string
	offset     int
}

// clauseMoves respells the package clause behind a problem. Such a slip shows
// as two packages in a folder or, if it has one file, in those that import it.
func clauseMoves(project *rules.Project, sites []*rules.Site) []rules.Move {
	modules, seen := newModules(context.Background(), project), map[[2]string]bool{}
	for _, s := range sites {
		p, key := s.Problem, [2]string{s.Path, s.Problem.Symbol}
		var moves []rules.Move
		switch {
		case seen[key]:
		case p.Category == problem.Misnamed:
			moves = modules.worldOf(s.Path).agreeOnClause(path.Dir(s.Path))
		case p.Category == problem.UndefinedName && strings.HasPrefix(s.Text[s.Name.End():], "."):
			moves = modules.worldOf(s.Path).importedClause(s.File, p.Symbol)
		}
		seen[key] = true
		if moves = slices.DeleteFunc(moves, func(m rules.Move) bool { return len(m.Edits) == 0 }); len(moves) > 0 {
			return moves
		}
	}
	return nil
}

// importedClause gives a package of the module the name by which a file means to import it.
func (w *world) importedClause(f *rules.File, name string) []rules.Move {
	head, _ := parser.ParseFile(token.NewFileSet(), f.Path, f.Text, parser.ImportsOnly)
	for _, spec := range head.Imports {
		below, own := strings.CutPrefix(unquote(spec)+"/", w.mod.Module.Mod.Path+"/")
		if own && spec.Name == nil && likelyName(unquote(spec)) == name {
			return []rules.Move{respellClauses(w.clauses(path.Join(w.dir, below)), name)}
		}
	}
	return nil
}

// agreeOnClause offers each name that a folder's files declare. The folder's own name wins, and then the commoner.
func (w *world) agreeOnClause(dir string) (moves []rules.Move) {
	all := w.clauses(dir)
	seen := map[string]bool{}
	for _, c := range all {
		name := strings.TrimSuffix(c.name, "_test")
		if seen[name] {
			continue
		}
		seen[name] = true
		move := respellClauses(all, name)
		move.Cost = len(move.Edits)
		if name != "main" && name != likelyName(w.importPath(c.file)) {
			move.Cost += len(all)
		}
		moves = append(moves, move)
	}
	return moves
}

func (w *world) clauses(dir string) (all []packageClause) {
	for _, file := range w.paths {
		if path.Dir(file) != dir || path.Ext(file) != ".go" {
			continue
		}
		text, _ := w.project.Tree.Read(file)
		if f, err := parser.ParseFile(token.NewFileSet(), file, text, parser.PackageClauseOnly); err == nil {
			all = append(all, packageClause{file, f.Name.Name, int(f.Name.Pos() - f.FileStart)})
		}
	}
	return all
}

// respellClauses changes only the clauses that are a slip away from name: any other file may be in the wrong folder.
func respellClauses(all []packageClause, name string) rules.Move {
	edits := patch.Edits{}
	var titles []string
	for _, c := range all {
		meant := name
		if strings.HasSuffix(c.file, "_test.go") && spell.Cost(c.name, name+"_test") < spell.Cost(c.name, name) {
			meant += "_test"
		}
		if _, near := spell.Near(c.name, meant); near {
			edits[c.file] = []patch.Edit{{Start: c.offset, End: c.offset + len(c.name), New: meant}}
			titles = append(titles, "package "+c.name+" → "+meant)
		}
	}
	return rules.Move{Title: strings.Join(titles, "\n"), Edits: edits}
}
