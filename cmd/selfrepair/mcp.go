package main

import (
	"os"

	"github.com/spf13/cobra"

	"selfrepair/server/mcp"
)

func mcpCommand() *cobra.Command {
	var f loopFlags
	cmd := &cobra.Command{
		Use:     "mcp [flags] [DIR]",
		Short:   "Offer repair, check and generate as MCP tools, on standard input and output",
		Long:    "Let a coding agent check and repair the project that holds DIR, or those under it, and get back one summary.",
		Example: "  selfrepair mcp\n  selfrepair mcp --no-model ~/src/shop",
		Args:    oneFolder,
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := folderArgument(args)
			if err != nil {
				return err
			}
			project, err := f.door(dir)
			if err != nil {
				return err
			}
			surviveClosedOutput()
			return mcp.Serve(cmd.Context(), os.Stdin, os.Stdout,
				mcp.Options{Folder: dir, Version: buildVersion(), Project: project, Task: f.task, DryRun: f.dryRun, Accept: f.accept})
		},
	}
	f.register(cmd.Flags())
	return cmd
}
