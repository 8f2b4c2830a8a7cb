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
	if st.has("--noEmit") && !st.has("-b", "--build", "--incremental", "--composite") {
		state := filepath.Join(s.Scratch("tsc"), fmt.Sprintf("%.4x.tsbuildinfo", sha256.Sum256([]byte(st.String()))))
		st = st.with(quoted("--incremental", "--tsBuildInfoFile", state)...)
	}
	// Only the pretty form says where a problem ends.
	cmd, reader := p.cmd(s, st.with("--pretty", "true")), tscReader{s: s}
	cmd.Lines = reader.read
	exit, err := s.Exec(ctx, cmd)
	found := exit.Findings()
	for _, one := range reader.problems {
		if m := didYouMean.FindStringSubmatch(lines.First(one.Message)); m != nil && identifier.MatchString(s.Text(one.Path)[one.Start:one.End]) {
			one.Fixes = []problem.Fix{replacement(s, one.Path, one.Start, one.End, m[1])}
		}
		found.Add(one)
	}
	// One file that does not parse keeps the compiler from checking any.
	if parsed := recordSyntax(s, &found); parsed && found.Failed {
		found.Record(problem.Build, "", "", problem.Failed)
	} else if parsed {
		found.Record(problem.Build, "", "", problem.Passed)
	}
	return found, err
}

func replacement(s *check.Session, file string, start, end int, text string) problem.Fix {
	return problem.Fix{Title: s.Text(file)[start:end] + " → " + text, Edits: map[string][]patch.Edit{file: {{Start: start, End: end, New: text}}}}
}

var (
	tscError   = regexp.MustCompile(`^(?:(\S.*?)(?::(\d+):(\d+) -|\((\d+),(\d+)\):) )?error TS(\d+): (.*)`)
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
		p := problem.Problem{Code: "TS" + m[6], Message: r.s.ToUserPaths(m[7])}
		r.line, r.column, r.paragraphs = number(m[2]+m[4]), number(m[3]+m[5]), 2
		if file, ok := r.s.Resolve(m[1]); ok {
			p.Path = file
			p.SetSpan(r.s.Text(file), lines.UTF16, r.line, r.column, 0, 0)
		} else if m[1] != "" {
			p.Message = r.s.ToUserPaths(m[1]) + ": " + p.Message
		}
		if slices.Contains(parserCodes, number(m[6])) {
			p.Stage, p.Code, p.Unit = problem.Syntax, "syntax", p.Path
		}
		r.problems = append(r.problems, p)
		return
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
