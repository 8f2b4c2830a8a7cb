package check

import (
	"regexp"
	"strconv"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

var (
	located  = regexp.MustCompile(`^\s*(?:vet: )?((?:[A-Za-z]:)?[^:\s][^:]*):(\d+)(?::(\d+))?:\s*(\S.*)$`)
	severity = regexp.MustCompile(`^(?:fatal )?(error|warning|note)(?:\[(\w+)\]| (TS\d+))?: *`)
)

// A LineReader reads output of the form "file:line:col: message". Indented
// lines that follow one belong to it.
type LineReader struct {
	Session  *Session
	Problems []problem.Problem

	open bool
	seen map[string]bool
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
	if p, ok := r.parse(line); ok {
		if r.seen == nil {
			r.seen = map[string]bool{}
		}
		if r.open = !r.seen[p.String()] && p.Severity != "note"; r.open {
			r.seen[p.String()] = true
			r.Problems = append(r.Problems, p)
		}
		return
	}
	if r.open = r.open && lines.Indent(line) != ""; r.open {
		if last := &r.Problems[len(r.Problems)-1]; len(last.Message) < 2000 {
			last.Message += "\n" + lines.Clip(r.Session.ToUserPaths(line), 500)
		}
	}
}

func (r *LineReader) parse(line string) (p problem.Problem, ok bool) {
	if strings.Count(line, ":") < 2 {
		return p, false
	}
	m := located.FindStringSubmatch(lines.Clip(line, 4000))
	if m == nil {
		return p, false
	}
	if p.Path, ok = r.Session.Find(m[1]); !ok {
		return p, false
	}
	number, _ := strconv.Atoi(m[2])
	column, _ := strconv.Atoi(m[3])
	p.SetPosition(r.Session.Text(p.Path), number, column)
	p.Message = r.Session.ToUserPaths(m[4])
	if word := severity.FindStringSubmatch(p.Message); word != nil {
		p.Severity, p.Code, p.Message = word[1], word[2]+word[3], p.Message[len(word[0]):]
	}
	// Compilers name a column. A test that prints where it failed does not.
	if m[3] == "" && lines.Indent(line) != "" {
		p.Stage = problem.Test
	}
	return p, true
}
