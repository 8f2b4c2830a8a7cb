package follow

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"

	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

// A file is one of today's, with what it was at the baseline. Either may be empty.
type file struct {
	was, now *rewrite.Source
	// to has today's index of each of the baseline's tokens, and from the reverse. One that has none has -1.
	to, from func() []int
	// declared and wasDeclared are in order, the outer before the inner.
	declared, wasDeclared func() []*symbols.Declaration
	// line returns the number of today's line at an offset.
	line     func(offset int) int
	editable func() bool
}

// earlier returns the file that had a path at the baseline.
func (j *job) earlier(path string) *file { return j.today(cmp.Or(j.movedTo[path], path)) }

func (j *job) today(path string) *file {
	if j.files[path] != nil {
		return j.files[path]
	}
	wasPath := cmp.Or(j.change.Moved[path], path)
	before, _ := j.versions.Was.Tree.Read(wasPath)
	text, _ := j.in.Tree.Read(path)
	f := &file{now: rewrite.NewSource(path, text, j.Syntax)}
	if f.was = f.now; before != text || wasPath != path {
		f.was = rewrite.NewSource(wasPath, before, j.Syntax)
	}
	f.to = sync.OnceValue(func() []int { return rewrite.Align(f.was, f.now) })
	f.from = sync.OnceValue(func() []int {
		from := slices.Repeat([]int{-1}, len(f.now.Tokens))
		for i, at := range f.to() {
			if at >= 0 {
				from[at] = i
			}
		}
		return from
	})
	f.declared, f.wasDeclared = j.declarations(f.now), j.declarations(f.was)
	f.editable = sync.OnceValue(func() bool { return j.editable(path) })
	starts := sync.OnceValue(func() (starts []int) {
		at := 0
		for line := range strings.Lines(text) {
			starts, at = append(starts, at), at+len(line)
		}
		return starts
	})
	f.line = func(offset int) int { return sort.SearchInts(starts(), offset+1) }
	j.files[path] = f
	return f
}

func (j *job) declarations(s *rewrite.Source) func() []*symbols.Declaration {
	return sync.OnceValue(func() []*symbols.Declaration {
		all := symbols.Declared(&j.Language, s.Path, s.Text)
		slices.SortStableFunc(all, func(a, b *symbols.Declaration) int { return cmp.Compare(a.Start, b.Start) })
		return all
	})
}

// around returns the innermost declaration of a kind that holds an offset, or nil.
func around(all []*symbols.Declaration, kind toolchain.Kind, offset int) *symbols.Declaration {
	begun := sort.Search(len(all), func(i int) bool { return all[i].Start > offset })
	for _, d := range slices.Backward(all[:begun]) {
		if d.Kind == kind && offset < d.End {
			return d
		} else if d.Owner == "" && d.End <= offset {
			break
		}
	}
	return nil
}

// A site is a use of a cause that is still in today's code.
type site struct {
	rewrite.Site
	// ref is how it was found.
	ref  rewrite.Reference
	file *file
	// then is its token at the baseline.
	then int
}

// trace finds a reference in today's code. Where the user has taken its name away, At is -1.
func (j *job) trace(r rewrite.Reference) (site, bool) {
	f := j.earlier(r.Path)
	then := f.was.TokenAt(r.Offset)
	if then < 0 {
		return site{}, false
	}
	return site{rewrite.Site{Source: f.now, At: f.to()[then], Was: r.Place}, r, f, then}, true
}

// untouched reports whether a use still has the receiver and the arguments of the baseline.
func (s site) untouched() bool {
	return s.At >= 0 && rewrite.Untouched(s.file.was, s.then, s.Source, s.At)
}

// problemsIn returns those in the lines of some tokens.
func (j *job) problemsIn(s *rewrite.Source, p rewrite.Span) (found []problem.Problem) {
	start, end := s.Bytes(p)
	f := j.today(s.Path)
	for line := f.line(start); line <= f.line(end-1); line++ {
		found = append(found, j.problems[problem.Place{Path: s.Path, Line: line}]...)
	}
	return found
}

// reported reports whether a check finds fault with a use, and not only with another of the name in its line.
func (j *job) reported(s site) bool {
	use := s.Use(s.At)
	if s.ref.Declares && s.At > 0 {
		// The fault of an override may be laid at its annotation.
		for use.From > 0 && !s.StartsLine(use.From) {
			use.From--
		}
		use.From = max(use.From-1, 0)
	}
	return slices.ContainsFunc(j.problemsIn(s.Source, use), func(p problem.Problem) bool {
		marked := s.TokenAt(p.End - 1)
		return p.Stage == problem.Test || marked == s.At || s.Word(marked) != s.Word(s.At)
	})
}
