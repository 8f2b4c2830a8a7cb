// Package rules holds the words in which a toolchain says what it knows of the
// slips in its language. What is the same in every language is the proposers' job.
package rules

import (
	"cmp"
	"context"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// A Grammar is one language's part in curing slips. All but Keywords is optional.
type Grammar struct {
	Keywords []string
	// Builtins are the names that are in scope everywhere, and Members the
	// commonest members of the standard library's types and modules.
	Builtins, Members []string
	// Headers are the extensions of the files whose text becomes part of others.
	Headers []string
	// ReportsOnce is set where a compiler tells of an unknown name only once in each function.
	ReportsOnce bool
	// CaseExports is set where a name's first letter says whether it is exported.
	CaseExports bool
	// Overloads is set where functions may share a name, and a method calls another by its name alone.
	Overloads bool
	// Binds reports whether a name among a function's tokens is declared there.
	Binds func(function []lex.Token, i int) bool

	// Bindings lists what a file imports, and what it declares for others to import.
	Bindings func(*File) []Binding
	// Standard lists the standard library's bindings for a site's name.
	Standard func(*Site) []Binding
	// Import returns the ways to bring another file's binding into a site's file.
	Import func(*Site, Binding) []Move
	// Origin says where the Module of such a move gets the site's name from.
	Origin func(s *Site, module string) Origin

	// Hidden returns a search for a site's name in the standard library and the dependencies, where this
	// build does not see it. That gives the end of a sentence that says where the name is, or "".
	Hidden func(context.Context, *Project) func(*Site) string

	// Clause respells the name that a file gives its package. While that is wrong, all else follows from it.
	Clause func(*Project, []*Site) []Move
	// Inspect looks at all sites at once, with a tool that knows the types, and adds to what each holds.
	// It may return a function that later rules out those of their moves that fail.
	Inspect func(context.Context, *Project, []*Site) (sift func())
	// Moves returns the language's own moves for a site.
	Moves func(*Site) []Move
	// Weigh has the last word on a site's moves. They are in order, and the tools' own are among them.
	Weigh func(*Site, []Move) []Move

	// Parses returns a test, in process, of whether an edit gets the parser past a site.
	Parses func(*Site) func(patch.Edit) bool
	// Screen parses texts, far more cheaply than a check does. It returns nil if it cannot.
	Screen func(context.Context, *Project, []Trial) []Verdict
	// SlowScreen is set where each text costs a run of a compiler, so that few can be tried.
	SlowScreen bool
}

// A Project is the state that rules start from.
type Project struct {
	Tree *shadow.Tree
	// Corpus is read when it is first asked for.
	Corpus func() *Corpus
	// Flags are those that the user gave the toolchain's first check.
	Flags []string
	// InShadow runs a job, which may run tools, in a folder of the shadow while that holds Tree.
	InShadow func(ctx context.Context, dir string, job func(context.Context, *check.Session) error) error
}

// A Site is a problem, in the file that has it.
type Site struct {
	*File
	Problem problem.Problem
	Corpus  func() *Corpus
	// Name is the token that the problem says is unknown, if it does.
	Name lex.Token
	// Scope lists what could stand in its place. It is nil unless the types are known.
	Scope []string
	// Unused are then the variables in scope that nothing uses.
	Unused []lex.Token
	// Moves are those found so far.
	Moves []Move
}

// Unparsed reports whether a token edit may cure a problem.
func Unparsed(p problem.Problem) bool {
	return p.Category == problem.BadSyntax || p.Category == problem.Misplaced
}

// Line returns the tokens of the problem's line.
func (s *Site) Line() []lex.Token {
	start, end := lines.Span(s.Text, s.Problem.Line)
	return lex.Between(s.Tokens, start, end)
}

// A Move is one possible cure.
type Move struct {
	// Title has a line for each slip that it cures.
	Title string
	Edits patch.Edits
	// Cost is lower for a likelier move. That of a respelling is the one that package spell gives.
	Cost int
	// Left is how many more errors it leaves than it finds, where that is known.
	Left int
	// Meant is the name that it puts in the place of another, and Module the one that it imports from.
	Meant, Module string
	// Concern is the worst that speaks against it.
	Concern policy.Concern
	// FromTool is set for a tool's own fix, and FromChange for a move that rests on the user's change.
	FromTool, FromChange bool
}

const (
	// ToolCost puts a tool's first suggestion before the rules' own moves: the tool knows the types.
	ToolCost = -20
	// DoubtedCost puts a suggestion that a person must see after them.
	DoubtedCost = 30
	// EvidentCost puts the cure that a parser's message spells out before any other token edit.
	EvidentCost = -200
)

// Sort puts the likeliest moves first.
func Sort(moves []Move) []Move {
	slices.SortStableFunc(moves, func(a, b Move) int {
		return cmp.Or(cmp.Compare(a.Left, b.Left), cmp.Compare(a.Cost, b.Cost))
	})
	return moves
}

// Evident reports whether the first of some sorted moves has neither a doubt nor an equal.
func Evident(moves []Move) bool {
	return len(moves) > 0 && moves[0].Concern.Sure() &&
		(len(moves) == 1 || moves[1].Left > moves[0].Left || moves[1].Cost > moves[0].Cost)
}

// A Binding is a name that a file imports, or declares for others to import.
type Binding struct {
	Name string
	// Module is where it comes from, as the file writes that. A declaration has none.
	Module string
	// Item is how the language asks a module for it, with any alias or keyword.
	Item string
	// Mentioned is set where the file has the name, and may or may not declare it.
	Mentioned bool
	// File is nil for the standard library's.
	File *File
	// At is the offset of the name, and Start and End are those of the statement's lines.
	At, Start, End int
}

// A Trial is a text of a file, or of a part of one, with a token edit at an offset.
type Trial struct {
	Path   string `json:"file"`
	Text   string `json:"text"`
	Offset int    `json:"-"`
	// Partial is set for a part.
	Partial bool `json:"-"`
}

// A Verdict is what a parser makes of a trial.
type Verdict struct {
	// Stop is the line of the first syntax error, or 0. Column counts its characters from 1, if it is known.
	Stop, Column int
	// Faults counts those errors or, where there is none, any others that show at once.
	Faults int
	// Idle are the lines of the statements that do nothing. Each counts as a fault.
	Idle []int
	// Cost and Concern are for what parses, but not as people write.
	Cost    int
	Concern policy.Concern
}
