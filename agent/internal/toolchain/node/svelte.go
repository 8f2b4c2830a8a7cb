package node

import (
	"context"
	"encoding/json"
	"path"
	"regexp"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// A svelteDiagnostic is a line of svelte-check's, after the time. It counts from 0.
type svelteDiagnostic struct {
	Type, Filename, Message, Source string
	Start, End                      struct{ Line, Character int }
	// Code is a number of TypeScript's or a name of the compiler's.
	Code any
}

func (p pkg) svelteCheck(ctx context.Context, s *check.Session, st step) (check.Findings, error) {
	var read check.Findings
	cmd := p.cmd(s, st.with("--output", "machine-verbose"))
	cmd.Lines = func(line string) {
		var d svelteDiagnostic
		if _, report, _ := strings.Cut(line, " "); json.Unmarshal([]byte(report), &d) == nil && d.Message != "" {
			read.AddOnce(d.problem(s, st.value("--workspace")))
		}
	}
	exit, err := s.Exec(ctx, cmd)
	found := exit.Findings()
	if found.Failed {
		found.Problems = st.failing(read.Problems)
	}
	recordTypes(s, &found)
	return found, err
}

func (d svelteDiagnostic) problem(s *check.Session, workspace string) problem.Problem {
	p := problem.Problem{Message: s.ToUserPaths(d.Message)}
	if file, ok := s.Resolve(toolchain.Absolute(s.Path(path.Join(s.Check.Dir, workspace)), d.Filename)); ok {
		p.Path = file
		p.SetSpan(s.Text(file), lines.UTF16, d.Start.Line+1, d.Start.Character+1, d.End.Line+1, d.End.Character+1)
	} else {
		p.Message = s.ToUserPaths(d.Filename) + ": " + p.Message
	}
	if d.Type == "WARNING" {
		p.Severity = problem.Warning
	}
	p.Code, _ = d.Code.(string)
	setSvelteCode(&p, p.Message)
	// Below 0 is the failure to turn a component into TypeScript.
	if code, numeric := d.Code.(float64); numeric && code < 0 {
		setUnparsed(&p)
	} else if numeric {
		setTypeScriptCode(&p, int(code))
	}
	return p
}

var (
	svelteLink = regexp.MustCompile(`\s*https://svelte\.dev/e/(\w+)`)
	// svelteParser matches the codes of the parser's errors.
	svelteParser = regexp.MustCompile(`^(js_parse_error|(css_)?expected_|unexpected_|unterminated_|tag_invalid_name|` +
		`element_(unclosed|invalid_closing_tag)|block_(unclosed|unexpected_|invalid_(continuation|elseif)|duplicate_clause)|` +
		`void_element_invalid_content|attribute_empty_shorthand)`)
)

// setSvelteCode gives p the code in the link with which Svelte's compiler ends what it said, if there is one.
func setSvelteCode(p *problem.Problem, said string) {
	if m := svelteLink.FindStringSubmatch(said); m != nil {
		p.Code, p.Message = m[1], svelteLink.ReplaceAllString(p.Message, "")
		if svelteParser.MatchString(p.Code) {
			setUnparsed(p)
		}
	}
}
