package server_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// watched asks the kernel whether this process has a watch on a folder.
func watched(t *testing.T, dir string) bool {
	var stat syscall.Stat_t
	if err := syscall.Stat(dir, &stat); err != nil {
		t.Fatal(err)
	}
	descriptors, _ := filepath.Glob("/proc/self/fdinfo/*")
	return slices.ContainsFunc(descriptors, func(path string) bool {
		info, _ := os.ReadFile(path)
		return strings.Contains(string(info), fmt.Sprintf(" ino:%x ", stat.Ino))
	})
}

func TestNoFolderIsWatchedUntilTheSettingsSaySo(t *testing.T) {
	e := start(t, setup{files: module("hello.go", typo), options: object{"repair": object{"watch": false}}})
	e.decode(e.reply(e.execute("selfrepair.check", object{"uri": e.uri("hello.go")})), nil)
	if watched(t, e.root) {
		t.Error("the folder is watched")
	}
	e.notify("selfrepair/options", object{"options": object{"trusted": true}})
	for _, name := range []string{"first", "second"} {
		if err := os.WriteFile(filepath.Join(e.root, "more.go"), []byte("package p\n\nvar _ = "+name+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		e.diagnostic("more.go", name)
	}
}

func TestIgnoredFoldersAreNotWatched(t *testing.T) {
	files := complaining(t, "a.txt:1:1: wrong", "a\n")
	files[".gitignore"], files["out/a"], files["node_modules/x/a"], files["src/a"] = "out/\n", "", "", ""
	e := start(t, setup{files: files})
	e.diagnostic("a.txt", "wrong")
	for name, want := range map[string]bool{"src": true, "out": false, "node_modules": false, "node_modules/x": false} {
		if watched(t, filepath.Join(e.root, name)) != want {
			t.Errorf("%s: want watched %t", name, want)
		}
	}
}
