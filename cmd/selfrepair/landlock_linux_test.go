package main

import (
	"os"
	"path/filepath"
	"testing"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"github.com/rogpeppe/go-internal/testscript"

	"selfrepair/internal/testkit"
)

// TestLandlock runs scripts with a bubblewrap that does not work: those of the barrier, and some of each toolchain's.
func TestLandlock(t *testing.T) {
	if version, err := ll.LandlockGetABIVersion(); err != nil || version < 2 {
		testkit.Lacks(t, "Landlock")
	}
	t.Parallel()
	broken := t.TempDir()
	if err := os.WriteFile(filepath.Join(broken, "bwrap"), []byte("#!/bin/sh\nexit 1\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	params := scripts(append(toolEnvironment(t), "PATH="+broken+":"+os.Getenv("PATH")))
	params.Files, _ = filepath.Glob("testdata/landlock/*.txtar")
	if !testing.Short() {
		for _, name := range []string{
			"copy/git", "copy/dependencies", "copy/processes", "go/failing-tests", "rust/tests", "node/typescript",
			"node/vitest", "node/workspace-npm", "python/runners", "python/editable-path", "c/cmake", "java/modules",
		} {
			params.Files = append(params.Files, "testdata/script/"+name+".txtar")
		}
	}
	testscript.Run(t, params)
}
