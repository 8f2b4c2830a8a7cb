package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"selfrepair/agent"
	"selfrepair/internal/run"
)

func generateCommand() *cobra.Command {
	var f fixFlags
	var task run.Generation
	var files []string
	open := func(args []string) (*agent.Project, error) {
		if len(args) == 0 || len(args) > 2 || len(files) == 0 {
			return nil, errors.New("generate needs --file PATH and one requirement, in quotes; see `selfrepair generate --help`")
		}
		task.Requirement, f.task.Generate = args[0], &task
		project, err := f.open(args[1:])
		if err != nil {
			return nil, err
		}
		dir, _ := folderArgument(args[1:]) // it has just been opened
		for _, file := range files {
			if file, err = project.NewPath(dir, file); err != nil {
				return nil, err
			} else if !slices.Contains(task.Files, file) {
				task.Files = append(task.Files, file)
			}
		}
		return project, nil
	}
	cmd := &cobra.Command{
		Use:   "generate --file PATH [flags] REQUIREMENT [DIR]",
		Short: "Write new code from a requirement, and repair it until it passes",
		Long: "Have the model write the named files, then repair them until they compile and pass the tests,\n" +
			"or a smoke run where no test covers them. DIR may be empty. The files are written only if they pass.",
		Example: "  selfrepair generate --file primes.py 'Print the first 20 primes'\n" +
			"  selfrepair generate --file slug/slug.go --file slug/slug_test.go 'Make(title) returns a URL slug'",
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args, open) },
	}
	f.register(cmd.Flags())
	cmd.Flags().StringArrayVar(&files, "file", nil, "write the file `PATH`, relative to DIR (repeatable)")
	cmd.Flags().BoolVar(&task.Replace, "replace", false, "replace a named file that exists")
	return cmd
}
