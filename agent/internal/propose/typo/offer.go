package typo

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// maxOffered leaves the loop some runners-up after any that the guard refuses.
const maxOffered = 8

// offer makes one choice for the sites of a cause that have the same moves in
// the same order, so that a rival costs one check however many sites there are.
func offer(sites []*site) (choices []propose.Choice) {
	for _, c := range byCause(sites) {
		var keys []string
		alike := map[string][]*site{}
		for _, s := range c.sites {
			s.Moves = s.Moves[:min(len(s.Moves), maxOffered)]
			// A tool's fix for a few sites would keep a candidate for all of them out of the first check.
			key := fmt.Sprint(s.mayCascade, len(s.Problem.Fixes))
			for _, m := range s.Moves {
				key += fmt.Sprint(m.Title, m.Cost, m.Concern)
			}
			if alike[key] == nil && len(s.Moves) > 0 {
				keys = append(keys, key)
			}
			alike[key] = append(alike[key], s)
		}
		for _, key := range keys {
			choices = append(choices, choiceFor(alike[key]))
		}
	}
	return append(choices, joinImports(sites)...)
}

func choiceFor(sites []*site) (choice propose.Choice) {
	for i, m := range sites[0].Moves {
		c := candidate(m)
		c.Edits, c.Waits, c.Margin = patch.Edits{}, sites[0].mayCascade, sites[0].margin
		seen := map[place]bool{}
		for _, s := range sites {
			c.Claims = append(c.Claims, s.claim)
			earlier := map[place]bool{}
			for path, edits := range s.Moves[i].Edits {
				for _, e := range edits {
					if at := (place{path, e.Start}); !seen[at] || earlier[at] {
						c.Edits[path], seen[at], earlier[at] = append(c.Edits[path], e), true, true
					}
				}
			}
		}
		choice = append(choice, c)
	}
	return choice
}

func candidate(m rules.Move) propose.Candidate {
	c := propose.Candidate{Edits: m.Edits, Titles: strings.Split(m.Title, "\n")}
	c.Cost, c.FromChange, c.Concern = m.Cost, m.FromChange, m.Concern
	if m.FromTool {
		c.Origin = propose.Tool
	}
	return c
}

// clauseChoice claims every problem, and comes before any tool's fix for one.
func clauseChoice(sites []*site, moves []rules.Move) (choice propose.Choice) {
	for _, m := range rules.Sort(moves) {
		c := candidate(m)
		c.Cost += rules.EvidentCost
		for _, s := range sites {
			c.Claims = append(c.Claims, s.claim)
		}
		choice = append(choice, c)
	}
	return choice
}

// joinImports adds at once the names that go into one import statement at one
// place. Each alone is a rival of the others, and would take a check of its own.
func joinImports(sites []*site) (choices []propose.Choice) {
	byPlace := map[place][]*site{}
	var places []place
	for _, s := range sites {
		if !rules.Evident(s.Moves) || s.Moves[0].Module == "" || len(s.Moves[0].Edits[s.Path]) != 1 || s.mayCascade {
			continue
		}
		if e := s.Moves[0].Edits[s.Path][0]; e.Start == e.End && !strings.Contains(e.New, "\n") {
			at := place{s.Path, e.Start}
			if byPlace[at] == nil {
				places = append(places, at)
			}
			byPlace[at] = append(byPlace[at], s)
		}
	}
	for _, at := range places {
		c, items := propose.Candidate{}, map[string]string{}
		for _, s := range byPlace[at] {
			m := s.Moves[0]
			items[m.Edits[at.path][0].New], c.Cost = m.Title, min(c.Cost, m.Cost-1)
			c.Claims = append(c.Claims, s.claim)
		}
		added := slices.Sorted(maps.Keys(items))
		for _, item := range added {
			c.Titles = append(c.Titles, items[item])
		}
		c.Edits = patch.Edits{at.path: {{Start: at.offset, End: at.offset, New: strings.Join(added, "")}}}
		if len(added) > 1 {
			choices = append(choices, propose.Choice{c})
		}
	}
	return choices
}

// keepNeededImports leaves an unused import where a name is still undefined, since the cure for that may need it.
func keepNeededImports(sites []*site) {
	stuck := map[*rules.File]bool{}
	for _, s := range sites {
		if s.Problem.Category == problem.UndefinedName && len(s.Moves)+len(s.Problem.Fixes) == 0 {
			stuck[s.File] = true
		}
	}
	for _, s := range sites {
		if s.Problem.Category == problem.UnusedImport && stuck[s.File] {
			s.Moves = nil
		}
	}
}
