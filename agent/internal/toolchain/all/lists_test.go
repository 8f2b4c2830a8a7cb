package all

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/check/checktest"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/config"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

func repeat(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

func detected(name, root string) []check.Check {
	i := slices.IndexFunc(Toolchains, func(t *toolchain.Toolchain) bool { return t.Name == name })
	return Toolchains[i].Checks(root, ".")
}

func pass(t testing.TB, s *check.Session, checks []check.Check) (report *problem.Report, cut bool) {
	t.Helper()
	s.Classify, s.Scope.Stage = Toolchains.Classify, problem.Lint
	report, err := check.Pass(t.Context(), checks, *s)
	if err != nil {
		t.Fatal(err)
	}
	return report, slices.ContainsFunc(report.Checks, func(c problem.CheckResult) bool { return c.Cut })
}

func TestToolsListEveryError(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs every compiler")
	}
	const n, mod = 300, "module m\n\ngo 1.22\n"
	goSource := "package m\n" + repeat(n, "var a%d = totl%[1]d")
	cSource := repeat(n, "int f%d(void) { return totl%[1]d; }")
	for _, c := range []struct {
		name, toolchain, tool, variable string
		files                           map[string]string
		cut                             bool
	}{
		{name: "go", toolchain: "go", tool: "go", files: map[string]string{"go.mod": mod, "a.go": goSource}},
		{name: "go tests", toolchain: "go", tool: "go",
			files: map[string]string{"go.mod": mod, "a.go": "package m\n", "a_test.go": goSource}},
		{name: "clang", toolchain: "make", tool: "clang",
			files: map[string]string{"Makefile": "all:\n\tclang -Wfatal-errors -c a.c\n", "a.c": cSource}},
		// gcc names an undeclared name once in a function, so there may always be more.
		{name: "gcc", toolchain: "make", tool: "gcc", cut: true,
			files: map[string]string{"Makefile": "all:\n\tgcc -c a.c\n", "a.c": cSource}},
		{name: "cargo", toolchain: "cargo", tool: "cargo", files: map[string]string{
			"Cargo.toml": "[package]\nname = \"m\"\nedition = \"2021\"\n",
			"src/lib.rs": repeat(n, "pub fn f%d() -> u8 { totl%[1]d }")}},
		{name: "maven", toolchain: "maven", tool: "mvn", variable: "SELFREPAIR_TEST_MAVEN_REPOSITORY",
			files: map[string]string{
				"pom.xml": "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId>" +
					"<version>1</version><build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId>" +
					"<version>3.13.0</version></plugin></plugins></build></project>",
				".mvn/maven.config":    "-o\n-Dmaven.repo.local=" + os.Getenv("SELFREPAIR_TEST_MAVEN_REPOSITORY"),
				"src/main/java/A.java": "class A {\n" + repeat(n, "\tint a%d = totl%[1]d;") + "}\n"}},
		{name: "tsc in a script", toolchain: "node", tool: "node", variable: "SELFREPAIR_TEST_NODE",
			files: map[string]string{
				"package.json": `{"scripts": {"build": "cd . && node $SELFREPAIR_TEST_NODE/typescript/bin/tsc --pretty --noEmit a.ts"}}`,
				"a.ts":         repeat(n, "export const a%d = totl%[1]d; // "+strings.Repeat("long ", 200))}},
		{name: "mypy", toolchain: "python", tool: "python3", variable: "SELFREPAIR_TEST_PYTHON",
			files: map[string]string{
				"pyproject.toml": "[tool.mypy]\n", "a.py": repeat(n, "a%d = totl%[1]d")}},
	} {
		t.Run(c.name, func(t *testing.T) {
			testkit.Need(t, c.tool)
			if c.variable != "" && os.Getenv(c.variable) == "" {
				testkit.Lacks(t, c.variable)
			}
			t.Setenv("SELFREPAIR_PYTHON", os.Getenv("SELFREPAIR_TEST_PYTHON"))
			root := testkit.Folder(t, c.files)
			s := checktest.Session(t, root)
			report, cut := pass(t, s, detected(c.toolchain, root))
			if len(report.Problems) != n || cut != c.cut {
				t.Fatalf("%d problems, cut: %v; the first is %v",
					len(report.Problems), cut, report.Problems[:min(len(report.Problems), 1)])
			}
			for _, p := range report.Problems {
				if p.Category != problem.UndefinedName || p.Symbol != s.Text(p.Path)[p.Start:p.End] {
					t.Fatalf("%s is %+v, at %q", p, p.Facts, s.Text(p.Path)[p.Start:p.End])
				}
			}
		})
	}
}

func TestAListThatStaysCutSaysSo(t *testing.T) {
	source := "package m\n" + repeat(30, "var a%d = totl%[1]d")
	root := testkit.Folder(t, map[string]string{"go.mod": "module m\n", "a.go": source})
	custom := check.Custom(config.Check{Name: "own", Stage: problem.Build, Command: "go build ./..."})
	if report, cut := pass(t, checktest.Session(t, root), []check.Check{custom}); len(report.Problems) != 10 || !cut {
		t.Errorf("of go build: %d problems, cut: %v", len(report.Problems), cut)
	}
	for n, want := range map[int]bool{5: false, check.MaxProblems + 1: true} {
		s := checktest.Session(t, root)
		s.StandIn = printing(repeat(n, "a.go:1:1: undefined: a%d"))
		if _, cut := pass(t, s, []check.Check{custom}); cut != want {
			t.Errorf("of %d lines, cut: %v", n, cut)
		}
	}
}

func printing(output string) func(context.Context, check.Cmd, io.Writer, io.Writer) int {
	return func(_ context.Context, _ check.Cmd, stdout, _ io.Writer) int {
		_, _ = io.WriteString(stdout, output)
		return 1
	}
}

// BenchmarkReading has one error in each line of a file. Half of them fit no category.
func BenchmarkReading(b *testing.B) {
	for _, n := range []int{900, 9000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			source := repeat(n, "int f%d(void) { return totl; }")
			root := testkit.Folder(b, map[string]string{"Makefile": "", "a.c": source})
			var output strings.Builder
			for i := range n {
				message := []string{"'totl' undeclared", "initializer element is not constant"}[i%2]
				fmt.Fprintf(&output, "a.c:%d:5: error: %s\n    1 | int f(void) { return totl; }\n      |     ^~\n",
					i+1, message)
			}
			s := checktest.Session(b, root)
			s.StandIn = printing(output.String())
			for b.Loop() {
				pass(b, s, detected("make", root))
			}
		})
	}
}
