package golang

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/safefile"
)

// replacements lists the local folders that a module or workspace takes code from.
func replacements(dir string) (dirs []string) {
	var replaces []*modfile.Replace
	add := func(path string) { dirs = append(dirs, toolchain.Absolute(dir, path)) }
	data, _ := safefile.Read(filepath.Join(dir, "go.mod"))
	if mod, err := modfile.Parse("go.mod", data, nil); err == nil {
		replaces = mod.Replace
	}
	data, _ = safefile.Read(filepath.Join(dir, "go.work"))
	if work, err := modfile.ParseWork("go.work", data, nil); err == nil {
		replaces = append(replaces, work.Replace...)
		for _, use := range work.Use {
			add(use.Path)
		}
	}
	for _, r := range replaces {
		if r.New.Version == "" {
			add(r.New.Path)
		}
	}
	return dirs
}

// folders works out the go command's folders as it does itself. Asking it would cost a process for every check.
func folders(string) toolchain.Folders {
	home, _ := os.UserHomeDir()
	cache, _ := os.UserCacheDir()
	settings, _ := os.UserConfigDir()
	envFile := cmp.Or(os.Getenv("GOENV"), filepath.Join(settings, "go", "env"))
	saved, _ := safefile.Read(envFile)
	get := func(name, standard string) string {
		for line := range strings.Lines(string(saved)) {
			if value, ok := strings.CutPrefix(strings.TrimSpace(line), name+"="); ok {
				standard = value
			}
		}
		return cmp.Or(os.Getenv(name), standard)
	}
	gopath := append(filepath.SplitList(get("GOPATH", filepath.Join(home, "go"))), "")[0]
	f := toolchain.Folders{
		Tools:        []string{envFile, get("GOROOT", "")},
		Dependencies: []string{get("GOMODCACHE", filepath.Join(gopath, "pkg", "mod")), filepath.Join(gopath, "pkg", "sumdb")},
		Caches:       []string{get("GOCACHE", filepath.Join(cache, "go-build"))},
	}
	// On a machine that has Go and has never used it, there would be nothing to mount.
	if _, err := os.Stat(f.Caches[0]); err != nil && filepath.IsAbs(f.Caches[0]) {
		_ = os.MkdirAll(f.Caches[0], 0o777)
	}
	return f
}
