package node

import (
	"strings"

	"selfrepair/agent/internal/rewrite"
)

// A writer edits one draft.
type writer struct {
	rewrite.Rewriter
	versions rewrite.Versions
	draft    *rewrite.Draft
	// async has the functions that it has made so, by the start of their parameters.
	async map[rewrite.Place]bool
}

// A function is one around some code.
type function struct {
	// open starts its parameters, first is where "async" stands or would, and name is -1 if it has none.
	open, first, name int
}

// enclosing returns the innermost function around a token.
func enclosing(s *rewrite.Source, at int) (function, bool) {
	for ; at >= 0; at = s.Parent(at) {
		// An arrow's body without braces runs to the end of its item or statement.
		for i := at - 1; i > s.Parent(at) && !s.Is(i, ",", ";") &&
			(!s.StartsLine(i+1) || !s.IsName(i+1) || s.Is(i, "=>", "?", ":", "&&", "||")); i-- {
			if s.Is(i, "=>") {
				return headed(s, i)
			} else if open := s.Partner(i); 0 <= open && open < i {
				i = open
			}
		}
		if body := s.Parent(at); s.Is(body, "{") && !s.Is(body-1, "=>") {
			if f, ok := headed(s, body); ok {
				return f, true
			}
		}
	}
	return function{}, false
}

// maxResult is the most tokens and brackets of a result's type.
const maxResult = 40

// headed returns the function whose header ends before a token.
func headed(s *rewrite.Source, end int) (f function, ok bool) {
	f.open, f.name = -1, -1
	for i, n := end-1, 0; i > s.Parent(end) && n < maxResult && f.open < 0 && !s.Is(i, ";"); i, n = i-1, n+1 {
		if open := s.Partner(i); 0 <= open && open < i {
			if s.Is(i, ")") && s.Result(rewrite.Signature{Open: open}).To == end {
				f.open = open
			}
			i = open
		}
	}
	arrow := s.Is(end, "=>")
	if f.open < 0 && arrow {
		f.open = end - 1
	} else if f.open < 0 || !arrow && s.Is(f.open-1, "if", "for", "while", "switch", "catch", "with", "await") {
		return f, false
	}
	if f.first = f.open; s.Is(f.first-1, ">") {
		for f.first > 0 && !s.Is(f.first, "<") {
			f.first--
		}
	}
	switch {
	case !arrow && s.Is(f.first-1, "function"):
		f.first--
	case !arrow && s.Is(f.first-2, "function", "#"):
		f.name, f.first = f.first-1, f.first-2
	case !arrow:
		f.name, f.first = f.first-1, f.first-1
	case s.Is(f.first-1, "=") && s.IsName(f.first-2):
		f.name = f.first - 2
	}
	return f, true
}

func (w *writer) isAsync(s *rewrite.Source, f function) bool {
	return s.Is(f.first-1, "async") || w.async[rewrite.Place{Path: s.Path, Offset: s.Tokens[f.open].Start}]
}

func (w *writer) makeAsync(s *rewrite.Source, f function) {
	if w.isAsync(s, f) {
		return
	}
	w.async[rewrite.Place{Path: s.Path, Offset: s.Tokens[f.open].Start}] = true
	result := rewrite.Span{From: f.open + 1, To: f.open + 1}
	if s.Is(f.open, "(") {
		result = s.Result(rewrite.Signature{Open: f.open})
	}
	// A method of an interface has no body to be async.
	if s.Is(result.To, "{", "=>") {
		w.draft.Wrap(s, rewrite.Span{From: f.first, To: result.To + 1}, "async ", "")
	}
	if result.From < result.To && !s.Is(result.From, "Promise") {
		w.draft.Wrap(s, result, "Promise<", ">")
	}
}

// testCalls take a function that may be async.
var testCalls = strings.Fields("it test beforeEach afterEach beforeAll afterAll before after")

// results awaits a call that gives a promise now. A function that is passed as a value is not made async,
// since whoever takes it may drop its promise.
func (w *writer) results(s rewrite.Site, was, now rewrite.Signature, changeable func() bool) rewrite.Handling {
	use, handling := s.Use(s.At), rewrite.Handled
	if was.Async || s.Is(use.From-1, "await", "void") || s.Is(use.To, ".") && s.Is(use.To+1, "then", "catch", "finally") {
		return handling
	}
	f, inside := enclosing(s.Source, use.From)
	switch {
	case initialises(s.Source, use.From, f.open):
		return rewrite.Unhandled
	case !inside || w.isAsync(s.Source, f):
	case f.name < 0 && s.Is(s.Parent(f.first)-1, testCalls...):
		w.makeAsync(s.Source, f)
	case f.name >= 0 && !s.Is(f.name, "constructor") && !s.Is(f.first-1, "get", "set", "*") &&
		isDeclared(s.Source, f) && changeable():
		w.makeAsync(s.Source, f)
		handling = rewrite.PassedOn
	default:
		return rewrite.Unhandled
	}
	if s.Is(use.To, ".", "[", "(", "!") && !s.StartsLine(use.To) || s.Is(use.To, ".") ||
		s.Is(use.To, "?") && s.Is(use.To+1, ".") {
		w.draft.Wrap(s.Source, use, s.Guard(use.From)+"(await ", ")")
	} else {
		w.draft.Wrap(s.Source, use, "await ", "")
	}
	return handling
}

// initialises reports whether a token stands in a class that starts after another. Nothing can be awaited there.
func initialises(s *rewrite.Source, at, after int) bool {
	for open := s.Parent(at); open > after; open = s.Parent(open) {
		for i := open - 1; s.Is(open, "{") && i > s.Parent(open) && !s.Is(i, ";", "}"); i-- {
			if s.Is(i, "class") {
				return true
			}
		}
	}
	return false
}

// isDeclared reports whether a function stands in no other, and is no member of an object.
func isDeclared(s *rewrite.Source, f function) bool {
	_, nested := enclosing(s, f.name)
	return !nested && !s.Is(s.Parent(f.name)-1, "=", "(", ",", ":", "return")
}

func (w *writer) declare(s rewrite.Site, own, now rewrite.Signature, from []int) bool {
	w.draft.Redeclare(w.versions, w.Rewriter)(s, own, now, from)
	if f, ok := headed(s.Source, s.Result(own).To); ok && now.Async && !own.Async {
		w.makeAsync(s.Source, f)
	}
	return true
}
