package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"selfrepair/internal/testkit"
)

// TestNothingOfTheUsersChanges fingerprints whole repositories, ignored files too, around
// a check, a dry run and a rejected patch, with each kind of isolation and with none.
func TestNothingOfTheUsersChanges(t *testing.T) {
	t.Parallel()
	inherited := toolEnvironment(t)
	bwrap, _ := exec.LookPath("bwrap")
	noOverlays := fmt.Sprintf(`case "$*" in *--overlay*) exit 1;; esac; exec %q "$@"`, bwrap)
	for _, mode := range []struct {
		name, sandbox string
		// bwrap is a script that stands in for bubblewrap.
		bwrap string
	}{
		{name: "default", sandbox: "auto"},
		{"bubblewrap-without-overlays", "auto", noOverlays},
		{"landlock", "auto", "exit 1"},
		{name: "none", sandbox: "off"},
	} {
		t.Run(mode.name, func(t *testing.T) {
			t.Parallel()
			params := scripts(append([]string{"SELFREPAIR_SANDBOX=" + mode.sandbox}, inherited...))
			if mode.bwrap != "" {
				if runtime.GOOS != "linux" {
					t.Skip("only Linux has this mode")
				}
				bin := testkit.Folder(t, map[string]string{"bwrap": "#!/bin/sh\n" + mode.bwrap + "\n"})
				if err := os.Chmod(filepath.Join(bin, "bwrap"), 0o755); err != nil {
					t.Fatal(err)
				}
				setup := params.Setup
				params.Setup = func(env *testscript.Env) error {
					env.Setenv("PATH", bin+":"+env.Getenv("PATH"))
					return setup(env)
				}
			}
			if params.Files, _ = filepath.Glob("testdata/private/*.txtar"); testing.Short() {
				params.Files = []string{"testdata/private/everywhere.txtar"}
			}
			testscript.Run(t, params)
		})
	}
}
