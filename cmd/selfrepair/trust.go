package main

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"selfrepair/agent"
	"selfrepair/internal/config"
	"selfrepair/internal/lines"
)

func trustCommand() *cobra.Command {
	var revoke bool
	cmd := &cobra.Command{
		Use:   "trust [--revoke] [DIR]",
		Short: "Let the language server run a folder's checks",
		Long: "Let the language server run the checks of the projects in DIR, as they are now.\n" +
			"It asks again when their commands change.",
		Example: "  selfrepair trust\n  selfrepair trust --revoke ~/src/downloaded",
		Args:    oneFolder,
		RunE: func(_ *cobra.Command, args []string) error {
			dir, err := folderArgument(args)
			// Trust outlives its folder, and would pass to the next one of that name.
			gone := revoke && len(args) > 0 && errors.Is(err, fs.ErrNotExist)
			if gone {
				dir = config.Canonical(args[0])
			} else if err != nil {
				return err
			}
			dirs, err := config.UserDirs()
			if err != nil {
				return err
			}
			// Checks run in the whole project, so that is what gets trusted.
			if root, ok := agent.Locate(dir, ""); ok && !gone {
				dir = root
			}
			if !revoke {
				return trust(dirs, dir)
			}
			above, err := dirs.Revoke(dir)
			if err == nil && above != "" {
				say("%s is still trusted as part of %s; revoke that too.", dir, above)
				return exitStatus(exitNotRepaired)
			} else if err == nil {
				say("%s is no longer trusted.", dir)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "take the trust back")
	return cmd
}

func trust(dirs config.Dirs, dir string) error {
	roots := agent.Projects(dir)
	if len(roots) == 0 {
		roots = []string{dir}
	}
	var commands []string
	for _, root := range roots {
		project, err := agent.Open(root, agent.Options{Folder: dir})
		if err != nil {
			return err
		}
		for _, command := range project.Commands() {
			if !slices.Contains(commands, command) {
				commands = append(commands, command)
			}
		}
	}
	if err := dirs.Trust(dir, commands); err != nil {
		return err
	}
	say("Trusted %s to run:\n  %s", dir, listCommands(commands))
	return nil
}

// listCommands gives each command an indented line, with nothing of it hidden.
func listCommands(commands []string) string {
	var shown []string
	for _, command := range commands {
		shown = append(shown, lines.Visible(command))
	}
	return strings.Join(shown, "\n  ")
}
