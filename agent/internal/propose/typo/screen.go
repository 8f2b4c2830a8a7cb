package typo

import (
	"cmp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// admit drops the guesses that a parser in this process rejects, and doubts those that are unlikely as code.
func (j *job) admit(s *slip, guesses []guess) []guess {
	if j.Parses != nil {
		parses := j.Parses(s.Site)
		guesses = slices.DeleteFunc(guesses, func(g guess) bool {
			return j.ctx.Err() != nil || !parses(s.inFile(g.Edit))
		})
	}
	// An attribute's value may span lines, so a lost quote is made up for by one that takes in the next line's start.
	if j.language.Syntax.BareText {
		guesses = slices.DeleteFunc(guesses, func(g guess) bool {
			return (g.New == `"` || g.New == "'") && closesLater(j.language.Syntax, splice(s.text, g.Edit), g.Start)
		})
	}
	// A component's script would parse all too well once it is no script any more.
	if j.language.Syntax.InComponent(s.text) {
		dialect, scripts := lex.DialectOf(s.text), len(lex.Scripts(s.text))
		guesses = slices.DeleteFunc(guesses, func(g guess) bool {
			text := splice(s.text, g.Edit)
			return lex.DialectOf(text) != dialect || len(lex.Scripts(text)) < scripts
		})
	}
	for i := range guesses {
		g := &guesses[i]
		if concern := s.Unlikely(s.inFile(g.Edit)); !concern.Sure() {
			g.concern, g.cost = concern, g.cost+unlikelyCost
		}
		g.concern = cmp.Or(g.concern, s.search.doubt(g.Edit))
	}
	return guesses
}

// closesLater reports whether the quote at an offset ends a string that began in an earlier line, and more follows it.
func closesLater(syntax lex.Syntax, text string, at int) bool {
	return strings.TrimSpace(lines.First(text[at+1:])) != "" && slices.ContainsFunc(syntax.Code(text), func(t lex.Token) bool {
		return t.Kind == lex.String && t.End() == at+1 && strings.Contains(t.Text, "\n")
	})
}

// screen leaves each slip the guesses that get the parser furthest, in order. Rare slips are
// looked for only where no common one is a sure cure.
func (j *job) screen(slips []*slip, learnt func() *habits) {
	j.sift(slips, learnt)
	var again []*slip
	for _, s := range slips {
		if s.search.tokens == nil || s.passed() && s.kept[0].concern.Sure() && s.screenedOnce {
			continue
		}
		s.waiting = j.admit(s, s.search.rareGuesses())
		judged := s.screenedOnce || j.Parses != nil
		for i, g := range s.waiting {
			if judged && g.concern.Sure() {
				s.waiting[i].cost -= sureGain
			}
		}
		// The checks alone try only a few.
		s.waiting = slices.DeleteFunc(s.waiting, func(g guess) bool { return !judged && !g.concern.Sure() })
		again = append(again, s)
	}
	j.sift(again, learnt)
	for _, s := range slips {
		s.dropRespellings(j.language.Syntax)
	}
}

// sift screens the guesses that wait. One run of the parser sees a batch for every slip, the likeliest guesses first.
func (j *job) sift(slips []*slip, learnt func() *habits) {
	most := maxScreened
	if j.SlowScreen {
		most = maxSlowScreened
	}
	batch := min(max(maxTrials/max(len(slips), 1), minScreened), most)
	for _, s := range slips {
		if len(s.kept) == 1 && !s.ranked && len(s.waiting) > 0 && len(s.own) == 0 {
			s.kept = s.search.rank(j.ctx, s.kept, learnt())
		}
		s.ranked = len(s.waiting)+len(s.kept) > 1 && (j.Parses == nil || len(s.waiting) > batch || len(s.kept) > 0)
		if s.ranked && len(s.waiting) > 0 {
			s.waiting = s.search.rank(j.ctx, s.waiting, learnt())
		}
		// No guess may lead the compiler's own without having been weighed against it.
		if i := slices.IndexFunc(s.waiting, s.suggested); s.strict && i >= batch {
			theirs := s.waiting[i]
			s.waiting = slices.Insert(slices.Delete(s.waiting, i, i+1), batch-1, theirs)
		}
		s.waiting = s.waiting[:min(len(s.waiting), screenRounds*most)]
		if len(s.verdicts) == 0 && len(s.kept) == 0 {
			s.waiting = append(slices.Clone(s.own), s.waiting...)
		}
	}
	for open := slices.Clone(slips); len(open) > 0 && j.ctx.Err() == nil; {
		for some := range slices.Chunk(open, maxTrials/batch) {
			j.screenBatch(some, batch)
		}
		open, batch = slices.DeleteFunc(open, (*slip).settled), most
	}
	for _, s := range slips {
		if !s.ranked && len(s.kept) > 1 && len(s.own) == 0 {
			s.ranked = true
			s.kept = s.search.rank(j.ctx, s.kept, learnt())
		}
		byCost(s.kept)
	}
}

func (j *job) screenBatch(slips []*slip, batch int) {
	var trials []rules.Trial
	for _, s := range slips {
		text, _, _ := s.errorLine()
		for _, g := range s.waiting[:min(len(s.waiting), batch)] {
			e := s.screened(g)
			if j.Screen != nil {
				trial := rules.Trial{Path: s.Path, Text: splice(text, e), Offset: e.Start, Partial: s.partial}
				trials = append(trials, trial)
			}
		}
	}
	var verdicts []rules.Verdict
	if len(trials) > 0 {
		verdicts = j.Screen(j.ctx, j.project, trials)
	}
	screened := len(trials) > 0 && len(verdicts) == len(trials)
	for _, s := range slips {
		if !screened {
			s.kept, s.waiting = append(s.kept, s.waiting...), nil // the checks judge alone
			continue
		}
		n := min(len(s.waiting), batch)
		s.screenedOnce = true
		for i, g := range s.waiting[:n] {
			s.keep(g, verdicts[i])
		}
		s.waiting, verdicts = s.waiting[n:], verdicts[n:]
	}
}

// suggested reports whether the tool that found the error has a guess as its fix.
func (s *slip) suggested(g guess) bool {
	return slices.ContainsFunc(s.Problem.Fixes, func(f problem.Fix) bool {
		return slices.Contains(f.Edits[s.Path], s.edit(g))
	})
}

// edit returns a guess as an edit of the file.
func (s *slip) edit(g guess) patch.Edit {
	if slices.ContainsFunc(s.own, func(own guess) bool { return own.Edit == g.Edit && own.title == g.title }) {
		return g.Edit
	}
	return s.inFile(g.Edit)
}

// screened returns a guess as an edit of the text that is screened.
func (s *slip) screened(g guess) patch.Edit {
	if s.partial {
		return g.Edit
	}
	return s.edit(g)
}

// errorLine returns the screened text, and the error's line and offset in that.
func (s *slip) errorLine() (text string, line, offset int) {
	if s.partial {
		return s.text, lines.Of(s.text, s.search.offset), s.search.offset
	}
	return s.Text, lines.Of(s.Text, s.Problem.Start), min(s.Problem.Start, len(s.Text))
}

// keep holds on to a guess if no other has left fewer errors, or got further.
func (s *slip) keep(g guess, v rules.Verdict) {
	text, line, offset := s.errorLine()
	progress := func(g guess, v rules.Verdict) (faults, stop int) {
		if v.Stop == 0 {
			return v.Faults, 0
		}
		// A parser that pairs the brackets first goes back to an earlier slip only once they are right.
		start, _ := lines.Span(text, v.Stop)
		if v.Stop < line && rules.Reach(text, start) <= min(offset, s.screened(g).Start) {
			return faultCost + v.Faults, len(text)
		}
		return faultCost + v.Faults, v.Stop - strings.Count(g.New, "\n")
	}
	faults, stop := progress(g, v)
	// An error that has only moved a line is the same slip, and a second edit would bury it.
	another := stop > line && !s.partial && s.reported(stop)
	if v.Stop > 0 && stop >= line-1 && stop <= line+1 && !another {
		if start, _ := lines.Span(text, stop); start < rules.Reach(text, offset) {
			return
		}
	}
	if len(s.kept) > 0 {
		fewest, furthest := progress(s.kept[0], s.verdicts[s.kept[0].Edit])
		switch order := cmp.Or(cmp.Compare(faults, fewest), cmp.Compare(furthest, stop)); {
		case order > 0:
			return
		case order < 0:
			s.kept = nil
		}
	}
	if slices.Contains(v.Idle, lines.Of(text, s.screened(g).Start)) {
		v.Concern = policy.Guess.Says("The patch makes a statement that does nothing.")
	}
	if !v.Concern.Sure() {
		v.Cost += unlikelyCost
	}
	g.cost, g.concern = g.cost+v.Cost, cmp.Or(g.concern, v.Concern)
	s.kept, s.verdicts[g.Edit] = append(s.kept, g), v
}

// settled reports whether no more guesses need be screened: one has got the parser past the slip.
func (s *slip) settled() bool {
	return len(s.waiting) == 0 || s.passed()
}

func (s *slip) passed() bool {
	if len(s.kept) == 0 {
		return false
	}
	text, _, offset := s.errorLine()
	stop := s.verdicts[s.kept[0].Edit].Stop
	if s.strict {
		return s.verdicts[s.kept[0].Edit].Faults == 0
	}
	start, _ := lines.Span(text, stop)
	return stop == 0 || start >= rules.Reach(text, offset)
}
