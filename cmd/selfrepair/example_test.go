package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

func TestTheReadmesFirstExampleIsFinished(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the command")
	}
	git, dir := testkit.Need(t, "git"), t.TempDir()
	err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(testkit.Root(), "examples")))
	if err != nil {
		t.Fatal(err)
	}
	var out []byte
	for _, args := range [][]string{
		{git, "init", "-q"}, {git, "add", "-A"},
		{git, "-c", "user.name=test", "-c", "user.email=test@example.test", "commit", "-q", "-m", "Start"},
		{git, "apply", "examples/half-done.patch"},
		{testkit.Build(t, t.TempDir()), "fix", "--dry-run", "examples/till"},
	} {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env = dir, append(cmd.Environ(), "SELFREPAIR_HOME="+t.TempDir())
		if out, err = cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, out)
		}
	}
	if !strings.Contains(string(out), "+\ttotal, err := Sum(ctx, day)\n+\tif err != nil {\n+\t\treturn 0, err\n") {
		t.Errorf("%s", out)
	}
}
