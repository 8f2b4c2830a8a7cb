package main

import (
	"github.com/spf13/cobra"

	"selfrepair/agent"
	"selfrepair/internal/problem"
)

func checkCommand() *cobra.Command {
	var f checkFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "check [flags] [DIR]",
		Short:   "Run the checks in a private copy, and list the problems",
		Example: "  selfrepair check\n  selfrepair check --json --stage build ../service",
		Args:    oneFolder,
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := folderArgument(args)
			if err != nil {
				return err
			}
			values, err := f.settings()
			if err != nil {
				return err
			}
			project, err := openProject(dir, values)
			if err != nil {
				return err
			}
			report, err := project.Check(cmd.Context(), agent.CheckRequest{Stage: problem.Stage(f.stage)})
			if err != nil {
				return err
			}
			if asJSON {
				printJSON(report)
			} else {
				printWarnings(report.Warnings)
				printProblems(report.Problems, len(report.Problems))
				printChecks(report.Checks)
			}
			if !report.Green() {
				return exitStatus(exitNotRepaired)
			}
			return nil
		},
	}
	f.register(cmd.Flags())
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the checks and problems as JSON")
	return cmd
}
