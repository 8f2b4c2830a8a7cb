// Package slips is what the rules know of Go. With go/types it says what could stand
// in a name's place, and rules out the moves that would not compile, all in process.
package slips

import (
	"context"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/problem"
)

// Grammar is Go's.
var Grammar = &rules.Grammar{
	Keywords: strings.Fields(`break case chan const continue default defer else fallthrough for func go goto if
		import interface map package range return select struct switch type var`),
	CaseExports: true,
	Clause:      clauseMoves,
	Hidden:      hidden,
	Inspect:     inspect,
	Parses:      parses,
	Screen:      screen,
}

// A suspect is a site, and the fault that the type checker finds there.
type suspect struct {
	*rules.Site
	in *version
	fault
}

// inspect type-checks each package that has sites, once.
func inspect(ctx context.Context, project *rules.Project, sites []*rules.Site) (sift func()) {
	modules, byUnit := newModules(ctx, project), map[*unit][]*rules.Site{}
	var units []*unit
	for _, s := range sites {
		// A linter's own findings are none of the type checker's.
		if p := s.Problem; rules.Unparsed(p) || p.Stage == problem.Test || p.Stage == problem.Lint && p.Code != "" {
			continue
		}
		u := modules.unitOf(s.File)
		if byUnit[u] == nil {
			units = append(units, u)
		}
		byUnit[u] = append(byUnit[u], s)
		u.focus[s.Path] = append(u.focus[s.Path], s.Problem.Start)
	}
	suspects := map[*unit][]*suspect{}
	for _, u := range units {
		suspects[u] = u.suspects(byUnit[u])
	}
	return func() {
		for _, u := range units {
			u.sift(suspects[u])
			shareImports(suspects[u])
		}
	}
}

func (u *unit) suspects(sites []*rules.Site) (all []*suspect) {
	files := map[string]*rules.File{}
	// got counts the complaints about each type, by file.
	got := map[[2]string]int{}
	for _, s := range sites {
		files[s.Path] = s.File
		got[[2]string{s.Path, s.Problem.Got}]++
	}
	for _, offsets := range u.focus {
		slices.Sort(offsets)
	}
	versions := u.check(files, nil)
	for _, s := range sites {
		v := versions[s.Path]
		s.Scope = []string{}
		if v == nil || u.ctx.Err() != nil {
			continue
		}
		if s.Problem.Category == problem.UnusedImport {
			s.Moves = append(s.Moves, v.removalMoves(s.Problem.Start)...)
			continue
		}
		// The type checker reads no directives.
		if moves := v.directiveMoves(s.Problem.Line); moves != nil {
			s.Moves = append(s.Moves, moves...)
			continue
		}
		if e, found := v.faultAt(s.Problem); found {
			one := &suspect{s, v, e}
			repeated := s.Problem.Got != "" && got[[2]string{s.Path, s.Problem.Got}] > 1
			s.Moves = slices.Concat(s.Moves, one.nameMoves(), one.importMoves(), one.wrongImportMoves(),
				v.operatorMoves(e), v.pointerMoves(e, repeated))
			all = append(all, one)
		}
	}
	return all
}
