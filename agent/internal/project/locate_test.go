package project

import (
	"path/filepath"
	"slices"
	"testing"

	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/testkit"
)

var finder = Finder{all.Toolchains}

func TestProjectsAreFoundByTheirNearestManifest(t *testing.T) {
	t.Setenv("GOWORK", "")
	dir := testkit.Folder(t, map[string]string{
		".git/HEAD": "", "m/go.mod": "", "m/nested/go.mod": "", "m/testdata/go.mod": "", "m/clone/.git/HEAD": "",
		"w/go.work": "use ./used", "w/used/go.mod": "", "w/unused/go.mod": "",
		"own/.selfrepair.toml": "[[check]]\ncommand = 'make'", "own/sub/go.mod": "",
		"x/fixtures/go.mod": "", "y/tests/fixtures/a/go.mod": "",
		"z/fixtures/a/go.mod": "", "z/a_test.go": `"fixtures/a"`,
	})
	for file, want := range map[string]string{
		"m/pkg/unsaved.go": "m", "m/nested/a.go": "m/nested", "m/clone/a.go": "", "a.go": "",
		"w/used/a.go": "w", "w/unused/a.go": "w/unused", "own/sub/a.go": "own",
	} {
		if root, ok := finder.Locate(filepath.Join(dir, file), ""); ok != (want != "") || ok && root != filepath.Join(dir, want) {
			t.Errorf("%s is in %q, want %q", file, root, want)
		}
	}
	var want []string
	for _, root := range []string{"m", "m/nested", "own", "w", "w/unused", "x/fixtures"} {
		want = append(want, filepath.Join(dir, root))
	}
	if got := finder.Projects(dir); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
