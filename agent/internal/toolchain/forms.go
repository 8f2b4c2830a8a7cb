package toolchain

import (
	"regexp"
	"strings"
)

// Forms say what a file declares. Package symbols cuts the file into
// statements, and the forms tell each by its outline: its tokens with a space
// after each, 0 for a literal, and nothing inside braces or inner brackets.
type Forms struct {
	// Lead matches what may stand before any declaration, on its line or on those above.
	Lead *regexp.Regexp
	// List is tried in order on the rest.
	List []Form
	// Directives is set where a statement that starts with # ends with its line.
	Directives bool
}

// A Form is one way to declare something.
type Form struct {
	// In is where it may stand, and Holds what its body is, if that declares things too.
	In, Holds Scope
	// Kind is empty for a form that only holds declarations.
	Kind Kind
	// Pattern has the groups "name", which may be a list, and "owner", where the form has them.
	Pattern *regexp.Regexp
}

// A Kind is what a declaration declares.
type Kind string

// The kinds of declaration. A method is a function that has an owner.
const (
	Function Kind = "function"
	Type     Kind = "type"
	Value    Kind = "value"
	Field    Kind = "field"
	Variant  Kind = "variant"
)

// A Scope is a set of places where declarations stand.
type Scope int

// The scopes. In Fields and Variants a comma ends a declaration, until a semicolon turns the rest into Members.
const (
	File Scope = 1 << iota
	Members
	Fields
	Variants
	// Values and Types are groups under one keyword.
	Values
	Types
)

var shorthands = strings.NewReplacer(
	"NAMES", `(?P<name>(?:[\pL_$][\pL\d_$]* , )*[\pL_$][\pL\d_$]*)`,
	"NAME", `(?P<name>[\pL_$][\pL\d_$]*)`,
	"OWNER", `(?P<owner>[\pL_$][\pL\d_$]*)`,
	"WORD", `[\pL_$][\pL\d_$]*`,
	"()", `\( [^)]*\)`,
	"[]", `\[ [^\]]*\]`,
)

// Outline compiles a pattern for the start of an outline. NAME, NAMES and OWNER
// stand for its groups, WORD for any name, and () and [] for brackets with what they hold.
func Outline(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + shorthands.Replace(pattern) + `)`)
}
