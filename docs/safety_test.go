package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"selfrepair/internal/ignore"
	"selfrepair/internal/testkit"
)

var citation = regexp.MustCompile("`((?:Test|Fuzz)\\w+|script/[\\w/-]+)[^`]*`")

func TestEveryPromiseNamesATestThatExists(t *testing.T) {
	root, tests := testkit.Root(), map[string]bool{}
	declaration := regexp.MustCompile(`(?m)^func ((?:Test|Fuzz)\w+)\(`)
	ignore.Walk(root, ignore.At(root, root), func(dir string, files []string) bool {
		for _, file := range files {
			if script, ok := strings.CutSuffix(file, ".txtar"); ok {
				tests["script/"+filepath.Base(dir)+"/"+script] = true
			} else if strings.HasSuffix(file, "_test.go") {
				source, _ := os.ReadFile(filepath.Join(dir, file))
				for _, m := range declaration.FindAllSubmatch(source, -1) {
					tests[string(m[1])] = true
				}
			}
		}
		return true
	})
	page, err := os.ReadFile("testdata/promises.md")
	if err != nil {
		t.Fatal(err)
	}
	promises, inTable := 0, false
	for line := range strings.Lines(string(page)) {
		cited := citation.FindAllStringSubmatch(line, -1)
		for _, m := range cited {
			if !tests[m[1]] {
				t.Errorf("there is no test %s", m[1])
			}
		}
		if heading := strings.HasSuffix(line, "| Test |\n"); heading || !strings.HasPrefix(line, "|") {
			inTable = heading
		} else if inTable && !strings.HasPrefix(line, "|---") {
			if promises++; len(cited) == 0 {
				t.Errorf("no test holds: %s", line)
			}
		}
	}
	if promises == 0 {
		t.Error("the page has no table of promises")
	}
}
