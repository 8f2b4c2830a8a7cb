package check

import (
	"regexp"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

var (
	arrow = regexp.MustCompile(`^ +--> (.+):(\d+):(\d+)$`)
	// ruleCode starts a linter's heading.
	ruleCode = regexp.MustCompile(`^([A-Z]+\d+) (?:\[\*\] )?`)
	// underlined is the line of carets under the source, with the text that a suggestion would put there.
	underlined = regexp.MustCompile("^ +\\|[ |-]*(\\^+)(?: help: (.*: `(.+)`|add `(.+)` here)$)?")
	// suggestion is one of those under a "help:". It inserts a line, or shows one as it would be.
	suggestion = regexp.MustCompile(`(?m)^ +\|\n(?: *(\d+) \+ (.+)\n| *(\d+) - .*\n *\d+ \+ (.+)\n|` +
		` *(\d+) \| (.+)\n +\| +[+~][ +~]*\n)(?: +\|$|\z)`)
	// noCure marks a suggestion that only silences an error, or that leaves the real code to be written.
	noCure = regexp.MustCompile(`underscore|ignor|intentional|silence|allow\(|assigning a value|/\*|todo!|unimplemented!`)
)

// A snippetReader reads errors in the manner of rustc, ruff and others: a heading, an arrow to
// the place, and the source with marks and suggestions, up to a blank line.
type snippetReader struct {
	session *Session
	found   Findings
	// heading is the line before, unless body is that of an error.
	heading string
	open    *problem.Problem
	body    strings.Builder
}

// read reports whether a line belongs to such an error.
func (r *snippetReader) read(line string) bool {
	line = lines.Clip(line, 4000)
	if line == "" {
		r.flush()
	}
	if r.open != nil {
		if r.body.Len() < maxMessage {
			r.body.WriteString(line + "\n")
		}
		return true
	}
	heading := r.heading
	r.heading = line
	if !strings.Contains(line, "--> ") {
		return false
	}
	m := arrow.FindStringSubmatch(line)
	if m == nil || heading == "" || lines.Indent(heading) != "" {
		return false
	}
	p := problem.Problem{Message: r.session.ToUserPaths(heading)}
	if word := severity.FindStringSubmatch(p.Message); word != nil {
		p.Severity, p.Code, p.Message = word[1], word[2]+word[3], p.Message[len(word[0]):]
	} else if code := ruleCode.FindStringSubmatch(p.Message); code != nil {
		p.Code, p.Message = code[1], p.Message[len(code[0]):]
	}
	// A warning would stand in for whatever did make the command fail.
	if file, ok := r.session.Find(m[1]); ok && (p.Severity == "" || p.Severity == problem.Error) {
		p.Path = file
		p.SetSpan(r.session.Text(file), lines.CodePoints, number(m[2]), number(m[3]), 0, 0)
	}
	r.open = &p
	return true
}

func (r *snippetReader) flush() {
	p, body := r.open, r.body.String()
	r.open = nil
	r.body.Reset()
	if p == nil || p.Path == "" {
		return
	}
	p.Detail = r.session.ToUserPaths(body)
	text := r.session.Text(p.Path)
	parts := strings.Split(body, "\nhelp: ")
	for line := range strings.Lines(parts[0]) {
		m := underlined.FindStringSubmatch(strings.TrimRight(line, "\n"))
		if m == nil {
			continue
		}
		_, lineEnd := lines.Span(text, p.Line)
		end := p.Start + lines.Index(text[p.Start:max(lineEnd, p.Start)], len(m[1]), lines.CodePoints)
		if m[3] != "" {
			suggest(p, m[2], patch.Edit{Start: p.Start, End: end, New: m[3]})
		} else if m[4] != "" {
			suggest(p, m[2], patch.Edit{Start: p.Start, End: p.Start, New: m[4]})
		}
		p.SetRange(text, p.Start, end)
		break
	}
	for _, help := range parts[1:] {
		// With an arrow of its own, it may be about another file.
		if !strings.Contains(help, "--> ") {
			suggestEach(p, text, help+"\n")
		}
	}
	r.found.AddOnce(*p)
}

// suggestEach adds the suggestions under one "help:". The line that ends one begins the next.
func suggestEach(p *problem.Problem, text, help string) {
	title := lines.First(help)
	help = strings.TrimRight(help, "\n") + "\n"
	for m := suggestion.FindStringSubmatch(help); m != nil; m = suggestion.FindStringSubmatch(help) {
		_, help, _ = strings.Cut(help[strings.Index(help, m[0]):], "\n")
		start, end := lines.Span(text, number(m[1]+m[3]+m[5]))
		if m[2] != "" {
			insertion := patch.Edit{Start: start, End: start, New: m[2] + lines.EndAt(text, start)}
			suggest(p, title+": "+strings.TrimSpace(m[2]), insertion)
			continue
		}
		start += len(lines.Indent(text[start:end]))
		suggest(p, title, narrowed(text, patch.Edit{Start: start, End: end, New: strings.TrimSpace(m[4] + m[6])}))
	}
}

// narrowed leaves out of an edit the words at its ends that it does not change.
func narrowed(text string, e patch.Edit) patch.Edit {
	was, now := wordOrMark.FindAllString(text[e.Start:e.End], -1), wordOrMark.FindAllString(e.New, -1)
	for len(was) > 0 && len(now) > 0 && was[0] == now[0] {
		e.Start, was, now = e.Start+len(was[0]), was[1:], now[1:]
	}
	for len(was) > 0 && len(now) > 0 && was[len(was)-1] == now[len(now)-1] {
		e.End, was, now = e.End-len(was[len(was)-1]), was[:len(was)-1], now[:len(now)-1]
	}
	e.New = strings.Join(now, "")
	return e
}

var wordOrMark = regexp.MustCompile(`[\pL\d_]+|.`)

func suggest(p *problem.Problem, title string, e patch.Edit) {
	if !noCure.MatchString(title + "\n" + e.New) {
		p.Fixes = append(p.Fixes, problem.Fix{Title: title, Edits: patch.Edits{p.Path: {e}},
			Concern: policy.Unsure.Says("The tool does not say how sure its suggestion is: %s.", title)})
	}
}
