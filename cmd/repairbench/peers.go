package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"selfrepair/internal/config"
)

// A peer is another tool that fixes code with no model.
type peer struct {
	name, language string
	// program must be on PATH, or among the project's own tools.
	program string
	fix     func(ctx context.Context, root string, files []string)
}

var peers = []peer{
	{"goimports", "go", "goimports", command(true, "goimports", "-w")},
	{"gopls", "go", "gopls", goplsFixes},
	{"cargo fix", "rust", "cargo", command(false, "cargo", "fix", "--allow-dirty", "--allow-no-vcs", "--broken-code", "--offline")},
	{"ruff --fix", "python", "ruff", command(true, "ruff", "check", "--fix", "--no-cache")},
	{"eslint --fix", "typescript", "eslint", command(true, "eslint", "--fix")},
}

func find(root, program string) (string, bool) {
	for _, bin := range []string{"node_modules/.bin", ".venv/bin"} {
		own := filepath.Join(root, bin, program)
		if _, err := os.Stat(own); err == nil {
			return own, true
		}
	}
	// ESLint has no rules but the project's, so one from elsewhere would be scored for doing nothing.
	if program == "eslint" {
		return "", false
	}
	path, err := exec.LookPath(program)
	return path, err == nil
}

func (o options) peersFor(s *subject) []peer {
	return slices.DeleteFunc(slices.Clone(peers), func(p peer) bool {
		_, installed := find(s.root, p.program)
		return !o.peers || p.language != s.name || !installed
	})
}

// mergePeers are the peers that resolve conflicts, in any language.
func (o options) mergePeers(root string) []peer {
	if _, installed := find(root, "mergiraf"); !o.peers || !installed {
		return nil
	}
	return []peer{{name: "mergiraf", fix: func(ctx context.Context, root string, files []string) {
		for _, file := range files {
			output(ctx, root, "mergiraf", "solve", "--keep-backup=false", "--", file)
		}
	}}}
}

// output runs a tool. One that fails has simply fixed nothing.
func output(ctx context.Context, root string, args ...string) string {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	program, _ := find(root, args[0])
	cmd := exec.CommandContext(ctx, program, args[1:]...)
	cmd.Dir = root
	out, _ := cmd.CombinedOutput()
	return string(out)
}

func command(takesFiles bool, args ...string) func(context.Context, string, []string) {
	return func(ctx context.Context, root string, files []string) {
		if !takesFiles {
			files = nil
		}
		output(ctx, root, slices.Concat(args, files)...)
	}
}

var diagnosed = regexp.MustCompile(`(?m)^(.+\.go:\d+:\d+)`)

// goplsFixes organises each file's imports, and then takes the first quick fix for its first diagnostic.
func goplsFixes(ctx context.Context, root string, files []string) {
	for _, file := range files {
		output(ctx, root, "gopls", "imports", "-w", file)
		at := diagnosed.FindString(output(ctx, root, "gopls", "check", file))
		if at == "" {
			continue
		}
		// For a misspelt method, gopls offers to declare it where the type is, even in the standard library.
		edited := strings.Split(strings.TrimSpace(output(ctx, root, "gopls", "codeaction", "-kind=quickfix", "-exec", "-l", at)), "\n")
		if !slices.ContainsFunc(edited, func(path string) bool { return !filepath.IsAbs(path) || !config.Within(root, path) }) {
			output(ctx, root, "gopls", "codeaction", "-kind=quickfix", "-exec", "-w", at)
		}
	}
}
