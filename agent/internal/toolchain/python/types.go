package python

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// mypy holds what to check, where the project's settings do not say.
type mypy []string

var mypyError = regexp.MustCompile(`^(.+?):(\d+)(?::(\d+)(?::(\d+):(\d+))?)?: error: (.*?)(?:  \[([\w-]+)\])?$`)

func (m mypy) run(ctx context.Context, s *check.Session) (check.Findings, error) {
	args := []string{"--show-column-numbers", "--show-error-end", "--show-error-codes", "--no-pretty",
		"--no-color-output", "--soft-error-limit=-1", "--cache-dir=" + s.Scratch("mypy")}
	if program := python(s); strings.ContainsAny(program, `/\`) {
		args = append(args, "--python-executable="+program)
	}
	defer outlastSecond(ctx, time.Now())
	out, found, err := tool(ctx, s, "mypy", append(args, m...)...)
	found.Log += lines.Clip(s.ToUserPaths(out), 64<<10)
	found.Cut = found.Cut || check.Truncates(out)
	for line := range strings.Lines(out) {
		e := mypyError.FindStringSubmatch(strings.TrimSpace(line))
		if e == nil {
			continue
		}
		if file, ok := s.Resolve(e[1]); ok {
			p := problem.Problem{Path: file, Unit: file, Code: e[7], Message: s.ToUserPaths(e[6])}
			p.SetSpan(s.Text(file), lines.Bytes, number(e[2]), number(e[3]), number(e[4]), number(e[5])+1)
			mendColumns(&p, s.Text(file))
			found.Add(p)
		}
	}
	recordFiles(s, &found)
	explainImports(ctx, s, &found)
	return found, err
}

// mendColumns places a problem anew on a line that is not ASCII, where mypy's two parsers
// count differently: on the undefined name, or else on the whole line.
func mendColumns(p *problem.Problem, text string) {
	line := lines.Text(text, p.Line)
	if utf8.RuneCountInString(line) == len(line) {
		return
	}
	column := 0
	if parts := strings.Split(p.Message, `"`); p.Code == "name-defined" && len(parts) > 2 {
		if at := strings.Index(line[min(p.Column-1, len(line)):], parts[1]); at >= 0 {
			column = p.Column + at
		}
	}
	p.SetPosition(text, p.Line, column)
}

// outlastSecond returns once the second in which a run began is over. mypy trusts its
// cache for a file of the same size and whole second, so the next patch must get a later one.
func outlastSecond(ctx context.Context, began time.Time) {
	select {
	case <-time.After(time.Until(began.Truncate(time.Second).Add(time.Second))):
	case <-ctx.Done():
	}
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func pyright(ctx context.Context, s *check.Session) (check.Findings, error) {
	// pyright takes a bare name for a file of the project.
	program := python(s)
	if filepath.Base(program) == program {
		program = cmp.Or(onPath(program), program)
	}
	out, found, err := tool(ctx, s, "pyright", "--outputjson", "--pythonpath", program)
	type position struct{ Line, Character int }
	var report struct {
		GeneralDiagnostics []struct {
			File, Severity, Message, Rule string
			Range                         struct{ Start, End position }
		}
	}
	_ = json.Unmarshal([]byte(out[max(strings.Index(out, "{\n"), 0):]), &report) // without a report, the log says what went wrong
	for _, d := range report.GeneralDiagnostics {
		if file, ok := s.Resolve(d.File); ok && d.Severity == "error" {
			p := problem.Problem{Path: file, Unit: file, Code: d.Rule, Message: s.ToUserPaths(d.Message)}
			p.SetSpan(s.Text(file), lines.UTF16, d.Range.Start.Line+1, d.Range.Start.Character+1, d.Range.End.Line+1, d.Range.End.Character+1)
			found.Add(p)
		}
	}
	recordFiles(s, &found)
	explainImports(ctx, s, &found)
	return found, err
}
