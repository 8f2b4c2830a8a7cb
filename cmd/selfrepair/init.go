package main

import (
	"github.com/spf13/cobra"

	"selfrepair/agent"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a .selfrepair.toml with the detected checks, ready to edit",
		Long: "Write a .selfrepair.toml for the project that holds DIR. It lists the detected checks,\n" +
			"and changes nothing until you edit it. A file that exists is never overwritten.",
		Example: "  selfrepair init\n  selfrepair init ../service",
		Args:    oneFolder,
		RunE: func(_ *cobra.Command, args []string) error {
			dir, err := folderArgument(args)
			if err != nil {
				return err
			}
			options := agent.Options{Empty: true}
			project, err := agent.Open(agent.RootFor(dir, options), options)
			if err != nil {
				return err
			}
			file, err := project.Init()
			if err != nil {
				return err
			}
			if commands := project.Commands(); len(commands) > 0 {
				say("Wrote %s. The checks run:\n  %s", file, listCommands(commands))
			} else {
				say("Wrote %s. No check was detected, so fill in its [[check]].", file)
			}
			return nil
		},
	}
}
