package check

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

var (
	frame  = regexp.MustCompile(`^ +File "([^"]+)", line (\d+)|^(\S.*\.py):(\d+): in \S+$`)
	raised = regexp.MustCompile(`^ ?(?:((?:Syntax|Indentation|Tab)Error)|[\w.]*(?:Error|Exception))(?::|$)`)
	// raisedAt is the line with which pytest ends a long traceback.
	raisedAt = regexp.MustCompile(`^(\S.*\.py):(\d+): \w+$`)
)

// A tracebackReader makes a problem of each of Python's tracebacks, at the innermost of the project's lines.
type tracebackReader struct {
	session *Session
	found   Findings
	// frames are the project's in the traceback so far, and trace its last lines.
	frames []problem.Problem
	trace  []string
	// said is the first line of what pytest says went wrong.
	said string
}

// read reports whether a line was a place that no other reader should take for a problem.
func (r *tracebackReader) read(line string) bool {
	line = lines.Clip(line, 1000)
	line, marked := strings.CutPrefix(line, "E  ")
	if marked && r.said == "" {
		r.said = strings.TrimSpace(line)
	}
	if r.trace = append(r.trace, line); len(r.trace) > 40 {
		r.trace = r.trace[1:]
	}
	switch {
	case strings.HasPrefix(line, "Traceback ") || strings.HasPrefix(line, "___"):
		r.frames, r.trace, r.said = nil, nil, ""
	case r.said != "" && raisedAt.MatchString(line):
		m := raisedAt.FindStringSubmatch(line)
		r.enter(m[1], m[2])
		r.end(r.said, problem.Test)
		return true
	case strings.Contains(line, `File "`) || strings.Contains(line, ": in "):
		if m := frame.FindStringSubmatch(line); m != nil {
			r.enter(m[1]+m[3], m[2]+m[4])
			r.said = ""
			return true
		}
	case len(r.frames) == 0:
	case marked && strings.HasPrefix(line, " assert "):
		r.end(r.said, problem.Test)
	default:
		if m := raised.FindStringSubmatch(line); m != nil && m[1] != "" {
			r.end(line, problem.Syntax)
		} else if m != nil {
			r.end(line, problem.Test)
		}
	}
	return false
}

func (r *tracebackReader) enter(name, line string) {
	if file, ok := r.session.Resolve(name); ok {
		p := problem.Problem{Path: file}
		p.SetPosition(r.session.Text(file), number(line), 0)
		r.frames = append(r.frames[max(len(r.frames)-5, 0):], p)
	}
}

func (r *tracebackReader) end(message string, stage problem.Stage) {
	frames := r.frames
	r.frames, r.said = nil, ""
	if len(frames) == 0 {
		return
	}
	slices.Reverse(frames)
	p := frames[0]
	p.Stage, p.Message = stage, r.session.ToUserPaths(strings.TrimSpace(message))
	p.Detail = r.session.ToUserPaths(strings.Join(r.trace, "\n"))
	if n := len(r.trace); stage == problem.Syntax && n >= 3 {
		p.Code = "syntax"
		placeAtCaret(&p, r.session.Text(p.Path), r.trace[n-3], r.trace[n-2])
	}
	for _, outer := range frames[1:] {
		p.Related = append(p.Related, problem.Place{Path: outer.Path, Line: outer.Line})
	}
	r.found.AddOnce(p)
}
