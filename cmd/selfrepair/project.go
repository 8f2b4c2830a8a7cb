package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"selfrepair/agent"
	"selfrepair/internal/config"
	"selfrepair/internal/problem"
)

// checkFlags are the flags that say what is checked.
type checkFlags struct {
	commands []string
	stage    string
}

func (f *checkFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.commands, "check", nil, "run the shell command `CMD` instead of the detected checks (repeatable)")
	flags.StringVar(&f.stage, "stage", "", "go no further than `STAGE`: syntax, build, lint or test")
}

// settings returns the flags as a layer of settings.
func (f *checkFlags) settings() (map[string]any, error) {
	if f.stage != "" && problem.Stage(f.stage).Rank() < 0 {
		return nil, fmt.Errorf("--stage must be syntax, build, lint or test, not %q", f.stage)
	}
	values := map[string]any{}
	var checks []any
	for _, command := range f.commands {
		if strings.TrimSpace(command) == "" {
			return nil, errors.New("--check needs a command")
		}
		checks = append(checks, map[string]any{"command": command})
	}
	if checks != nil {
		values["check"] = checks
	}
	return values, nil
}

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

// openProject opens the project that holds dir. Commands from the command line run in dir itself.
func openProject(dir string, flags map[string]any) (*agent.Project, error) {
	if root, ok := agent.Locate(dir, ""); ok && flags["check"] == nil {
		dir = root
	}
	return agent.Open(dir, agent.Options{Flags: flags})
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
