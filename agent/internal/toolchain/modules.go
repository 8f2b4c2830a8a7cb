package toolchain

import (
	"regexp"

	"selfrepair/agent/internal/lex"
)

// A Module is a source file as the loader sees it. It is read from tokens, so that a file need not parse.
type Module struct {
	// Imports are in the order in which they run.
	Imports []Import
	// Declares holds the names of its top level, imported ones too, and the offset from which each is bound.
	Declares map[string]int
	// Uses are the names that must come from its top level, in order.
	Uses []Use
	// Within are the files that run before it does: those of the packages around it, the outermost first.
	Within []string
	// Open is set if it may have any name, as after an import of "*".
	Open bool
	// Compiled is set where a compiler finds each unbound name in the code that it builds.
	Compiled bool
}

// An Import is one name that a file imports, or a module that it only loads.
type Import struct {
	// Name is what it binds, if anything, and At the offset of that.
	Name string
	At   int
	// Source is the module as it is written, and File the project's file for it, if there is one.
	Source, File string
	// Item is the name that it asks of the module. It is "*" for all, and empty for the module itself.
	Item string
	// Loads are the project's files that it runs while its own file loads, outer packages first.
	Loads []string
	// Hoisted is set if it runs before all else in its file, and needs its item only where that is used.
	Hoisted bool
	// Shared is set if other modules can take the name from this one.
	Shared bool
	// ForEffect reports whether it may be there for what loading it does. It may be nil.
	ForEffect func() bool
	// Serves returns the names by which code uses it without naming it, as a trait's methods do. It may be nil.
	Serves func() *regexp.Regexp
}

// A Use is a name in code.
type Use struct {
	lex.Token
	// Member is what is selected from it, if anything.
	Member string
	// Eager is set if it is evaluated while its file loads.
	Eager bool
}

// Declare notes the first place at which a name is bound.
func (m *Module) Declare(name string, at int) {
	if m.Declares == nil {
		m.Declares = map[string]int{}
	}
	if _, known := m.Declares[name]; !known {
		m.Declares[name] = at
	}
}

// Has reports whether the top level binds a name.
func (m *Module) Has(name string) bool {
	_, has := m.Declares[name]
	return has
}

// Interpolated returns the names inside a string token that the first group of a pattern finds.
func Interpolated(t lex.Token, pattern *regexp.Regexp) (names []lex.Token) {
	for _, m := range pattern.FindAllStringSubmatchIndex(t.Text, -1) {
		if m[2] >= 0 {
			names = append(names, lex.Token{Kind: lex.Name, Text: t.Text[m[2]:m[3]], Start: t.Start + m[2]})
		}
	}
	return names
}
