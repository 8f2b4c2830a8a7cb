package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// A peer is another tool that fixes code with no model.
type peer struct {
	name, language string
	// program must be on PATH, or in the project's own node_modules.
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
	own := filepath.Join(root, "node_modules", ".bin", program)
	if _, err := os.Stat(own); err == nil {
		return own, true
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

// goplsFixes takes the first quick fix for the first diagnostic of each file, as a person at the lightbulb would.
func goplsFixes(ctx context.Context, root string, files []string) {
	for _, file := range files {
		if at := diagnosed.FindString(output(ctx, root, "gopls", "check", file)); at != "" {
			output(ctx, root, "gopls", "codeaction", "-kind=quickfix", "-exec", "-w", at)
		}
	}
}
