package typo

import (
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// A site is what a grammar sees of a problem, and what the loop must be told of it.
type site struct {
	rules.Site
	claim      problem.ID
	mayCascade bool
	// margin is how much more one of its moves may cost than another, and be as likely.
	margin int
}

// sites finds the problems that lie in the language's files.
func (j *job) sites() (sites []*site) {
	for _, p := range rules.Triage(j.in.Problems, j.read) {
		if s, ok := j.locate(p.Problem); ok && j.ctx.Err() == nil {
			s.mayCascade = p.MayCascade
			sites = append(sites, s)
		}
	}
	// A header that does not parse upsets every file that includes it.
	first := slices.IndexFunc(sites, func(s *site) bool { return rules.Unparsed(s.Problem) })
	if first >= 0 && slices.Contains(j.Headers, path.Ext(sites[first].Path)) {
		header := sites[first].File
		return slices.DeleteFunc(sites, func(s *site) bool { return s.File != header })
	}
	return append(sites, j.otherHalves(sites)...)
}

// otherHalves finds the misspelt uses of what the user was told is unused, where only that was asked for.
func (j *job) otherHalves(sites []*site) (halves []*site) {
	if j.in.Everything || j.in.Report == nil {
		return nil
	}
	asked, unused := map[problem.ID]bool{}, map[string][]*site{}
	for _, s := range sites {
		asked[s.claim] = true
		if c := s.Problem.Category; c == problem.Unused || c == problem.UnusedImport {
			unused[s.Path] = append(unused[s.Path], s)
		}
	}
	for _, p := range j.in.Report.Problems {
		if asked[p.ID()] || p.Category != problem.UndefinedName {
			continue
		}
		for _, other := range unused[p.Path] {
			if _, near := spell.Near(p.Symbol, path.Base(other.Problem.Symbol)); !near {
				continue
			}
			if s, ok := j.locate(p); ok {
				s.claim, other.mayCascade = other.claim, true
				halves = append(halves, s)
			}
		}
	}
	return halves
}

// locate finds the file and the unknown name of a problem. Where nothing checks
// names before the code runs, a test's crash is the first to tell of one.
func (j *job) locate(p problem.Problem) (*site, bool) {
	s := &site{Site: rules.Site{Problem: p, Corpus: j.project.Corpus}, claim: p.ID()}
	for _, at := range append([]problem.Place{{Path: p.Path, Line: p.Line}}, p.Related...) {
		if !p.Category.Unresolved() {
			break
		}
		f := j.file(at.Path)
		if f == nil {
			continue
		}
		start, end := lines.Span(f.Text, at.Line)
		// The problem's own range says which of several it is.
		var own []lex.Token
		if at.Path == p.Path && at.Line == p.Line && p.Stage != problem.Test {
			own = lex.Between(f.Tokens, p.Start, max(p.Start, p.End, end))
		}
		name := rarestPart(p.Symbol, f)
		for _, t := range slices.Concat(own, lex.Between(f.Tokens, start, end)) {
			if t.Text == name {
				s.File, s.Name = f, t
				return s, true
			}
		}
	}
	s.File = j.file(p.Path)
	return s, s.File != nil && p.Stage != problem.Test && !p.Category.Outside() && p.Category != problem.BadEncoding
}

// file returns nil for one in another language.
func (j *job) file(name string) *rules.File {
	if j.byPath[name] == nil && slices.Contains(j.language.Extensions, path.Ext(name)) && j.read(name) != "" {
		j.byPath[name] = rules.NewFile(name, j.read(name), j.language.Syntax)
		j.files = append(j.files, j.byPath[name])
	}
	return j.byPath[name]
}

// rarestPart picks the part of a path that a file has least often, and of equals the last.
func rarestPart(symbol string, f *rules.File) (rarest string) {
	parts := strings.FieldsFunc(symbol, func(r rune) bool { return !lex.IsName(r) })
	if len(parts) == 1 {
		return parts[0]
	}
	count := map[string]int{}
	for _, t := range f.Tokens {
		if slices.Contains(parts, t.Text) {
			count[t.Text]++
		}
	}
	for _, part := range parts {
		if rarest == "" || count[part] <= count[rarest] {
			rarest = part
		}
	}
	return rarest
}

// named reports whether a site is about a name, and not a module for which the grammar has moves of its own.
func (s *site) named(own []rules.Move) bool {
	if s.Problem.Category == problem.UnknownModule && len(own) > 0 {
		s.Name = lex.Token{}
	}
	return s.Name.Text != ""
}

// member reports whether the unknown name is selected from something.
func (s *site) member() bool { return rules.Selected(s.Tokens, s.Index(s.Name.Start)) }

// respells reports whether a move puts another name in the unknown one's place.
func (s *site) respells(m rules.Move) bool {
	return m.Meant != "" && s.Name.Text != "" && len(m.Edits[s.Path]) > 0 && m.Edits[s.Path][0].Start == s.Name.Start
}

// distinct keeps the first of the moves that write the same name.
func (s *site) distinct(moves []rules.Move) []rules.Move {
	seen := map[string]bool{}
	return slices.DeleteFunc(moves, func(m rules.Move) bool {
		again := seen[m.Meant] && s.respells(m)
		seen[m.Meant] = seen[m.Meant] || s.respells(m)
		return again
	})
}

// A cause is the sites of one fault, and what has been worked out once for all of them.
type cause struct {
	sites []*site
	// likes are the corpus's names that an unknown one may be a slip for, and renames those that it may have become.
	likes   map[string][]string
	renames map[string][]rename
	imports map[*rules.File][]rules.Move
}

func byCause(sites []*site) (causes []*cause) {
	known := map[problem.Cause]*cause{}
	for _, s := range sites {
		key, shared := s.Problem.Cause()
		if known[key] == nil || !shared {
			known[key] = &cause{likes: map[string][]string{}, renames: map[string][]rename{},
				imports: map[*rules.File][]rules.Move{}}
			causes = append(causes, known[key])
		}
		known[key].sites = append(known[key].sites, s)
	}
	return causes
}
