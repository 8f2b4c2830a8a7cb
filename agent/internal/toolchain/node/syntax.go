package node

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/safefile"
)

// sources lists the source files under the check's folder.
func sources(s *check.Session) []string {
	return slices.DeleteFunc(s.Files(), func(file string) bool {
		f, _ := s.Tree.Stat(file)
		return f.Ignored || !isScript(file)
	})
}

// recordSyntax makes each file a unit, and reports whether all of them parse.
func recordSyntax(s *check.Session, found *check.Findings) bool {
	parsed := true
	for _, file := range sources(s) {
		found.Record(problem.Syntax, file, "", problem.Passed)
	}
	for _, p := range found.Problems {
		if p.Stage == problem.Syntax {
			parsed = false
			found.Record(problem.Syntax, p.Path, "", problem.Failed)
		}
	}
	return parsed
}

// ask gives a helper a question, and reads its answer. Both are JSON.
func ask(ctx context.Context, s *check.Session, name string, question, answer any) (check.Exit, error) {
	script, err := helper(s, name)
	_, service := helper(s, "service.cjs")
	_, server := helper(s, "server.cjs")
	data, _ := json.Marshal(question)
	input := filepath.Join(s.Scratch("node"), "question.json")
	if err = errors.Join(err, service, server, safefile.Write(input, data)); err != nil {
		return check.Exit{}, err
	}
	out, exit, err := s.Capture(ctx, check.Cmd{Args: []string{"node", "--experimental-vm-modules", "--no-warnings", script, input}})
	if err == nil && exit.Code == 0 {
		err = json.Unmarshal([]byte(out), answer)
	}
	return exit, err
}

func parse(ctx context.Context, s *check.Session) (check.Findings, error) {
	files := []string{} // the script cannot read a null
	for _, file := range sources(s) {
		files = append(files, s.Path(file))
	}
	var faults []struct {
		File, Message        string
		Line, Column, Length int
	}
	exit, err := ask(ctx, s, "syntax.cjs", files, &faults)
	found := check.Findings{Log: exit.Log}
	for _, fault := range faults {
		if file, ok := s.Resolve(fault.File); ok {
			p := problem.Problem{Path: file, Unit: file, Stage: problem.Syntax, Code: "syntax", Message: fault.Message}
			p.SetSpan(s.Text(file), lines.UTF16, fault.Line, fault.Column, fault.Line, fault.Column+fault.Length)
			found.Add(p)
		}
	}
	found.Failed = !recordSyntax(s, &found) || exit.Code != 0
	return found, err
}
