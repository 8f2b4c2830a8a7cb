package slips

import (
	"go/parser"
	"go/token"
	"path"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// A packageClause is the package name that one file declares.
type packageClause struct {
	file, text, name string
	offset           int
}

// clauseChoice respells the package clause behind a problem. Such a slip shows
// as two packages in a folder or, if it has one file, in those that import it.
func (w *world) clauseChoice(p problem.Problem) rules.Choice {
	if strings.HasPrefix(p.Message, "found packages ") || strings.Contains(p.Message, "; expected package ") {
		return w.agreeOnClause(path.Dir(p.Path))
	}
	name, undefined := strings.CutPrefix(p.Message, "undefined: ")
	if !undefined {
		return nil
	}
	text, _ := w.in.Tree.Read(p.Path)
	f, _ := parser.ParseFile(token.NewFileSet(), p.Path, text, parser.ImportsOnly)
	for _, spec := range f.Imports {
		below, own := strings.CutPrefix(unquote(spec)+"/", w.mod.Module.Mod.Path+"/")
		if own && spec.Name == nil && likelyName(unquote(spec)) == name {
			return rules.Choice{respellClauses(w.clauses(path.Join(w.dir, below)), name)}.Sorted()
		}
	}
	return nil
}

// agreeOnClause offers each name that a folder's files declare. The folder's own name wins, and then the commoner.
func (w *world) agreeOnClause(dir string) (choice rules.Choice) {
	all := w.clauses(dir)
	seen := map[string]bool{}
	for _, c := range all {
		name := strings.TrimSuffix(c.name, "_test")
		if seen[name] {
			continue
		}
		seen[name] = true
		candidate := respellClauses(all, name)
		candidate.Cost = len(candidate.Patch)
		if name != "main" && name != likelyName(w.importPath(c.file)) {
			candidate.Cost += len(all)
		}
		choice = append(choice, candidate)
	}
	return choice.Sorted()
}

func (w *world) clauses(dir string) (all []packageClause) {
	for _, file := range w.paths {
		if path.Dir(file) != dir || path.Ext(file) != ".go" {
			continue
		}
		text, _ := w.in.Tree.Read(file)
		if f, err := parser.ParseFile(token.NewFileSet(), file, text, parser.PackageClauseOnly); err == nil {
			all = append(all, packageClause{file, text, f.Name.Name, int(f.Name.Pos() - f.FileStart)})
		}
	}
	return all
}

// respellClauses changes only the clauses that are a slip away from name: any other file may be in the wrong folder.
func respellClauses(all []packageClause, name string) (candidate rules.Candidate) {
	var changes []patch.Change
	for _, c := range all {
		meant := name
		if strings.HasSuffix(c.file, "_test.go") && spell.Cost(c.name, name+"_test") < spell.Cost(c.name, name) {
			meant += "_test"
		}
		if _, near := spell.Near(c.name, meant); near {
			changes = append(changes, patch.Change{Path: c.file, Before: c.text, After: c.text[:c.offset] + meant + c.text[c.offset+len(c.name):]})
			candidate.Titles = append(candidate.Titles, "package "+c.name+" → "+meant)
		}
	}
	candidate.Patch = patch.Of(changes...)
	return candidate
}
