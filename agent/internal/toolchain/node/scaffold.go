package node

import (
	"context"
	"path"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
)

// TypeScript and JSX need tools that only a project can have.
var scaffold = toolchain.Scaffold{
	Compile: func(ctx context.Context, s *check.Session, files []string) (found check.Findings, err error) {
		found.NotRun = true
		for _, file := range files {
			if nodeRuns(file) && !found.Failed && err == nil {
				found, err = check.ReadLines(ctx, s, check.Cmd{Args: []string{"node", "--check", "./" + file}})
			}
		}
		return found, err
	},
	Smoke: func(ctx context.Context, s *check.Session, file string) (check.Findings, error) {
		// Code that a bundler takes is for a browser, or has imports that only the bundler can follow.
		if !nodeRuns(file) || s.Tree.Has("index.html") {
			return check.Findings{NotRun: true}, nil
		}
		return toolchain.Start(ctx, s, check.Cmd{Args: []string{"node", "./" + file}})
	},
}

func nodeRuns(file string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs"}, path.Ext(file))
}
