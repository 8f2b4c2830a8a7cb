package fuzz_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/judge"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/agent/internal/toolchain/node"
	"selfrepair/agent/internal/toolchain/rust"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

// These inputs are larger than a fuzzer makes. Those that assert no bound would take minutes in quadratic time.

func TestReadersStopGrowingAtTheProblemLimit(t *testing.T) {
	for name, c := range map[string]struct {
		bench        func(testing.TB) *bench
		check, lines string
		// full is the number of repeats after which no more may be kept.
		full int
	}{
		"lines":  {customBench, "lines", "src/a.c:1:1: e%d\n", check.MaxProblems},
		"tsc":    {nodeBench, "tsc", "a.ts(1,1): error TS1: e%d\n", check.MaxProblems},
		"linker": {cBench, "make", "a.o:(x): undefined reference to `%d'\n", 2 * check.MaxProblems},
		"maven":  {javaBench, "maven compile", "[WARNING] A.java:[1,1] %[1]d\n[ERROR] A.java:[1,1] %[1]d\n", check.MaxProblems},
	} {
		t.Run(name, func(t *testing.T) {
			b := c.bench(t)
			one := b.checks[slices.IndexFunc(b.checks, func(one check.Check) bool { return one.Name == c.check })]
			report := b.run(t, one, func(_ context.Context, out io.Writer) int {
				var before testkit.Use
				for i := range c.full + testkit.Soak(5_000, 200_000) {
					if _, _ = fmt.Fprintf(out, c.lines, i); i == c.full {
						before = testkit.Measure()
					}
				}
				testkit.Flat(t, before, 700) // the log's own buffers may still grow
				return 1
			})
			if n := len(report.Problems); n != check.MaxProblems {
				t.Errorf("there are %d problems", n)
			}
		})
	}
}

func TestLexingOneLongLine(t *testing.T) {
	for _, tools := range []*toolchain.Toolchain{node.Toolchain, rust.Toolchain} {
		for _, piece := range []string{`"a",`, `\"`, "\\`", `r#" `} {
			if len(tools.Syntax.Scan(strings.Repeat(piece, 50_000))) == 0 {
				t.Errorf("%s has no token in %s", tools.Name, piece)
			}
		}
	}
}

func TestMatchingManyProblems(t *testing.T) {
	report, log := &problem.Report{}, strings.Builder{}
	for i := 1; i <= check.MaxProblems; i++ {
		p := problem.Problem{Path: fmt.Sprint(i%20, ".go"), Line: i, Message: fmt.Sprint("undefined: x", i)}
		if report.Problems = append(report.Problems, p); i <= 1000 {
			fmt.Fprintf(&log, "%s:%d: other words\n", p.Path, p.Line)
		}
	}
	if open, _ := judge.Match(report.Problems[:2000], report); len(open) != 2000 {
		t.Errorf("%d problems were found again", len(open))
	}
	if open, _ := judge.MatchLog(log.String(), report, nil); len(open) != 1000 {
		t.Errorf("the log matches %d problems", len(open))
	}
}

func TestScriptsThatEachCallTheNextTwice(t *testing.T) {
	scripts := `"test": "npm run s0", "s60": "jest"`
	for i := range 60 {
		scripts += fmt.Sprintf(`, "s%d": "npm run s%[2]d && npm run s%[2]d"`, i, i+1)
	}
	checks := node.Toolchain.Checks(testkit.Folder(t, map[string]string{"package.json": `{"scripts": {` + scripts + `}}`}), ".")
	if len(checks) < 2 || checks[1].Command != "jest" {
		t.Errorf("got %+v", checks)
	}
}
