package toolchain

import (
	"context"
	"path/filepath"
	"regexp"
	"strings"

	"selfrepair/agent/internal/check"
)

// Scaffold is what it takes to check code that has just been generated, perhaps in
// an empty folder. Each part is optional. Files are paths in the project.
type Scaffold struct {
	// Manifest returns the text of the toolchain's first manifest, for a project with this name and these files.
	Manifest func(name string, files []string) string
	// Compile checks files that belong to no project. A toolchain that has it needs no Manifest.
	Compile func(ctx context.Context, s *check.Session, files []string) (check.Findings, error)
	// Smoke runs a file that no test covers, with no arguments and no input: its
	// program if it has one, and otherwise whatever loading it runs.
	Smoke func(ctx context.Context, s *check.Session, file string) (check.Findings, error)
}

// SmokeRun starts the name of a check that only runs a program.
const SmokeRun = "smoke run"

var (
	usage = regexp.MustCompile(`(?im)^usage\b`)
	trace = regexp.MustCompile(`(?m)^(\s+at \S|Traceback |panic: |fatal error: |signal: |thread '.* panicked)`)
)

// Start runs a program with no arguments and no input. One that only asks for
// arguments has not failed: it is NotRun, with its log.
func Start(ctx context.Context, s *check.Session, cmd check.Cmd) (check.Findings, error) {
	exit, err := s.Exec(ctx, cmd)
	// Above 125, a status stands for a signal.
	asks := exit.Code > 0 && exit.Code <= 125 && usage.MatchString(exit.Log) && !trace.MatchString(exit.Log)
	return check.Findings{Failed: exit.Code != 0 && !asks, NotRun: asks, Log: exit.Log}, err
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// ProjectName makes, of a folder's name, one that every package manager takes.
func ProjectName(dir string) string {
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(filepath.Base(dir)), "-"), "-")
	if name == "" || name[0] < 'a' {
		return strings.TrimSuffix("app-"+name, "-")
	}
	return name
}
