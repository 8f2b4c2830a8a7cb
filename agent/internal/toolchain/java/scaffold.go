package java

import (
	"context"
	"path"
	"regexp"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
)

var (
	mainMethod  = regexp.MustCompile(`\bvoid\s+main\s*\(`)
	packageName = regexp.MustCompile(`(?m)^\s*package\s+([\w.]+)\s*;`)
)

// scaffoldClasses is where Compile leaves classes for Smoke, which runs only after it in the same pass.
const scaffoldClasses = "scaffold classes"

var scaffold = toolchain.Scaffold{
	Compile: func(ctx context.Context, s *check.Session, files []string) (check.Findings, error) {
		classes := s.Scratch("scaffold")
		s.Shared[scaffoldClasses] = classes
		args := []string{"javac", "-encoding", "UTF-8", "-proc:none", "-d", classes}
		for _, file := range files {
			args = append(args, "./"+file)
		}
		return check.ReadLines(ctx, s, check.Cmd{Args: args})
	},
	Smoke: func(ctx context.Context, s *check.Session, file string) (check.Findings, error) {
		classes, compiled := s.Shared[scaffoldClasses].(string)
		if !compiled || !mainMethod.MatchString(s.Text(file)) {
			return check.Findings{NotRun: true}, nil
		}
		class := strings.TrimLeft(strings.TrimSuffix(path.Base(file), ".java"), "-@")
		if m := packageName.FindStringSubmatch(s.Text(file)); m != nil {
			class = m[1] + "." + class
		}
		return toolchain.Start(ctx, s, check.Cmd{Args: []string{"java", "-cp", classes, class}})
	},
}
