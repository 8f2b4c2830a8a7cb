// Package editors_test runs the editor clients in the real editors.
package editors_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

func TestMain(m *testing.M) {
	cleanUp := testkit.Isolate()
	defer cleanUp()
	m.Run()
}

func TestNeovim(t *testing.T) {
	nvim := testkit.Need(t, "nvim")
	server, plugin := testkit.Build(t, t.TempDir()), filepath.Join(testkit.Root(), "editors", "nvim")
	const want = "\tfmt.Println(1)"
	repair := func(t *testing.T, line string, env ...string) {
		cmd := exec.Command(nvim, "--headless", "--clean", "-n", "-l", filepath.Join(plugin, "tests", "repair.lua"))
		cmd.Dir = testkit.Folder(t, map[string]string{"go.mod": "module p\n", "p.go": "package p\n\nimport \"fmt\"\n\nfunc F() {\n" + line + "\n}\n"})
		cmd.Env = append(append(os.Environ(), "SERVER="+server, "PLUGIN="+plugin, "WANT="+want), env...)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	t.Run("rule", func(t *testing.T) { repair(t, "\tfmt.Prinln(1)") })
	t.Run("model", func(t *testing.T) {
		const broken = "\tfmt.Println(1 + true)"
		model := testkit.StartModel(testkit.Edit("p.go", broken, "\tfmt.Println(one)"), testkit.Edit("p.go", broken, want))
		defer model.Close()
		repair(t, broken, "SELFREPAIR_MODEL=scripted", "SELFREPAIR_BASE_URL="+model.URL)
		if requests := model.Requests(); len(requests) != 2 || !strings.Contains(requests[1].Text, "undefined: one") {
			t.Errorf("requests: %+v", requests)
		}
	})
}
