package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"selfrepair/agent"
	"selfrepair/internal/config"
)

// oneFolder accepts the optional DIR that ends a command line.
func oneFolder(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return fmt.Errorf("name one folder at most, not %s; see `%s --help`", strings.Join(args, " and "), cmd.CommandPath())
	}
	return nil
}

// folderArgument returns the folder that the arguments name, or the current one.
func folderArgument(args []string) (string, error) {
	dir := "."
	if len(args) > 0 {
		dir = args[0]
	}
	if info, err := os.Stat(dir); err != nil {
		return "", fmt.Errorf("cannot open the folder %s: %w", dir, errors.Unwrap(err))
	} else if !info.IsDir() {
		return "", fmt.Errorf("%s is a file; name its folder, and use `fix --only %s` to repair just this file", dir, dir)
	}
	return config.Canonical(dir), nil
}

// openProject opens the project that holds dir, with the command line's settings.
func openProject(dir string, flags map[string]any) (*agent.Project, error) {
	options := agent.Options{Flags: flags}
	project, err := agent.Open(agent.RootFor(dir, options), options)
	if err != nil {
		return project, err
	}
	return project.From(dir), nil
}

// projectPath turns a path on the command line, relative to the current folder
// or to the named one, into the project's name for it.
func projectPath(project *agent.Project, dir, path string) (string, error) {
	for _, candidate := range []string{path, filepath.Join(dir, path), filepath.Join(project.Root(), path)} {
		if _, err := os.Stat(candidate); err == nil {
			if rel, ok := project.Rel(config.Canonical(candidate)); ok {
				return rel, nil
			}
		}
	}
	return "", fmt.Errorf("%s is no file or folder of the project in %s", path, project.Root())
}
