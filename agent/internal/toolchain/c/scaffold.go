package c

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
)

var mainFunction = regexp.MustCompile(`(?m)^\s*(int\s+)?main\s*\(`)

// program is where Compile leaves a program for Smoke, which runs only after it in the same pass.
const program = "scaffold program"

var scaffold = toolchain.Scaffold{
	Compile: func(ctx context.Context, s *check.Session, files []string) (check.Findings, error) {
		compiler, output := "cc", []string{"-fsyntax-only"}
		var names []string
		for _, file := range files {
			if !slices.Contains([]string{".c", ".h"}, path.Ext(file)) {
				compiler = "c++"
			}
			if slices.Contains(sources, path.Ext(file)) || len(files) == 1 {
				names = append(names, "./"+file)
			}
			if mainFunction.MatchString(s.Text(file)) {
				binary := filepath.Join(s.Scratch("scaffold"), "program.exe")
				_ = os.Remove(binary) // the linker says so if it cannot write there
				s.Shared[program], output = binary, []string{"-o", binary, "-lm"}
			}
		}
		return check.ReadLines(ctx, s, check.Cmd{Args: slices.Concat([]string{compiler}, names, output)})
	},
	Smoke: func(ctx context.Context, s *check.Session, file string) (check.Findings, error) {
		binary, linked := s.Shared[program].(string)
		if !linked || !mainFunction.MatchString(s.Text(file)) {
			return check.Findings{NotRun: true}, nil
		}
		return toolchain.Start(ctx, s, check.Cmd{Args: []string{binary}})
	},
}
