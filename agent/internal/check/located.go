package check

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

var (
	// located has a file, a line and a column in one of three forms, and a message.
	located = regexp.MustCompile(`^\s*(?:vet: |\[ERROR\] )?((?:[A-Za-z]:)?[^:\s][^:]*?)` +
		`(?::(\d+):(\d+) -|:(\d+)(?::(\d+))?:|\((\d+),(\d+)\):|:\[(\d+),(\d+)\])\s*(\S.*)$`)
	severity = regexp.MustCompile(`^(?:fatal )?(error|warning|note)(?:\[([\w-]+)\]| ([A-Z]+\d+))?: *`)
	carets   = regexp.MustCompile(`^([ \t]*)~*\^[\^~]*\s*$`)
	expected = regexp.MustCompile(`^'([;)\]])' expected$`)
)

// A LineReader reads output of the form "file:line:col: message" and its kin. Indented
// lines that follow one belong to it.
type LineReader struct {
	Session  *Session
	Problems []problem.Problem

	open bool
	// columnless is set while the last problem may yet get its column from a caret, and echo is then its source line.
	columnless bool
	echo       string
	seen       map[string]bool
}

// Read takes the next line of output.
func (r *LineReader) Read(line string) {
	if len(r.Problems) >= MaxProblems {
		return
	}
	if strings.HasSuffix(line, ": too many errors") {
		r.open = false
		return
	}
	if r.open && r.columnless && r.readCaret(line) {
		return
	}
	if p, column, ok := r.parse(line); ok {
		if r.seen == nil {
			r.seen = map[string]bool{}
		}
		r.columnless, r.echo = column == 0, ""
		if r.open = !r.seen[p.String()] && p.Severity != "note"; r.open {
			r.seen[p.String()] = true
			r.Problems = append(r.Problems, p)
		}
		return
	}
	if r.open = r.open && lines.Indent(line) != ""; !r.open {
		return
	}
	last := &r.Problems[len(r.Problems)-1]
	// Problems are told apart by their first lines, and javac's does not say which symbol it cannot find.
	if symbol, ok := strings.CutPrefix(strings.TrimSpace(line), "symbol:"); ok && !strings.Contains(last.Message, "\n") {
		last.Message += ": " + lines.Clip(strings.TrimSpace(symbol), 500)
	} else if len(last.Message) < 2000 {
		last.Message += "\n" + lines.Clip(r.Session.ToUserPaths(line), 500)
	}
}

// readCaret takes the line of source that a tool shows, and the caret under it. It reports whether line was either.
func (r *LineReader) readCaret(line string) bool {
	p := &r.Problems[len(r.Problems)-1]
	text := r.Session.Text(p.Path)
	if r.echo == "" {
		source := strings.TrimSpace(lines.Text(text, p.Line))
		r.echo, r.columnless = line, source != "" && source == strings.TrimSpace(line)
		return r.columnless
	}
	r.columnless = false
	delete(r.seen, p.String()) // the line may have another such problem
	if !placeAtCaret(p, text, r.echo, line) {
		return false
	}
	if mark := expected.FindStringSubmatch(p.Message); mark != nil {
		p.Fixes = []problem.Fix{{Title: "insert the missing " + mark[1],
			Edits: patch.Edits{p.Path: {{Start: p.Start, End: p.Start, New: mark[1]}}}}}
	} else if strings.HasPrefix(text[p.Start:], ".") {
		p.SetPosition(text, p.Line, p.Column+1) // the name of a member comes after its dot
	}
	return true
}

// placeAtCaret narrows p to where a caret points in the echo of its line, which may be indented in another way.
func placeAtCaret(p *problem.Problem, text, echo, line string) bool {
	m := carets.FindStringSubmatch(line)
	if m == nil {
		return false
	}
	column := len(lines.Indent(lines.Text(text, p.Line))) + utf8.RuneCountInString(m[1]) - len(lines.Indent(echo)) + 1
	p.SetSpan(text, lines.CodePoints, p.Line, max(column, 1), 0, 0)
	return true
}

func (r *LineReader) parse(line string) (p problem.Problem, column int, ok bool) {
	if !strings.Contains(line, ":") {
		return p, 0, false
	}
	m := located.FindStringSubmatch(lines.Clip(line, 4000))
	if m == nil {
		return p, 0, false
	}
	if p.Path, ok = r.Session.Find(m[1]); !ok {
		return p, 0, false
	}
	// Only the usual form counts bytes. The others are those of tools in JavaScript, C# and Java.
	unit := lines.Bytes
	if m[8] != "" {
		unit = lines.TabStops
	} else if m[4] == "" {
		unit = lines.UTF16
	}
	column = number(m[3] + m[5] + m[7] + m[9])
	p.SetSpan(r.Session.Text(p.Path), unit, number(m[2]+m[4]+m[6]+m[8]), column, 0, 0)
	p.Message = r.Session.ToUserPaths(m[10])
	if word := severity.FindStringSubmatch(p.Message); word != nil {
		p.Severity, p.Code, p.Message = word[1], word[2]+word[3], p.Message[len(word[0]):]
	}
	// Compilers name a column. A test that prints where it failed does not.
	if column == 0 && lines.Indent(line) != "" {
		p.Stage = problem.Test
	}
	return p, column, true
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
