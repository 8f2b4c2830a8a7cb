package annotate

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"selfrepair/internal/problem"
)

func TestNamesAndMessagesStayText(t *testing.T) {
	root := t.TempDir()
	p := Project{Root: root, Manifest: filepath.Join(root, "go.mod")}
	report := &problem.Report{Warnings: []string{"a\n::stop-commands::x"}, Problems: []problem.Problem{
		{Path: "a:b,line=9 #?%é\n.go", Line: 2, Column: 3, Check: "x::y", Message: "100%0A\n::error::more"},
		{Check: "make", Severity: problem.Warning, Message: "see [this](1) and {0}"},
		{Path: "b.go", Line: 1, Check: "make", Message: "[]int{} is no map[int]int"},
	}}
	want := "::error file=a%3Ab%2Cline=9 #?%25é%0A.go,line=2,endLine=2,title=x%3A%3Ay::100%250A%0A::error::more\n" +
		"::warning title=make::see [this](1) and {0}\n" +
		"::error file=b.go,line=1,endLine=1,title=make::[]int{} is no map[int]int\n" +
		"::notice title=selfrepair::a%0A::stop-commands::x\n"
	if got := p.GitHub(report); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	log, err := json.Marshal(p.SARIF(report, "1"))
	for _, want := range []string{
		`"uri":"./a:b,line=9%20%23%3F%25%C3%A9%0A.go"},"region":{"startLine":2,"endLine":2}`,
		`"uri":"go.mod"},"region":{"startLine":1}`,
		`"text":"100%0A\n::error::more"`, `"text":"see \\[this\\](1) and {{0}}"`, `"text":"[]int{} is no map[int]int"`,
		`"rules":[{"id":"x::y"},{"id":"make"}]`,
	} {
		if err != nil || !strings.Contains(string(log), want) {
			t.Errorf("no %s in %s (%v)", want, log, err)
		}
	}
}
