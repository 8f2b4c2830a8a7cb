package rewrite

import (
	"context"
	"slices"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/problem"
)

// Versions are a project at the baseline, and today.
type Versions struct {
	Was, Now *rules.Project
	// Source returns a file as it is today.
	Source func(path string) *Source
}

// A Language makes the dialect for one pair of versions.
type Language func(context.Context, Versions) Dialect

// A Dialect is one language's part in making uses follow a declaration. Any part may be nil.
// A language that has none gets renames.
type Dialect struct {
	// References finds, by types, the uses at the baseline of the declarations whose names are at some places.
	// If it cannot, it returns nil, and they are found by tokens.
	References func([]Place) [][]Reference
	// Header reads the signature of the function whose name is at a token.
	Header func(s *Source, name int) (Signature, bool)
	// Keywords is set where an argument may be passed as name=value, and Absent is what stands for one that is left out.
	Keywords bool
	Absent   string
	// Shorthand is set where a field and a variable of one name may be written once, between braces.
	Shorthand bool
	// Values lists, by types, what a site could pass for a parameter, the nearest first.
	Values func(Site, Parameter) []Value
	// Basic reports whether a type says too little to choose a value by, as a number's does.
	Basic func(Parameter) bool
	// Rewriter returns what edits one draft.
	Rewriter func(*Draft) Rewriter
}

// A Rewriter writes what only its language has. Any part may be nil.
type Rewriter struct {
	// Blank returns a value that says nothing, for a parameter that a site has no other for, or "".
	Blank func(Site, Parameter) string
	// Convert adapts the arguments for a parameter whose type has changed. With dry, it only says whether it can.
	Convert func(at Site, arguments []Span, was, now Parameter, dry bool) bool
	// Results adapts a call to what its function now gives. It may pass that on if the caller is changeable.
	Results func(at Site, was, now Signature, changeable func() bool) Handling
	// Declare gives a function another signature. Each parameter is one of its own, by the index in from, or with -1 new.
	Declare func(at Site, own, now Signature, from []int) bool
	// Indirect cures a problem that comes from a value's having become a pointer to a type, or the reverse.
	Indirect func(s *Source, p problem.Problem, typeName string) bool
	// Relocate makes a file reach declarations that have moved.
	Relocate func(*Source, []Move)
	// Reimport corrects the imports of a file, which was at another path or imports some that were.
	Reimport func(s *Source, was string, movedTo map[string]string)
	// Borrow gives a file a name that another has.
	Borrow func(s *Source, name string, from *Source)
	// Imports reports whether a site is in an import, and Unimport takes such sites out.
	Imports  func(Site) bool
	Unimport func(*Source, []int)
	// Finish has the last word on an edited file.
	Finish func(s *Source, text string) string
}

// A Handling is what became of a call whose function gives something else now.
type Handling int

// The handlings. With PassedOn, the caller must give the same, and its uses follow in turn.
const (
	Unhandled Handling = iota
	Handled
	PassedOn
)

// A Reference is a name that stands for a declaration.
type Reference struct {
	Place
	// Declares is set for another declaration that must agree with it: an implementation, or one for another platform.
	Declares bool
	// Member is set where the name is a field's that has it from a type.
	Member bool
	// Certainty is lower where no types show that it is this declaration.
	Certainty Certainty
}

// A Certainty says what it takes to edit a reference that no check has reported.
type Certainty int

// The certainties: nothing, a doubt, and a report.
const (
	Certain Certainty = iota
	Likely
	Possible
)

// A Move is a use of a declaration that has gone from one file to another.
type Move struct {
	At       int
	From, To string
	// Name is the one that it has now.
	Name string
	// Outside is set for a dependency's declaration. To is then the path by which its module is imported.
	Outside bool
}

// A Value is something in scope at a site.
type Value struct {
	// Text is the expression, and Name its last word.
	Text, Name string
	// Typed is set if it is known to have the parameter's type, and Own if it is a variable and no part of one.
	Typed, Own bool
}

// Borrowed gives a file the names in a text that another file has.
func (r Rewriter) Borrowed(s *Source, text string, from *Source) {
	if r.Borrow == nil || s == from {
		return
	}
	tokens := s.Syntax.Code(text)
	for i, t := range tokens {
		if t.Kind == lex.Name && !rules.Selected(tokens, i) && (i+1 == len(tokens) || tokens[i+1].Text != ":") {
			r.Borrow(s, t.Text, from)
		}
	}
}

// Has reports whether a span has a token.
func (s *Source) Has(p Span, words ...string) bool {
	return slices.ContainsFunc(s.Tokens[p.From:p.To], func(t lex.Token) bool { return slices.Contains(words, t.Text) })
}
