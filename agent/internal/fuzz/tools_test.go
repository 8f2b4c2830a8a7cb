// Package fuzz_test holds the fuzz targets of the agent's parsers and the shared
// ones. They are in one package so that one instrumented binary serves them all.
package fuzz_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/check/checktest"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/agent/internal/toolchain/c"
	"selfrepair/agent/internal/toolchain/golang"
	"selfrepair/agent/internal/toolchain/java"
	"selfrepair/agent/internal/toolchain/node"
	"selfrepair/agent/internal/toolchain/python"
	"selfrepair/agent/internal/toolchain/rust"
	"selfrepair/internal/config"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

// awkward is source with all that makes a column hard to find.
const awkward = "\ufeffone = two.three(\"é😀\");\r\n\tfn four() { 'x\n\n\xe9 é last\r"

// A bench is a project whose checks are real, and whose tools print what they are told to.
type bench struct {
	session *check.Session
	checks  []check.Check
	// reports are the files that the tools write.
	reports []string
}

func newBench(t testing.TB, tools *toolchain.Toolchain, files map[string]string) *bench {
	root := testkit.Folder(t, files)
	b := &bench{session: checktest.Session(t, root)}
	if tools != nil {
		b.checks = tools.Checks(root, ".")
	}
	return b
}

func customBench(t testing.TB) *bench {
	b := newBench(t, nil, map[string]string{"src/a.c": awkward})
	for _, reader := range []string{"lines", "errorformat", "sarif", "junit"} {
		b.checks = append(b.checks, check.Custom(config.Check{Name: reader, Stage: problem.Build, Command: reader, Reader: reader, Errorformat: []string{"%f(%l,%c) %t %m"}}))
	}
	return b
}

func goBench(t testing.TB) *bench {
	return newBench(t, golang.Toolchain, map[string]string{"go.mod": "module p\n", "a.go": awkward, "a_test.go": "package p\nfunc TestA(t *testing.T) {}\n"})
}

func nodeBench(t testing.TB) *bench {
	b := newBench(t, node.Toolchain, map[string]string{"a.ts": awkward, "a.js": awkward,
		"node_modules/.bin/tsc": "", "node_modules/.bin/eslint": "", "node_modules/.bin/jest": "",
		"package.json": `{"scripts": {"build": "tsc", "typecheck": "bundle", "lint": "eslint", "test": "jest"}}`})
	b.reports = []string{filepath.Join(b.session.Scratch("node"), "report.json")}
	return b
}

func pythonBench(t testing.TB) *bench {
	b := newBench(t, python.Toolchain, map[string]string{"a.py": awkward, "pyproject.toml": "[tool.ruff]\n[tool.mypy]\n[tool.pyright]\n[tool.pytest]\n"})
	b.reports = []string{filepath.Join(b.session.Scratch("python"), "results.json")}
	return b
}

func rustBench(t testing.TB) *bench {
	return newBench(t, rust.Toolchain, map[string]string{"Cargo.toml": "[package]\nname = \"p\"\n", "src/lib.rs": awkward})
}

func cBench(t testing.TB) *bench {
	b := newBench(t, c.Make, map[string]string{"Makefile": "all:\n", "CMakeLists.txt": "project(p)\n", "a.c": awkward, "a.h": "#include <x/y.h>\n"})
	b.checks = append(b.checks, c.CMake.Checks(b.session.Tree.Root(), ".")[0])
	return b
}

func javaBench(t testing.TB) *bench {
	b := newBench(t, java.Maven, map[string]string{"pom.xml": "<project/>", "src/main/java/p/A.java": awkward})
	b.reports = []string{b.session.Made("target/surefire-reports/TEST-a.xml")}
	return b
}

// run makes a report of one check, whose tool is print.
func (b *bench) run(t testing.TB, one check.Check, print func(ctx context.Context, out io.Writer) int) *problem.Report {
	s := *b.session
	s.Scope.Stage = one.Stage
	s.StandIn = func(ctx context.Context, cmd check.Cmd, stdout, _ io.Writer) int {
		if slices.Contains(cmd.Args, "list") {
			_, _ = io.WriteString(stdout, `{"ImportPath": "p", "Dir": "`+filepath.ToSlash(s.Path("."))+`", "TestGoFiles": ["a_test.go"]}`)
			return 0
		}
		return print(ctx, stdout)
	}
	run := one.Run
	one.Run = func(ctx context.Context, s *check.Session) (check.Findings, error) {
		// Go's later checks take their packages from a build that has passed.
		if build := b.checks[min(1, len(b.checks)-1)]; build.Name == "go build" && one.Stage.Rank() > problem.Build.Rank() {
			passing, standIn := *s, s.StandIn
			passing.StandIn = func(ctx context.Context, cmd check.Cmd, stdout, stderr io.Writer) int {
				if slices.Contains(cmd.Args, "list") {
					standIn(ctx, cmd, stdout, stderr)
				}
				return 0
			}
			_, _ = build.Run(ctx, &passing)
		}
		// mypy's reader waits for the next second, unless it is cancelled.
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		if one.Name == "mypy" {
			standIn := s.StandIn
			s.StandIn = func(ctx context.Context, cmd check.Cmd, stdout, stderr io.Writer) int {
				defer cancel()
				return standIn(ctx, cmd, stdout, stderr)
			}
		}
		return run(ctx, s)
	}
	report, err := check.Pass(t.Context(), []check.Check{one}, s)
	if err != nil {
		t.Fatalf("%s: %v", one.Name, err)
	}
	return report
}

// read makes the report of a tool that prints output, writes it as its report too, and fails.
func (b *bench) read(t testing.TB, one check.Check, output string) *problem.Report {
	output = strings.ReplaceAll(output, "ROOT", filepath.ToSlash(b.session.Path(".")))
	return b.run(t, one, func(_ context.Context, out io.Writer) int {
		for _, file := range b.reports {
			if os.MkdirAll(filepath.Dir(file), 0o755) != nil || os.WriteFile(file, []byte(output), 0o644) != nil {
				t.Errorf("cannot write %s", file)
			}
		}
		_, _ = io.WriteString(out, output)
		return 1
	})
}

// fuzz asserts that, whatever a failing tool prints, its check fails with a
// problem, and that each problem lies inside a file of the project or in none.
// The seeds, by check, must reach far enough to place a problem.
func (b *bench) fuzz(f *testing.F, seeds map[string][]string) {
	for name, outputs := range seeds {
		i := slices.IndexFunc(b.checks, func(c check.Check) bool { return c.Name == name })
		if i < 0 {
			f.Fatalf("there is no check %q among %+v", name, b.checks)
		}
		for _, output := range outputs {
			if found := b.read(f, b.checks[i], output).Problems; !slices.ContainsFunc(found, func(p problem.Problem) bool { return p.Path != "" }) {
				f.Errorf("%s places nothing in %q: %v", name, output, found)
			}
			f.Add(name, output)
		}
	}
	f.Fuzz(func(t *testing.T, name, output string) {
		i := slices.IndexFunc(b.checks, func(c check.Check) bool { return c.Name == name })
		if i < 0 || seeds[name] == nil {
			return
		}
		report := b.read(t, b.checks[i], output)
		if report.Green() || len(report.Problems) == 0 {
			t.Fatalf("a failure was lost: %+v", report)
		}
		for _, p := range report.Problems {
			text, exists := b.session.Tree.Read(p.Path)
			placed := p
			if placed.SetRange(text, p.Start, p.End); p.Path != "" && (!exists || placed.Start != p.Start || placed.End != p.End || placed.Line != p.Line || placed.Column != p.Column) {
				t.Fatalf("%#v is at no place of the project", p)
			}
			for _, place := range p.Related {
				if !b.session.Tree.Has(place.Path) {
					t.Fatalf("%#v leads out of the project", p)
				}
			}
		}
	})
}
