package java

import (
	"regexp"
	"strconv"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

var (
	unparsed = regexp.MustCompile(`^(\S+(,? (or )?\S+){0,5} expected$|illegal (start of|character|escape)|` +
		`reached end of file|unclosed |not a statement|'\w+' without '|orphaned |invalid method declaration|` +
		`malformed |empty character literal)`)
	expected = regexp.MustCompile(`^'([;)\]])' expected$`)
)

// messages gathers a compiler's from a build tool's log.
// A unit is the main or the test code of one module, which is compiled as a whole.
type messages struct {
	session *check.Session
	found   check.Findings
	units   []string
	unit    string
	// open is the message that later lines may add to.
	open     *problem.Problem
	warnings []problem.Problem
}

// begin opens a message about a line of a file.
func (r *messages) begin(name string, line int, message string, warning bool) {
	p := problem.Problem{Unit: r.unit, Stage: problem.Build, Code: "compile", Message: r.session.ToUserPaths(message)}
	if warning {
		p.Severity = problem.Warning
	}
	r.open = &p
	file, ok := r.session.Resolve(name)
	if !ok {
		p.Message = r.session.ToUserPaths(name) + ":" + strconv.Itoa(line) + ": " + p.Message
		return
	}
	p.Path = file
	p.SetPosition(r.session.Text(file), line, 0)
	if unparsed.MatchString(p.Message) {
		p.Stage, p.Code = problem.Syntax, "syntax"
	}
}

// point narrows the open message to a column of its line, from 1.
func (r *messages) point(column int, unit lines.Unit) {
	p := r.open
	if p.Path == "" || column <= 0 {
		return
	}
	text, line := r.session.Text(p.Path), p.Line
	p.SetSpan(text, unit, line, column, 0, 0)
	// javac points at the dot before a member that it cannot find.
	if strings.HasPrefix(text[p.Start:], ".") {
		p.SetPosition(text, p.Line, p.Column+1)
	}
	if mark := expected.FindStringSubmatch(p.Message); mark != nil {
		at := lines.Offset(text, line, column, unit)
		edits := patch.Edits{p.Path: {{Start: at, End: at, New: mark[1]}}}
		p.Fixes = []problem.Fix{{Title: "insert the missing " + mark[1], Edits: edits}}
	}
}

// continues adds an indented line to the open message, or else closes that.
func (r *messages) continues(line string) bool {
	if r.open == nil || lines.Indent(line) == "" || len(r.open.Message) >= 2000 {
		r.flush()
		return false
	}
	// Problems are told apart by their first lines, and this one would not say which symbol.
	if symbol, ok := strings.CutPrefix(strings.TrimSpace(line), "symbol:"); ok {
		r.open.Message += ": " + strings.TrimSpace(symbol)
	} else {
		r.open.Message += "\n" + line
	}
	return true
}

func (r *messages) flush() {
	switch {
	case r.open == nil, r.open.Severity == problem.Warning && len(r.warnings) >= check.MaxProblems:
	case r.open.Severity == problem.Warning:
		r.warnings = append(r.warnings, *r.open)
	default:
		r.found.AddOnce(*r.open)
	}
	r.open = nil
}

// failsOnWarnings reports whether a line says so, and then makes problems of the unit's warnings.
func (r *messages) failsOnWarnings(line string) bool {
	if !strings.Contains(line, "warnings found and -Werror specified") {
		return false
	}
	for _, p := range r.warnings {
		r.found.AddOnce(p)
	}
	r.warnings = nil
	return true
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
