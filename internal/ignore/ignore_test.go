package ignore

import (
	"path/filepath"
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

func TestWalk(t *testing.T) {
	files := map[string]string{".git/info/exclude": "mine", ".gitignore": "\ufeff*.log\r\n!keep.log\r\n/out\r\nscratch/\r\n", "p/.gitignore": "/gen"}
	for name := range strings.FieldsSeq("p/a.go p/a.log p/keep.log p/mine p/out/a.go p/gen/a.go p/sub/gen/a.go " +
		"p/node_modules/a.js p/env/pyvenv.cfg p/target/CACHEDIR.TAG scratch/q/a.go") {
		files[name] = ""
	}
	repository := testkit.Folder(t, files)
	for project, want := range map[string]string{"p": ".gitignore a.go keep.log out/a.go sub/gen/a.go", "scratch/q": "a.go"} {
		root := filepath.Join(repository, project)
		var got []string
		Walk(root, At(root, root), func(dir string, names []string) bool {
			for _, name := range names {
				rel, _ := filepath.Rel(root, filepath.Join(dir, name))
				got = append(got, filepath.ToSlash(rel))
			}
			return true
		})
		if strings.Join(got, " ") != want {
			t.Errorf("%s has %q, want %s", project, got, want)
		}
	}
}
