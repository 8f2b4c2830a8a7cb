// Package problem holds what checks find: problems, and how far each unit of
// the project got.
package problem

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

// A Stage says how far into the build a check belongs.
type Stage string

// The stages, in the order in which they run.
const (
	Syntax Stage = "syntax"
	Build  Stage = "build"
	Lint   Stage = "lint"
	Test   Stage = "test"
)

// Stages lists the stages in order.
var Stages = []Stage{Syntax, Build, Lint, Test}

// Rank is the stage's place in Stages, or -1.
func (s Stage) Rank() int {
	for i, stage := range Stages {
		if s == stage {
			return i
		}
	}
	return -1
}

// Compiles reports whether a failure at this stage keeps code from running.
func (s Stage) Compiles() bool { return s == Syntax || s == Build }

// The severities of a problem.
const (
	Error   = "error"
	Warning = "warning"
)

// A Problem is one finding. Path is empty when the tool named no file of the project.
type Problem struct {
	Path      string `json:"path"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine,omitempty"`
	EndColumn int    `json:"endColumn,omitempty"`
	Severity  string `json:"severity"`
	Check     string `json:"check"`
	Stage     Stage  `json:"stage,omitempty"`
	Code      string `json:"code"`
	Message   string `json:"message"`
	Test      string `json:"test,omitempty"`
	// Preexisting is set, in a result, for a problem that the baseline has in the same way.
	Preexisting bool `json:"preexisting,omitempty"`
	// NotRun is set for one that only says that its check's tool is not installed.
	NotRun bool `json:"-"`

	Facts `json:"-"`

	// Start and End are byte offsets into the file as it was checked.
	Start int `json:"-"`
	End   int `json:"-"`
	// Unit is the package or file that the problem belongs to, in the check's own terms.
	Unit string `json:"-"`
	// Detail is the tool's own output about this problem.
	Detail string `json:"-"`
	// Related are other places that take part, such as the frames of a panic.
	Related []Place `json:"-"`
	// Fixes are the tool's suggestions, the likeliest first.
	Fixes []Fix `json:"-"`
}

// A Place is a line of a project file.
type Place struct {
	Path string
	Line int
}

// A Fix is a suggestion, as edits by path against the files as they were checked.
type Fix struct {
	Title string
	Edits patch.Edits
	// Concern is the worst that speaks against it, such as the tool's own grade.
	Concern policy.Concern
}

// SetRange places p at a byte range of its file.
func (p *Problem) SetRange(text string, start, end int) {
	p.Start = min(max(start, 0), len(text))
	p.End = min(max(end, p.Start), len(text))
	p.Line, p.Column = lines.At(text, p.Start)
	p.EndLine, p.EndColumn = lines.At(text, p.End)
}

// SetPosition places p on the word at a line and byte column, or on the whole
// line when the column is 0.
func (p *Problem) SetPosition(text string, line, column int) {
	start, end := lines.Span(text, line)
	if column <= 0 {
		p.SetRange(text, start+len(lines.Indent(text[start:end])), end)
		return
	}
	start += min(column-1, end-start)
	p.SetRange(text, start, start+wordLength(text[start:end]))
}

// SetSpan is SetPosition for a tool that counts columns in another unit. With
// an end column, which is the one after the problem, it covers just that range.
func (p *Problem) SetSpan(text string, unit lines.Unit, line, column, endLine, endColumn int) {
	start := lines.Offset(text, line, column, unit)
	if end := lines.Offset(text, max(endLine, line), endColumn, unit); column > 0 && end > start {
		p.SetRange(text, start, end)
		return
	}
	if column > 0 {
		line, column = lines.At(text, start)
	}
	p.SetPosition(text, line, column)
}

func wordLength(s string) int {
	n := strings.IndexFunc(s, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	switch {
	case n < 0:
		return len(s)
	case n > 0:
		return n
	case s[0] == '"' || s[0] == '\'':
		return strings.IndexByte(s[1:], s[0]) + 2
	}
	_, n = utf8.DecodeRuneInString(s)
	return n
}

// Where returns "path:line:column", or the check's name for a problem with no place.
func (p Problem) Where() string {
	if p.Path == "" {
		return p.Check
	}
	return fmt.Sprintf("%s:%d:%d", p.Path, p.Line, p.Column)
}

func (p Problem) String() string {
	if p.Path == "" && strings.HasPrefix(p.Message, p.Check) {
		return lines.First(p.Message)
	}
	return p.Where() + ": " + lines.First(p.Message)
}

// Under reports whether p, or a place related to it, lies in a file or folder.
func (p Problem) Under(path string) bool {
	in := func(file string) bool {
		return path == "." || file == path || strings.HasPrefix(file, path+"/")
	}
	for _, place := range p.Related {
		if in(place.Path) {
			return true
		}
	}
	return in(p.Path)
}
