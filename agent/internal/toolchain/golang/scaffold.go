package golang

import (
	"context"
	"encoding/json"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/safefile"
)

var scaffold = toolchain.Scaffold{
	// The version is the oldest with today's loop variables. A newer one than is installed would start a download.
	Manifest: func(name string, _ []string) string { return "module " + name + "\n\ngo 1.22\n" },
	Smoke:    smoke,
}

var panicLine = regexp.MustCompile(`(?m)^(panic|fatal error): .*`)

func smoke(ctx context.Context, s *check.Session, file string) (check.Findings, error) {
	cmd := check.Cmd{Args: []string{"go", "run", "."}, Dir: path.Dir(file)}
	parsed, err := parser.ParseFile(token.NewFileSet(), file, s.Text(file), parser.PackageClauseOnly)
	if err == nil && parsed.Name.Name != "main" {
		// A package with no tests is never loaded, so it gets an empty one that only the go command sees.
		test, overlay := filepath.Join(s.Scratch("smoke"), "load_test.go"), filepath.Join(s.Scratch("smoke"), "overlay.json")
		data, _ := json.Marshal(map[string]any{"Replace": map[string]string{s.Path(path.Join(cmd.Dir, "selfrepair_load_test.go")): test}})
		for name, content := range map[string][]byte{test: []byte("package " + parsed.Name.Name + "\n"), overlay: data} {
			if err := safefile.Write(name, content); err != nil {
				return check.Findings{}, err
			}
		}
		cmd.Args = []string{"go", "test", "-overlay", overlay, "-vet=off", "-count=1", "-run=^$", "."}
	}
	if _, inWorkspace := workspaceModules(s.Copy.Dir); !inWorkspace && os.Getenv("GOWORK") == "" {
		cmd.Env = []string{"GOWORK=off"}
	}
	found, err := toolchain.Start(ctx, s, cmd)
	p := problem.Problem{Code: "panic", Message: lines.Clip(panicLine.FindString(found.Log), 1000), Detail: found.Log}
	for _, m := range frame.FindAllStringSubmatch(found.Log, 50) {
		name, ok := s.Resolve(m[1])
		line, _ := strconv.Atoi(m[2])
		if place := (problem.Place{Path: name, Line: line}); ok && p.Path == "" {
			p.Path = name
			p.SetPosition(s.Text(name), line, 0)
		} else if ok && len(p.Related) < 5 && !slices.Contains(p.Related, place) {
			p.Related = append(p.Related, place)
		}
	}
	if found.Failed && p.Message != "" {
		found.Add(p)
	}
	return found, err
}
