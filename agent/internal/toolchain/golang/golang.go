// Package golang is the Go toolchain: go build, go vet and go test.
package golang

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"golang.org/x/mod/modfile"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/agent/internal/toolchain/golang/slips"
	"selfrepair/internal/problem"
	"selfrepair/internal/safefile"
)

// Toolchain describes Go.
var Toolchain = &toolchain.Toolchain{
	Name:      "go",
	Manifests: []string{"go.mod", "go.work"},
	Workspace: workspace,
	Members:   members,
	Checks:    checks,
	Requires:  replacements,
	Folders:   folders,
	Rules:     slips.Grammar,
	Follows:   slips.Follows,
	Manager:   packageManager,
	Libraries: libraries,
	Formatter: formatter,
	Scaffold:  scaffold,
	Language: toolchain.Language{
		Extensions:  []string{".go"},
		Syntax:      slips.Syntax,
		Idioms:      idioms,
		Declares:    declarationForms,
		Definition:  regexp.MustCompile(`^(?:func\s+(?:\([^)]*\)\s*)?|type\s+|var\s+|const\s+)([\pL_][\pL\d_]*)`),
		Import:      regexp.MustCompile(`^\s*(import\b.*|([\w.]+\s+)?"[^"\s]+"\s*(//.*)?|\))\s*$`),
		ByFolder:    true,
		TestCode:    regexp.MustCompile(`\btesting\.[TB]`),
		TestFile:    regexp.MustCompile(`_test\.go$`),
		Settings:    regexp.MustCompile(`(^|/)(go\.(mod|work|sum|work\.sum|env)|\.golangci\.\w+|staticcheck\.conf|revive\.toml)$`),
		Suppression: regexp.MustCompile(`//\s*(nolint|lint:(file-)?ignore|go:build|\+build|revive:disable)|#nosec|//line `),
		Escape:      regexp.MustCompile(`\b(os|syscall)\.Exit\(0\)|\btesting\.Testing\(\)|Lookup\("test\.|"\.test"|"-test\.`),
		Module:      fileImports,
		Conditional: conditional,
		Wordings:    wordings,
		Review:      review,
	},
}

// workspace returns the folder of the go.work that uses the module in dir.
func workspace(dir string) string {
	for _, above := range toolchain.Upwards(dir) {
		if uses, ok := workspaceModules(above); ok {
			if rel, _ := filepath.Rel(above, dir); slices.Contains(uses, filepath.ToSlash(rel)) {
				return above
			}
			break
		}
	}
	return dir
}

// workspaceModules lists the module folders that dir's go.work uses inside dir.
func workspaceModules(dir string) (uses []string, ok bool) {
	data, err := safefile.Read(filepath.Join(dir, "go.work"))
	if err != nil || os.Getenv("GOWORK") == "off" {
		return nil, false
	}
	// The go command reports a go.work that does not parse.
	if work, err := modfile.ParseWork("go.work", data, nil); err == nil {
		for _, use := range work.Use {
			if filepath.IsLocal(use.Path) {
				uses = append(uses, path.Clean(use.Path))
			}
		}
	}
	return uses, true
}

func checks(root, dir string) []check.Check {
	// A go.work further up that leaves this module out would only make every command fail.
	m := module{patterns: []string{"./..."}, env: []string{"GOWORK=off"}}
	if uses, ok := workspaceModules(filepath.Join(root, dir)); ok {
		m.env = []string{"GOWORK="}
		if len(uses) > 0 {
			m.patterns, m.uses = patternsOf(uses), toolchain.Graph{}
		}
		for _, use := range uses {
			m.uses[use] = nil
		}
	}
	return []check.Check{
		// It runs only the listing that the build runs too, so it adds no command to trust.
		{Name: "go syntax", Stage: problem.Syntax, Command: "go build ./...", Dir: dir, Covered: true, Run: m.parse},
		{Name: "go build", Stage: problem.Build, Command: "go build ./...", Dir: dir, Run: m.build},
		{Name: "go vet", Stage: problem.Lint, Command: "go vet ./...", Dir: dir, Narrows: true, Run: m.vet},
		{Name: "go test", Stage: problem.Test, Command: "go test ./...", Dir: dir, Narrows: true, OnDemand: true, Selective: true, Run: m.test},
	}
}
