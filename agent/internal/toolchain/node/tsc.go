package node

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

func (p pkg) tsc(ctx context.Context, s *check.Session, st step) (check.Findings, error) {
	// The state is keyed by content, but would let a compiler that emits trust outputs that are gone.
	if st.has("--noEmit") && !st.has("-b", "--build", "--incremental", "--composite", "--tsBuildInfoFile") {
		state := filepath.Join(s.Scratch("tsc"), fmt.Sprintf("%.4x.tsbuildinfo", sha256.Sum256([]byte(st.String()))))
		st = st.with(quoted("--incremental", "--tsBuildInfoFile", state)...)
	}
	// Only the pretty form says where a problem ends.
	return p.typeErrors(ctx, s, st.with("--pretty", "true"))
}

// astroCheck runs `astro check`, which prints as tsc does.
func (p pkg) astroCheck(ctx context.Context, s *check.Session, st step) (check.Findings, error) {
	// Astro would offer to install it.
	if !p.installedFor(s, "@astrojs/check") {
		return check.Findings{}, &check.NotInstalled{Message: fmt.Sprintf("@astrojs/check is not installed; run `%s add -D @astrojs/check typescript`", p.manager)}
	}
	return p.typeErrors(ctx, s, st)
}

func (p pkg) typeErrors(ctx context.Context, s *check.Session, st step) (check.Findings, error) {
	cmd, reader := p.cmd(s, st), tscReader{s: s}
	cmd.Lines = reader.read
	exit, err := s.Exec(ctx, cmd)
	found := exit.Findings()
	found.Problems = append(reader.problems, unparsedTemplates(ctx, s, reader.problems)...)
	recordTypes(s, &found)
	return found, err
}

// recordTypes notes how far a type check got. One file that does not parse keeps tsc from checking any.
// The checkers of components go on, but what they find then mostly follows from that file.
func recordTypes(s *check.Session, found *check.Findings) {
	for _, file := range s.Files() {
		if f, _ := s.Tree.Stat(file); !f.Ignored && isComponent(file) {
			found.Record(problem.Syntax, file, "", problem.Passed)
		}
	}
	switch {
	case !recordSyntax(s, found):
		// A component's compiler and TypeScript may both name one fault.
		seen := map[string]bool{}
		found.Problems = slices.DeleteFunc(found.Problems, func(p problem.Problem) bool {
			repeated := seen[p.Where()]
			seen[p.Where()] = repeated || p.Stage == problem.Syntax
			return repeated || p.Stage != problem.Syntax
		})
	case found.Failed:
		found.Record(problem.Build, "", "", problem.Failed)
	default:
		found.Record(problem.Build, "", "", problem.Passed)
	}
}

// setTypeScriptCode gives p the code of one of TypeScript's errors, or the stage of its parser.
func setTypeScriptCode(p *problem.Problem, code int) {
	if p.Code = fmt.Sprint("TS", code); slices.Contains(parserCodes, code) {
		setUnparsed(p)
	}
}

func setUnparsed(p *problem.Problem) { p.Stage, p.Code, p.Unit = problem.Syntax, "syntax", p.Path }

// suggestNames makes a fix of each name that one of TypeScript's messages suggests.
func suggestNames(s *check.Session, problems []problem.Problem) {
	for i, p := range problems {
		m := didYouMean.FindStringSubmatch(lines.First(p.Message))
		if m != nil && p.Path != "" && p.Fixes == nil && identifier.MatchString(s.Text(p.Path)[p.Start:p.End]) {
			problems[i].Fixes = []problem.Fix{replacement(s, p.Path, p.Start, p.End, m[1])}
		}
	}
}

func replacement(s *check.Session, file string, start, end int, text string) problem.Fix {
	return problem.Fix{Title: s.Text(file)[start:end] + " → " + text, Edits: map[string][]patch.Edit{file: {{Start: start, End: end, New: text}}}}
}

var (
	tscError   = regexp.MustCompile(`^(?:(\S.*?)(?::(\d+):(\d+) -|\((\d+),(\d+)\):) )?error (?:TS(\d+)|ts\((\d+)\)|(astro)): (.*)`)
	astroHint  = regexp.MustCompile(`^\S.*:\d+:\d+ - \w+ `)
	gutter     = regexp.MustCompile(`^ *(\d+)( |$)`)
	underline  = regexp.MustCompile(`^ +~+$`)
	didYouMean = regexp.MustCompile(`Did you mean (?:to write )?'([\pL\d_$]+)'\?`)
	identifier = regexp.MustCompile(`^[\pL\d_$]+$`)

	// parserCodes are the parser's. The checker has many of its own in the same range.
	parserCodes = []int{1002, 1003, 1005, 1010, 1011, 1012, 1068, 1109, 1110, 1124, 1125, 1126, 1127, 1128, 1129, 1130, 1131, 1132,
		1134, 1135, 1136, 1137, 1138, 1139, 1140, 1144, 1145, 1146, 1160, 1161, 1180, 1181, 1185, 1351, 1359, 1381, 1382, 1389, 1390,
		1434, 1435, 1436, 1437, 1438, 1440, 1441, 1442, 1443, 1472, 2657, 2809, 17002, 17008, 17014, 17015}
)

// A tscReader reads errors, each a heading and, in the pretty form, a blank line and the underlined source.
type tscReader struct {
	s        *check.Session
	problems []problem.Problem
	// paragraphs counts down those that remain of the last error: its heading and its source.
	paragraphs           int
	line, column         int
	sourceLine, gutterAt int
}

func (r *tscReader) read(line string) {
	line = lines.Clip(line, 64<<10)
	if m := tscError.FindStringSubmatch(line); m != nil && (r.paragraphs != 1 || !gutter.MatchString(line)) {
		if len(r.problems) >= check.MaxProblems {
			r.paragraphs = 0
			return
		}
		p := problem.Problem{Message: r.s.ToUserPaths(m[9])}
		r.line, r.column, r.paragraphs = number(m[2]+m[4]), number(m[3]+m[5]), 2
		if file, ok := r.s.Resolve(m[1]); ok {
			p.Path = file
			p.SetSpan(r.s.Text(file), lines.UTF16, r.line, r.column, 0, 0)
		} else if m[1] != "" {
			p.Message = r.s.ToUserPaths(m[1]) + ": " + p.Message
		}
		if m[8] != "" {
			setUnparsed(&p)
		} else {
			setTypeScriptCode(&p, number(m[6]+m[7]))
		}
		r.problems = append(r.problems, p)
		return
	}
	// Astro leaves no blank line between an error's source and a hint.
	if r.paragraphs == 1 && astroHint.MatchString(line) {
		r.paragraphs = 0
	}
	if r.paragraphs == 0 {
		return
	}
	p := &r.problems[len(r.problems)-1]
	switch m := gutter.FindStringSubmatch(line); {
	case line == "":
		r.paragraphs--
	case r.paragraphs == 2 && line[0] == ' ' && len(p.Message) < 2000:
		p.Message += "\n" + r.s.ToUserPaths(line)
	case r.paragraphs == 2 || p.Path == "":
	case m != nil:
		r.sourceLine, r.gutterAt = number(m[1]), len(m[0])
	case underline.MatchString(line):
		p.SetSpan(r.s.Text(p.Path), lines.UTF16, r.line, r.column, r.sourceLine, len(line)-r.gutterAt+1)
	}
}

func number(digits string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(digits))
	return n
}
