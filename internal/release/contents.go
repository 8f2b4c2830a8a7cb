package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// sharedFiles are the manual, the example, the Neovim plugin and the shell completions.
func sharedFiles() (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, pattern := range []string{"README.md", "docs/*.md", "docs/*.png", "docs/*.svg", "docs/languages/*.md", "examples/*/*",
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

const noticesFile = "THIRD-PARTY-NOTICES.txt"

// A program is the one for a platform, with the licences of what is linked into it.
type program struct {
	name          string
	code, notices []byte
}

func readProgram(env []string, binary string) (program, error) {
	listed, err := output(env, "go", "list", "-deps", "-f", `{{with .Module}}{{if not .Main}}{{.Path}}={{.Dir}}{{end}}{{else}}Go={{.Root}}{{end}}`, "./cmd/selfrepair")
	if err != nil {
		return program{}, err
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
	code, err := os.ReadFile(binary)
	return program{filepath.Base(binary), code, notices}, err
}
