package all

import (
	"path"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"selfrepair/internal/problem"
)

func show(f problem.Facts) string {
	shown := string(f.Category)
	for _, fact := range [][2]string{
		{"", f.Symbol}, {"of ", f.Owner}, {"hint ", strings.Join(f.Hints, ",")}, {"want ", f.Want}, {"got ", f.Got},
	} {
		if fact[1] != "" {
			shown += " " + fact[0] + fact[1]
		}
	}
	if f.Excess {
		shown += " excess"
	}
	return shown
}

func TestWordings(t *testing.T) {
	archive, err := txtar.ParseFile(path.Join("testdata", "wordings.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		for line := range strings.Lines(string(file.Data)) {
			said, want, _ := strings.Cut(strings.TrimSpace(line), " =>")
			message, source, _ := strings.Cut(strings.ReplaceAll(said, `\n`, "\n"), " @ ")
			p := problem.Problem{Path: file.Name, Message: message, Start: max(strings.Index(source, "«"), 0)}
			source = strings.Replace(source, "«", "", 1)
			p.End = max(strings.Index(source, "»"), 0)
			Toolchains.Classify(&p, func(string) (string, bool) { return strings.Replace(source, "»", "", 1), true })
			if got := show(p.Facts); got != strings.TrimSpace(want) {
				t.Errorf("%s: %s\n got %s\nwant%s", file.Name, said, got, want)
			}
		}
	}
}

func TestClassify(t *testing.T) {
	for _, c := range []struct {
		problem    problem.Problem
		text, want string
	}{
		{problem.Problem{Path: "a.py", Stage: problem.Syntax, Message: "'utf-8' codec can't decode"},
			"# \xe9", "encoding"},
		{problem.Problem{Path: "a.py", Stage: problem.Syntax, Message: "'utf-8' codec can't decode"}, "# é", "syntax"},
		{problem.Problem{Path: "a.go", Message: "unexpected NUL in input"}, "\xff\xfep\x00", "encoding"},
		{problem.Problem{Path: "a.py", Test: "test_a", Message: "test_a: assert 'unused' == 'used'"}, "", ""},
		{problem.Problem{Path: "a.rs", Code: "compile", Message: "no rules expected `;`"}, "", "misplaced"},
		{problem.Problem{Path: "a.rs", Code: "compile", Message: "lifetime may not live long enough"}, "", ""},
		{problem.Problem{Path: "a.rs", Code: "compile", Message: "couldn't read a: Permission denied"},
			"", "permission_denied"},
		{problem.Problem{Code: "log", Detail: "mkdir /out: read-only file system"}, "", "read_only"},
		{problem.Problem{Code: "environment", Message: "go was not found"}, "", "environment"},
		{problem.Problem{Path: "a.c", Message: "passing argument 1 of 'f' makes pointer from integer without a cast",
			Detail: "a.c:1:9: note: expected ‘ref’ {aka ‘int *’} but argument is of type ‘int’"}, "",
			"type_mismatch want int * got int"},
	} {
		Toolchains.Classify(&c.problem, func(string) (string, bool) { return c.text, true })
		if got := show(c.problem.Facts); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.problem, c.problem.Detail, got, c.want)
		}
	}
}
