package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// sharedFiles are the manual, the example, the Neovim plugin and the shell completions.
func sharedFiles() (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, pattern := range []string{"README.md", "docs/*.md", "docs/*.png", "docs/*/*.md", "examples/*/*",
		"editors/nvim/doc/*", "editors/nvim/plugin/*", "editors/nvim/lua/*/*"} {
		names, _ := filepath.Glob(pattern) // the patterns are well formed
		for _, name := range names {
			data, err := os.ReadFile(name)
			if err != nil {
				return nil, err
			}
			files[filepath.ToSlash(name)] = data
		}
	}
	for shell, name := range map[string]string{"bash": "selfrepair.bash", "zsh": "_selfrepair", "fish": "selfrepair.fish", "powershell": "selfrepair.ps1"} {
		script, err := output(nil, "go", "run", "./cmd/selfrepair", "completion", shell)
		if err != nil {
			return nil, err
		}
		files["completions/"+name] = script
	}
	return files, nil
}

// contents adds, to the shared files, a program and the licences of what is linked into it.
func (r *release) contents(env []string, binary string) (map[string][]byte, error) {
	listed, err := output(env, "go", "list", "-deps", "-f", `{{with .Module}}{{if not .Main}}{{.Path}}={{.Dir}}{{end}}{{else}}Go={{.Root}}{{end}}`, "./cmd/selfrepair")
	if err != nil {
		return nil, err
	}
	var notices []byte
	for _, module := range slices.Compact(slices.Sorted(strings.Lines(string(listed)))) {
		name, dir, _ := strings.Cut(strings.TrimSpace(module), "=")
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			if upper := strings.ToUpper(e.Name()); strings.HasPrefix(upper, "LICEN") || strings.HasPrefix(upper, "NOTICE") || strings.HasPrefix(upper, "COPYING") {
				text, _ := os.ReadFile(filepath.Join(dir, e.Name()))
				notices = fmt.Appendf(notices, "==== %s, %s ====\n\n%s\n", name, e.Name(), text)
			}
		}
	}
	files := maps.Clone(r.shared)
	files["THIRD-PARTY-NOTICES.txt"] = notices
	files[filepath.Base(binary)], err = os.ReadFile(binary)
	return files, err
}
