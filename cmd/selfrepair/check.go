package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"selfrepair/agent"
	"selfrepair/internal/annotate"
	"selfrepair/internal/problem"
)

var formats = []string{"text", "json", "sarif", "github"}

func checkCommand() *cobra.Command {
	var f checkFlags
	var asJSON bool
	var format string
	cmd := &cobra.Command{
		Use:   "check [flags] [DIR]",
		Short: "Run the checks in a private copy, and list the problems",
		Example: "  selfrepair check\n  selfrepair check --json --stage build ../service\n" +
			"  selfrepair check --format sarif > selfrepair.sarif",
		Args: oneFolder,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case !slices.Contains(formats, format):
				return fmt.Errorf("--format must be text, json, sarif or github, not %q", format)
			case asJSON && format != "json" && cmd.Flags().Changed("format"):
				return fmt.Errorf("--json and --format %s ask for different things; give one of them", format)
			case asJSON:
				format = "json"
			}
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
			place := annotate.Project{Root: project.Root(), Manifest: project.Manifest()}
			switch format {
			case "json":
				printJSON(report)
			case "sarif":
				printJSON(place.SARIF(report, buildVersion()))
			case "github":
				fmt.Print(place.GitHub(report))
			default:
				printReport(report)
			}
			if !report.Green() {
				return exitStatus(exitNotRepaired)
			}
			return nil
		},
	}
	f.register(cmd.Flags())
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the checks and problems as JSON")
	cmd.Flags().StringVar(&format, "format", "text", "print as `FORMAT`: text, json, sarif or github")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}
