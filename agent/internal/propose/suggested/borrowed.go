package suggested

import (
	"context"
	"maps"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// A Lender asks the editor's other language servers for their quick fixes to some lines of a file.
// With no file, it asks about the lines on which they mark errors.
// read gives the files as they were checked. It has no fix for one that the editor has changed since.
type Lender func(ctx context.Context, file string, lines []int, read func(string) (string, bool)) []problem.QuickFix

// Borrowed offers the quick fixes of the editor's other language servers.
//
// Those see the user's files, and none of the run's steps. So a fix lasts only until a step changes its lines.
type Borrowed struct {
	// Start is the user's files.
	Start *shadow.Tree
	Ask   Lender
	// fixes has an entry for each line of Start that has been asked about.
	fixes map[problem.Place][]problem.QuickFix
}

// anywhere is the place of a failure whose log no reader understood. The other servers may know where it is.
var anywhere problem.Place

// Propose implements propose.Proposer.
func (b *Borrowed) Propose(ctx context.Context, in propose.Input) (choices []propose.Choice, err error) {
	read := rules.Reader(in.Tree)
	open := rules.Triage(in.Problems, read)
	places := b.placesAtStart(open, read)
	b.borrow(ctx, places)
	for _, p := range open {
		place, placed := places[p.ID()]
		if !placed {
			continue
		}
		var choice propose.Choice
		for _, fix := range b.fixes[place] {
			step, expired := fix.Patch.Carry(in.Tree.Read)
			// No check could tell that a fix was for the neighbour of a problem that only the editor sees.
			if expired != "" || p.Stage == "" && p.Message != fix.Message {
				continue
			}
			offer := problem.Fix{Title: fix.Title, Edits: step.Edits(), Concern: concernOf(fix)}
			if move, ok := rules.ToolMove(p.Problem, offer, rankOf(fix), read); ok {
				choice = append(choice, candidate(p, move))
			}
		}
		if len(choice) > 0 {
			choices = append(choices, choice)
		}
	}
	return choices, ctx.Err()
}

// rankOf leaves all but a preferred fix as likely as each other: the protocol gives their order no meaning.
func rankOf(fix problem.QuickFix) int {
	if fix.Preferred {
		return 0
	}
	return 1
}

// placesAtStart returns where the problems are in the user's files. It leaves out those on a line that a step wrote.
func (b *Borrowed) placesAtStart(open []rules.Open, read func(string) string) map[problem.ID]problem.Place {
	places, before := map[problem.ID]problem.Place{}, rules.Reader(b.Start)
	type shifts struct{ done, back patch.Shift }
	byFile := map[string]shifts{}
	for _, p := range open {
		if p.Path == "" {
			if p.Code == check.CodeLog {
				places[p.ID()] = anywhere
			}
			continue
		}
		// No step moves a problem that only the editor sees.
		if p.Stage == "" {
			places[p.ID()] = problem.Place{Path: p.Path, Line: p.Line}
			continue
		}
		s, measured := byFile[p.Path]
		if !measured {
			s.done = patch.Change{Before: before(p.Path), After: read(p.Path)}.Shift()
			s.back = patch.Change{Before: read(p.Path), After: before(p.Path)}.Shift()
			byFile[p.Path] = s
		}
		if !s.done.Wrote(p.Line) {
			line, _ := s.back.Follow(p.Line)
			places[p.ID()] = problem.Place{Path: p.Path, Line: line}
		}
	}
	return places
}

// borrow asks about each place once in a run.
func (b *Borrowed) borrow(ctx context.Context, places map[problem.ID]problem.Place) {
	if b.fixes == nil {
		b.fixes = map[problem.Place][]problem.QuickFix{}
	}
	wanted := map[string][]int{}
	for _, place := range places {
		if _, asked := b.fixes[place]; !asked {
			b.fixes[place], wanted[place.Path] = nil, append(wanted[place.Path], place.Line)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(wanted)) {
		slices.Sort(wanted[file])
		for _, fix := range b.Ask(ctx, file, wanted[file], b.Start.Read) {
			place := fix.Place
			if file == anywhere.Path {
				place = anywhere
			}
			b.fixes[place] = append(b.fixes[place], fix)
		}
	}
}
