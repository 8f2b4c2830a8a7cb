package java

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/check/checktest"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

var shop = map[string]string{
	"pom.xml":        "<project><artifactId>shop</artifactId><modules><module>a</module><module>b/pom.xml</module><module>../out</module></modules></project>",
	"a/pom.xml":      "<project><artifactId>a</artifactId></project>",
	"b/pom.xml":      "<project><artifactId>b</artifactId><dependency><artifactId>a</artifactId></dependency></project>",
	"demo/pom.xml":   "<project><artifactId>demo</artifactId></project>",
	"a/src/p/A.java": "class A {\n\tString s = \"😀\" + missing;\n}\n",
	"b/src/q/A.java": "class A {\n\tint n = 1 / 0;\n}\n",
}

func TestReactor(t *testing.T) {
	root := testkit.Folder(t, shop)
	for dir, want := range map[string]string{"a": ".", "b": ".", "demo": "demo"} {
		if got := reactor(filepath.Join(root, dir)); got != filepath.Join(root, want) {
			t.Errorf("reactor(%s) = %s, want %s", dir, got, want)
		}
	}
	if got := outside(root); !slices.Equal(got, []string{filepath.Join(root, "../out")}) {
		t.Errorf("outside = %v", got)
	}
}

func TestFingerprints(t *testing.T) {
	s := checktest.Session(t, testkit.Folder(t, shop))
	before := fingerprints(s)
	s.Tree = s.Tree.Then(patch.Of(patch.Change{Path: "a/src/p/A.java", Before: shop["a/src/p/A.java"], After: "class A {}"}))
	for dir, now := range fingerprints(s) {
		if changed := now != before[dir]; changed != (dir == "a" || dir == "b") {
			t.Errorf("%s changed: %v", dir, changed)
		}
	}
}

func TestLog(t *testing.T) {
	s := checktest.Session(t, testkit.Folder(t, shop))
	const goal = "[INFO] --- compiler:3.13.0:compile (default-compile) @ a ---\n"
	for log, want := range map[string]string{
		"[WARNING] a/src/p/A.java:[1,1] old\n[ERROR] a/src/p/A.java:[2,27] cannot find symbol\n  symbol:   variable missing\n[INFO] BUILD FAILURE\n[ERROR] a/src/p/A.java:[2,27] cannot find symbol": "a/src/p/A.java:2 «missing» compile: cannot find symbol: variable missing",
		"[WARNING] a/src/p/A.java:[1,7] old\n[ERROR] warnings found and -Werror specified":                                                                                                           "a/src/p/A.java:1 «A» compile: old",
		"[ERROR] a/src/p/A.java:[1,1] class, interface, enum, or record expected":                                                                                                                    "a/src/p/A.java:1 «class» syntax: class, interface, enum, or record expected",
		"[ERROR] Fatal error compiling: error: release version 99 not supported":                                                                                                                     ":0 «» environment: [ERROR] Fatal error compiling: error: release version 99 not supported; point JAVA_HOME at the JDK that the project needs",
		"[ERROR] Could not resolve dependencies for project a":                                                                                                                                       ":0 «» environment: [ERROR] Could not resolve dependencies for project a; make the dependency available, so that `mvn test` works",
	} {
		r := newMavenReader(s)
		for line := range strings.SplitSeq(goal+log, "\n") {
			r.read(line)
		}
		r.flush()
		r.found.Conclude(problem.Build, check.Exit{Code: 1, Log: log})
		r.explain()
		if got := checktest.Show(s, r.found.Problems); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestException(t *testing.T) {
	s := checktest.Session(t, testkit.Folder(t, shop))
	var found check.Findings
	addTest(s, &found, check.TestCase{Unit: "q.ATest", Name: "divides", Status: problem.Failed, Message: "/ by zero",
		Detail: "java.lang.ArithmeticException: / by zero\n\tat java.base/java.lang.A.f(A.java:1)\n\tat q.A$Inner.<init>(A.java:2)\n"})
	if got := checktest.Show(s, found.Problems); got != "b/src/q/A.java:2 «int n = 1 / 0;» test: divides: java.lang.ArithmeticException: / by zero" {
		t.Error(got)
	}
}

func TestSelection(t *testing.T) {
	tests := []problem.Unit{{Name: "p.A", Test: "adds(int)[2]"}, {Name: "p.B", Test: "has a display name"}, {Check: "other", Name: "p.C"}}
	if got := selection(tests, ""); got[0] != "-Dtest=p.A#adds*,p.B" {
		t.Errorf("flags = %v", got)
	}
	if got := selection([]problem.Unit{{Name: "A display name"}}, ""); got != nil {
		t.Errorf("flags = %v, want all tests to run", got)
	}
}

func TestCharsets(t *testing.T) {
	const head = `<?xml version="1.0" encoding="ISO-8859-1"?>`
	p := parsePOM(head + "<project><name>Caf\xe9</name><modules><module>m\xfc</module></modules></project>")
	if !slices.Equal(p.Modules, []string{"mü"}) {
		t.Errorf("modules = %q", p.Modules)
	}
	for _, head := range []string{"", `<?xml version="1.0" encoding="UTF-8"?>`} {
		if p := parsePOM(head + "<project><name>Caf\xe9</name><modules><module>m</module></modules></project>"); len(p.Modules) != 1 {
			t.Errorf("after %q, modules = %q", head, p.Modules)
		}
	}
	tests, err := check.ParseJUnit(head + "<testsuite><testcase name='caf\xe9'>\x1b[0m</testcase></testsuite>")
	if err != nil || len(tests) != 1 || tests[0].Name != "café" {
		t.Errorf("tests = %v, %v", tests, err)
	}
}

func TestEachSystemHasItsOwnWrapper(t *testing.T) {
	both := testkit.Folder(t, map[string]string{"mvnw": "", "mvnw.cmd": "", "unix/mvnw": "", "windows/mvnw.cmd": ""})
	for _, dir := range []string{".", "unix"} {
		if err := os.Chmod(filepath.Join(both, dir, "mvnw"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range [][3]string{
		{".", "windows", `.\mvnw.cmd`}, {"unix", "windows", "mvn"}, {".", "darwin", "./mvnw"}, {"windows", "darwin", "mvn"},
	} {
		if got := mavenProgram(filepath.Join(both, c[0]), c[1]); got != c[2] {
			t.Errorf("%q: got %s", c, got)
		}
	}
}

func TestMavensSlashBeforeADriveIsDropped(t *testing.T) {
	r := newMavenReader(checktest.Session(t, testkit.Folder(t, shop)))
	r.read("[ERROR] /C:/Users/me/A.java:[2,5] cannot find symbol")
	if r.flush(); len(r.found.Problems) != 1 || !strings.HasPrefix(r.found.Problems[0].Message, "C:/Users/me/A.java:2") {
		t.Errorf("got %+v", r.found.Problems)
	}
}
