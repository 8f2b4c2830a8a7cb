package problem

import "slices"

// A Category is the kind of a problem, in no one tool's words. The reader of a
// tool's output sets it, and nothing further on looks at the wording.
type Category string

// The categories of problems in the source. Other is for one that fits none.
const (
	Other Category = ""
	// BadSyntax is code that does not parse.
	BadSyntax Category = "syntax"
	// UndefinedName is a name that nothing in scope declares, and UnknownMember one that its owner lacks.
	UndefinedName Category = "undefined_name"
	UnknownMember Category = "unknown_member"
	// UnknownModule is an import or an include that leads nowhere.
	UnknownModule Category = "unknown_module"
	// WrongKind is a name that means something, of a kind that cannot stand there: a type that is called, say.
	WrongKind Category = "wrong_kind"
	// Misplaced is code that the parser may have passed but that cannot stand there, as after a lost brace.
	Misplaced Category = "misplaced"
	// Misnamed is a class, constructor or package whose name must agree with that of its file, class or neighbours.
	Misnamed Category = "misnamed"
	// Unimplemented is a type that lacks the method Symbol, and OverridesNothing a method that only claims to.
	Unimplemented    Category = "unimplemented"
	OverridesNothing Category = "overrides_nothing"
	// ArgumentCount is a call of Symbol with too few or too many, and ValueCount the like in any other list.
	ArgumentCount Category = "argument_count"
	ValueCount    Category = "value_count"
	// TypeMismatch is a value of the wrong type, and Conflict two declarations of Symbol that disagree.
	TypeMismatch Category = "type_mismatch"
	Conflict     Category = "conflict"
	// NotPointer is a value that is used as a pointer, and NotValue a pointer that is used as a value.
	NotPointer Category = "not_pointer"
	NotValue   Category = "not_value"
	// Mutability is a shared borrow where a mutable one is needed, or the reverse.
	Mutability Category = "mutability"
	// BadAssignment is an assignment where none can stand, as when a comparison was meant.
	BadAssignment Category = "bad_assignment"
	// BadAnnotation is an expression where a type must stand.
	BadAnnotation Category = "bad_annotation"
	// MissingAwait is a promise or a coroutine that is used as its result.
	MissingAwait Category = "missing_await"
	// UnusedImport has no Symbol when all of a statement is unused. Unused is any other declaration.
	UnusedImport Category = "unused_import"
	Unused       Category = "unused"
	// Duplicate is what was already declared or said, and Redundant code that never runs or has no effect.
	Duplicate Category = "duplicate"
	Redundant Category = "redundant"
	// MergeConflict is a part of a file that git has left between conflict markers.
	MergeConflict Category = "merge_conflict"
	// BadEncoding is a file that is not in the encoding which its tool expects.
	BadEncoding Category = "encoding"
)

// The categories of problems that lie outside the source, which no edit cures.
const (
	DiskFull          Category = "disk_full"
	PortBusy          Category = "port_busy"
	ConnectionRefused Category = "connection_refused"
	NoNetwork         Category = "no_network"
	PermissionDenied  Category = "permission_denied"
	ReadOnly          Category = "read_only"
	MissingTool       Category = "missing_tool"
	MissingDependency Category = "missing_dependency"
	// Environment is any other. Its message names the cure.
	Environment Category = "environment"
)

// Outside reports whether the cause lies outside the source.
func (c Category) Outside() bool {
	switch c {
	case DiskFull, PortBusy, ConnectionRefused, NoNetwork, PermissionDenied, ReadOnly,
		MissingTool, MissingDependency, Environment:
		return true
	}
	return false
}

// Unresolved reports whether the problem is that its Symbol does not mean what its place needs.
func (c Category) Unresolved() bool {
	return c == UndefinedName || c == UnknownMember || c == UnknownModule || c == WrongKind
}

// Removable reports whether deleting the code is a right cure.
func (c Category) Removable() bool {
	return c == UnusedImport || c == Unused || c == Duplicate || c == Redundant || c == OverridesNothing
}

// Facts are what a tool's words say about a problem. Its reader sets them, once. Any may be empty.
// Each field is kept out of JSON by itself, since schemas are inferred without the tag on an embedded struct.
type Facts struct {
	Category Category `json:"-"`
	// Symbol is the name that the problem is about. It is a whole path, such as a.b or a/b.h, for
	// a module and where the tool does not say which part is unknown.
	Symbol string `json:"-"`
	// Owner is the type, module or function that lacks Symbol.
	Owner string `json:"-"`
	// Package is the one that would supply Symbol, if the manifest lacks it and the name is no near miss of another.
	Package string `json:"-"`
	// Hints are the names that the tool suggests in place of Symbol.
	Hints []string `json:"-"`
	// Hidden is set where the tool knows that Symbol exists, and that this build's settings leave it out.
	Hidden bool `json:"-"`
	// Want and Got are what the place needs and what it has: two types, two counts or two tokens.
	Want, Got string `json:"-"`
	// Excess is set when a count is wrong because there are too many.
	Excess bool `json:"-"`
	// Evidence is the line of output that shows a cause outside the source, unless the message names the cure.
	Evidence string `json:"-"`
}

// Conflicted reports whether any of some problems is a merge conflict.
func Conflicted(problems []Problem) bool {
	return slices.ContainsFunc(problems, func(p Problem) bool { return p.Category == MergeConflict })
}

// BlocksChecks reports whether p is a merge conflict in code, with which no check means anything. One in prose is not.
func (p Problem) BlocksChecks() bool { return p.Category == MergeConflict && p.Stage == Syntax }
