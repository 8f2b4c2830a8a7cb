package slips

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

// maxMoves is how many moves are type-checked for one error.
const maxMoves = 16

// A trial is some edits to one file, which several suspects may share.
type trial struct {
	in    *version
	edits []patch.Edit
	// start and end bound the code whose errors are put down to it.
	start, end int
	after      *version
}

// A round is trials that lie apart, so that one type check judges them all.
type round struct {
	trials []*trial
	// end is how far they reach in each file.
	end map[*version]int
}

// sift keeps the moves that cure their error and cause none in their own lines, and says how many errors each leaves.
func (u *unit) sift(suspects []*suspect) {
	known, trialsOf := map[string]*trial{}, map[*suspect][]*trial{}
	var all []*trial
	for _, s := range suspects {
		// One move that does not parse would spoil the round for the others.
		s.Moves = slices.DeleteFunc(s.Moves, s.unparsable)
		s.Moves = rules.Sort(s.Moves)[:min(len(s.Moves), maxMoves)]
		for _, m := range s.Moves {
			start, end := s.reach(m.Edits[s.Path])
			key := fmt.Sprint(s.Path, m.Edits)
			if known[key] == nil {
				known[key] = &trial{in: s.in, edits: m.Edits[s.Path], start: start, end: end}
				all = append(all, known[key])
			}
			t := known[key]
			t.start, t.end, trialsOf[s] = min(t.start, start), max(t.end, end), append(trialsOf[s], t)
		}
	}
	for _, r := range rounds(all) {
		files, edits := map[string]*rules.File{}, patch.Edits{}
		for _, t := range r.trials {
			files[t.in.Path], edits[t.in.Path] = t.in.File, append(edits[t.in.Path], t.edits...)
		}
		versions := u.check(files, edits)
		for _, t := range r.trials {
			if after := versions[t.in.Path]; after != nil {
				t.after = &version{File: after.File, faults: after.faults}
			}
		}
	}
	for _, s := range suspects {
		var kept []rules.Move
		for i, t := range trialsOf[s] {
			if m := s.Moves[i]; t.cures(s.fault) {
				m.Left = len(t.after.between(t.start, t.end)) - len(t.in.between(t.start, t.end))
				kept = append(kept, m)
			}
		}
		s.Moves = kept
	}
}

func (s *suspect) unparsable(m rules.Move) bool {
	edits := m.Edits[s.Path]
	decl := s.in.declaration(edits[0].Start)
	if !s.in.parsed || decl == nil || m.Module != "" || m.Meant != "" && !token.IsKeyword(m.Meant) {
		return false
	}
	start, end := s.in.offset(decl.Pos()), s.in.offset(decl.End())
	_, ok := firstError(asFile(start, s.Text[start:edits[0].Start]+edits[0].New+s.Text[min(edits[0].End, end):end]))
	return !ok
}

// reach returns the code in which the errors that some edits leave must be counted to choose among a
// suspect's moves: the function, if they stay in its body, and else the file. A lone respelling or import
// needs only its lines. Any other move may change what a name in the next line means.
func (s *suspect) reach(edits []patch.Edit) (start, end int) {
	start, end = s.offset, s.offset
	for _, e := range edits {
		start, end = min(start, e.Start), max(end, e.End)
	}
	if len(s.Moves) == 1 && (s.Moves[0].Meant != "" || s.Moves[0].Module != "") {
		return strings.LastIndexByte(s.Text[:start], '\n') + 1, end + len(lines.Text(s.Text[end:], 1)) + 1
	}
	fn, ok := s.in.declaration(start).(*ast.FuncDecl)
	if ok && fn.Body != nil && s.in.offset(fn.Body.Pos()) <= start && end <= s.in.offset(fn.End()) {
		return s.in.offset(fn.Pos()), s.in.offset(fn.End())
	}
	return 0, len(s.Text) + 1
}

func rounds(trials []*trial) (all []*round) {
	slices.SortStableFunc(trials, func(a, b *trial) int { return cmp.Compare(a.start, b.start) })
	for _, t := range trials {
		i := slices.IndexFunc(all, func(r *round) bool { return r.end[t.in] <= t.start })
		if i < 0 {
			i, all = len(all), append(all, &round{end: map[*version]int{}})
		}
		all[i].trials, all[i].end[t.in] = append(all[i].trials, t), t.end
	}
	return all
}

func (t *trial) cures(e fault) bool {
	// Otherwise each * that is added to a declaration would seem to cure the errors at its uses, without end.
	count := func(v *version, like fault) (n int) {
		for _, other := range v.lineOf(like.offset) {
			if strings.ReplaceAll(other.message, "*", "") == strings.ReplaceAll(like.message, "*", "") {
				n++
			}
		}
		return n
	}
	if t.after == nil || count(t.after, e) >= count(t.in, e) {
		return false
	}
	return !slices.ContainsFunc(t.edits, func(edit patch.Edit) bool {
		return slices.ContainsFunc(t.after.lineOf(edit.Start), func(f fault) bool {
			return count(t.after, f) > count(t.in, f)
		})
	})
}
