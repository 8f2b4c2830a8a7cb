package typo

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

const (
	// maxScreened is how many guesses for one slip are parsed at a time, and screenRounds
	// how often while none parses. Where there are many slips, they share maxTrials.
	maxScreened, screenRounds = 40, 4
	minScreened, maxTrials    = 8, 1000
	maxSlowScreened           = 10
	// maxScreenedFile is the size up to which another process is given the whole file.
	maxScreenedFile = 32 << 10
	// faultCost outweighs any guess's own cost.
	faultCost = 1000
	// rivalMargin is how much likelier a token edit must be than another that passes
	// the checks too. Where they only parse the file, most do.
	rivalMargin = 8
	// maxSkipped is how many slips a file may have and still show its habits.
	maxSkipped = 8
	// leadCost puts a token edit before a compiler's guess.
	leadCost = 5 * rules.ToolCost
)

// A slip is one syntax error, and the search for its cure.
type slip struct {
	*rules.Site
	excerpt
	search *search
	// partial is set when only the excerpt is screened.
	partial bool
	// strict is set where the batches are so small that one which parses need not hold the cure.
	strict bool
	// reported says whether a line of the file has a slip of its own.
	reported func(line int) bool
	// own are the grammar's guesses, which are edits of the file. The rest are edits of the excerpt.
	own, waiting []guess
	// screenedOnce is set when a parser has given its verdicts.
	ranked, screenedOnce bool
	// kept are the guesses that screening found best, with its verdicts.
	kept     []guess
	verdicts map[patch.Edit]rules.Verdict
}

// mend searches for the token edit that cures each site. A parser that stops at its first
// error hides the next, so a clear winner is followed as far as there are clear winners.
func (j *job) mend(sites []*site) {
	crowd := map[*rules.File]int{}
	for _, s := range sites {
		crowd[s.File]++
	}
	var slips []*slip
	byFile := map[*rules.File][]*slip{}
	for _, s := range sites {
		slips = append(slips, j.newSlip(&s.Site, crowd[s.File] > 1))
		byFile[s.File] = append(byFile[s.File], slips[len(slips)-1])
	}
	// Learning the project's habits takes longer than all the rest, so it waits for a choice to make.
	learnt := sync.OnceValue(func() *habits {
		if j.ctx.Err() != nil {
			return nil // and nothing is ranked
		}
		return learn(j.corpus(), suspectIn(byFile))
	})
	j.screen(slips, learnt)
	if j.ctx.Err() != nil {
		return
	}
	var chains []*chain
	for i, s := range sites {
		s.margin, s.Moves = j.margin(slips[i]), j.tokenMoves(slips[i], crowd[s.File] <= maxSkipped)
		if len(s.Moves) > 0 && crowd[s.File] == 1 && j.in.Everything && j.clear(slips[i]) {
			chains = append(chains, &chain{site: s, last: slips[i], text: s.Text})
		}
	}
	j.follow(chains, learnt)
}

// evident gives a site its one move, if the text itself shows the slip.
func (j *job) evident(s *site) bool {
	// A compiler may take a lookalike for part of a name.
	unparsed := rules.Unparsed(s.Problem)
	if !unparsed && (j.language.Syntax.BareText || !s.Problem.Stage.Compiles()) {
		return false
	}
	move, ok := plainMarks(&s.Site, j.language.Syntax)
	if !ok && unparsed {
		move, ok = j.bareQuotes(&s.Site)
	}
	if ok {
		move.Cost = rules.EvidentCost
		s.Moves, s.Name = []rules.Move{move}, lex.Token{}
	}
	return ok
}

func suspectIn(byFile map[*rules.File][]*slip) func(*rules.File, int) bool {
	suspects := map[place]bool{}
	for f, slips := range byFile {
		for _, s := range slips {
			searched := s.search.lines
			if len(slips) > maxSkipped {
				searched = searched[:min(len(searched), 1)] // or little would be left to learn from
			}
			for _, line := range searched {
				start, end := lines.Span(s.text, line)
				for _, t := range lex.Between(s.search.tokens, start, end) {
					suspects[place{f.Path, s.inFile(patch.Edit{Start: t.Start}).Start}] = true
				}
			}
		}
	}
	return func(f *rules.File, offset int) bool { return byFile[f] != nil && suspects[place{f.Path, offset}] }
}

func (j *job) newSlip(site *rules.Site, crowded bool) *slip {
	s := &slip{Site: site, search: &search{}, strict: j.SlowScreen, verdicts: map[patch.Edit]rules.Verdict{}}
	s.reported = func(line int) bool { return !crowded && j.faulted()[problem.Place{Path: site.Path, Line: line}] }
	start := min(site.Problem.Start, len(site.Text))
	end := min(max(start, site.Problem.End), len(site.Text))
	if len(site.Tokens) == 0 || j.ctx.Err() != nil {
		return s
	}
	above := site.Tokens[max(site.Index(strings.LastIndexByte(site.Text[:start], '\n'))-1, 0)]
	syntax, from := j.language.Syntax, min(above.Start, start)
	s.excerpt = excerptOf(site.File, syntax, from, end, false)
	// A preprocessor notices a lost bracket only at the end of the file.
	if !crowded && survey(s.text, syntax.Code(s.text), syntax).unmatched == 0 {
		s.excerpt = excerptOf(site.File, syntax, from, end, true)
	}
	s.search = &search{text: s.text, syntax: syntax, keywords: j.Keywords, corpus: j.corpus,
		offset: max(s.offset(start), 0), end: s.offset(end)}
	if syntax.Indented {
		if s.own = reindent(site); s.own != nil {
			return s
		}
	}
	s.waiting = j.admit(s, s.search.guesses())
	if j.Moves != nil {
		for _, m := range j.Moves(site) {
			s.own = append(s.own, guess{m.Edits[site.Path][0], m.Title, m.Cost, m.Concern})
		}
	}
	s.partial = j.Parses == nil && len(s.own) == 0 && (crowded || len(site.Text) > maxScreenedFile)
	return s
}

// margin is how much more one of a slip's guesses may cost than another, and be as likely.
func (j *job) margin(s *slip) int {
	if j.Parses != nil || len(s.kept) < 2 {
		return tokenMargin - 1 // the screen has seen the types
	}
	return max(j.corpus().margin(), rivalMargin) - 1
}

func (j *job) clear(s *slip) bool {
	return len(s.kept) > 0 && s.kept[0].concern.Sure() && (len(s.kept) == 1 || s.kept[1].cost > s.kept[0].cost+j.margin(s))
}

func (s *slip) move(g guess) rules.Move {
	e := s.edit(g)
	move := s.Move(g.title, e)
	if strings.HasSuffix(g.title, " line") {
		move.Title = fmt.Sprint(g.title, " ", lines.Of(s.Text, e.Start))
	}
	move.Concern = g.concern
	return move
}

// tokenMoves returns a slip's guesses as moves. A compiler's own guess is made where its parser
// stopped, which is often well past the slip, so a clear winner that differs may lead.
func (j *job) tokenMoves(s *slip, lead bool) (moves []rules.Move) {
	best := 0
	lead = lead && (!s.strict || !s.screenedOnce || s.passed() || len(s.Problem.Fixes) == 0)
	theirs := j.code(s, rules.Suggested(s.Problem, j.read))
	for _, g := range s.kept[:min(len(s.kept), maxOffered)] {
		move := s.move(g)
		move.Cost = g.cost - s.kept[0].cost
		moves = append(moves, move)
		if len(s.kept) == 1 || move.Cost < j.corpus().margin() {
			best++
			lead = lead && (theirs == nil || !slices.Equal(theirs, j.code(s, moves[len(moves)-1:])))
		}
	}
	// Only a few candidates are checked, and the compiler's must stay among them.
	evident := len(moves) > 0 && s.kept[0].cost <= rules.EvidentCost
	for i := range moves {
		if moves[i].Cost <= j.margin(s) && (evident || lead && best <= 2 && (i < 2 || theirs == nil)) {
			moves[i].Cost += leadCost
		} else if i == 0 && !moves[0].Concern.Sure() && slices.Equal(theirs, j.code(s, moves)) {
			moves[0].Cost += leadCost // or the compiler's would stand for both, without the doubt
		}
	}
	return moves
}

// code returns the excerpt's tokens after the first of some moves, if there is one.
func (j *job) code(s *slip, moves []rules.Move) []string {
	if len(moves) == 0 || len(s.kept) == 0 {
		return nil
	}
	var edits []patch.Edit
	for _, e := range moves[0].Edits[s.Path] {
		edits = append(edits, patch.Edit{Start: s.offset(e.Start), End: s.offset(e.End), New: e.New})
	}
	text, _ := patch.Apply(s.text, edits) // one outside the excerpt is like no other
	return append(lex.Texts(j.language.Syntax.Code(text)), "")
}

// A chain is the clear winners for a site, and for the errors that it hid.
type chain struct {
	site   *site
	last   *slip
	text   string
	titles []string
}

// follow extends all chains a step at a time, and makes each the first move of its site.
func (j *job) follow(chains []*chain, learnt func() *habits) {
	for open := chains; len(open) > 0 && j.Screen != nil && j.ctx.Err() == nil; {
		var slips []*slip
		var next []*chain
		for i, stop := range j.advance(open) {
			if c := open[i]; stop.Stop > 0 && stop.Column > 0 {
				site := c.site.Site
				site.File = rules.NewFile(site.Path, c.text, j.language.Syntax)
				site.Problem.SetSpan(c.text, lines.CodePoints, stop.Stop, stop.Column, 0, 0)
				site.Problem.Want, site.Problem.Got = "", ""
				// Each step must get further, or two could undo each other for ever.
				if site.Problem.Start > c.last.Problem.Start+len(c.last.kept[0].New) {
					c.last = j.newSlip(&site, true)
					slips, next = append(slips, c.last), append(next, c)
				}
			}
		}
		j.screen(slips, learnt)
		open = slices.DeleteFunc(next, func(c *chain) bool { return !j.clear(c.last) })
	}
	for _, c := range chains {
		if len(c.titles) > 1 {
			first := &c.site.Moves[0]
			first.Title, first.Cost = strings.Join(c.titles, "\n"), min(first.Cost, leadCost)
			first.Edits = patch.Edits{c.site.Path: patch.Change{Before: c.site.Text, After: c.text}.Edits()}
		}
	}
}

// advance makes each chain's latest edit, and returns what the parser then makes of the whole file.
func (j *job) advance(chains []*chain) []rules.Verdict {
	verdicts := make([]rules.Verdict, len(chains))
	var trials []rules.Trial
	var unknown []int
	for i, c := range chains {
		winner := c.last.kept[0]
		c.text, c.titles = splice(c.text, c.last.edit(winner)), append(c.titles, c.last.move(winner).Title)
		if c.last.partial {
			trials, unknown = append(trials, rules.Trial{Path: c.site.Path, Text: c.text}), append(unknown, i)
		} else {
			verdicts[i] = c.last.verdicts[winner.Edit]
		}
	}
	if len(trials) > 0 {
		whole := j.Screen(j.ctx, j.project, trials)
		for n := range min(len(whole), len(unknown)) {
			verdicts[unknown[n]] = whole[n]
		}
	}
	return verdicts
}
