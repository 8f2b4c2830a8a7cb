package typo

import (
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

// maxNeighbours is how many different bindings of a name are copied, the nearest first.
const maxNeighbours = 12

// importMoves imports an unknown name as another file does, from one that declares it, or from the standard library.
func (j *job) importMoves(c *cause, s *site) []rules.Move {
	if j.Import == nil || s.Problem.Category == problem.UnknownMember || s.member() {
		return nil
	}
	if moves, known := c.imports[s.File]; known {
		return moves
	}
	var bindings []rules.Binding
	seen := map[[3]string]bool{}
	for _, b := range j.corpus().Bound(s.Name.Text, s.File) {
		if b.File == s.File && b.Mentioned {
			continue
		} else if b.File == s.File {
			return nil // it is there, and out of reach for another reason
		}
		key := [3]string{b.File.Path}
		if b.Module != "" && !toolchain.Matches(j.language.TestFile, b.File.Path) {
			key = [3]string{path.Dir(b.File.Path), b.Module, b.Item}
		}
		if !seen[key] && len(bindings) < maxNeighbours {
			bindings, seen[key] = append(bindings, b), true
		}
	}
	if j.Standard != nil {
		bindings = append(bindings, j.Standard(&s.Site)...)
	}
	var moves []rules.Move
	for _, b := range bindings {
		moves = append(moves, j.Import(&s.Site, b)...)
	}
	titles := map[string]bool{}
	c.imports[s.File] = slices.DeleteFunc(rules.Sort(moves), func(m rules.Move) bool {
		again := titles[m.Title]
		titles[m.Title] = true
		return again
	})
	return c.imports[s.File]
}

// imports reports whether a move adds an import, be it the rules' own or a tool's.
func (j *job) imports(m rules.Move) bool {
	for _, edits := range m.Edits {
		for _, e := range edits {
			if e.Start == e.End && toolchain.Matches(j.language.Import, strings.TrimSpace(e.New)) {
				return true
			}
		}
	}
	return m.Module != ""
}

// misimported respells an import that nothing uses, beside a like name that
// nothing declares. A second import would leave that slip in.
func (j *job) misimported(s *site, h history) (rules.Move, bool) {
	c, used := j.corpus(), s.Name.Text
	for _, b := range c.Bindings(s.File) {
		if b.Module == "" || len(rules.Likes(used, []string{b.Name})) == 0 || c.in(s.File)[b.Name].all > 1 {
			continue
		}
		if j.unknown[place{s.Path, b.At}] || c.Count(b.Name) == 1 && c.Count(used) > 1 && !h.wrote(used, b.Name) {
			return s.Respell(b.Name, b.At, used), true
		}
	}
	return rules.Move{}, false
}

// nearLocal finds the move to a variable of the site's function, for a name that the file has only there.
// That is as likely as an import, since some item somewhere is called almost anything.
func (j *job) nearLocal(s *site, moves []rules.Move) int {
	if j.corpus().in(s.File)[s.Name.Text].plain > 1 || called(s.File, s.Name) || s.Scope != nil {
		return -1
	}
	return slices.IndexFunc(moves, func(m rules.Move) bool {
		if !s.respells(m) || !m.Concern.Sure() {
			return false
		}
		_, declared := j.local(s.File, s.Name, m.Meant)
		return declared
	})
}
