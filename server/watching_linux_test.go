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
