package main

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"selfrepair/agent"
	"selfrepair/internal/run"
)

// repair runs the loop, prints its progress and result, and returns the exit status. resume is a run's id, or empty.
func (f *runFlags) repair(ctx context.Context, project *agent.Project, resume string, asJSON bool) error {
	var host agent.Host
	if !f.dryRun {
		host = project.OnDisk(f.accept)
	}
	host.Events = newProgress().event
	return f.finish(project.Repair(ctx, agent.Request{Task: f.task, Resume: resume}, host), asJSON)
}

func (f *runFlags) finish(result run.Result, asJSON bool) error {
	if asJSON {
		printJSON(result)
	} else {
		printResult(result, f.dryRun)
	}
	switch {
	case result.Success():
		return nil
	case result.Outcome == run.Error:
		return exitStatus(exitError)
	case result.Outcome == run.Cancelled:
		return exitStatus(exitCancelled)
	}
	return exitStatus(exitNotRepaired)
}

// fixFlags are the flags of fix and generate.
type fixFlags struct {
	loopFlags
	json bool
	only []string
}

func fixCommand() *cobra.Command {
	var f fixFlags
	cmd := &cobra.Command{
		Use:   "fix [flags] [DIR]",
		Short: "Repair a project until every check passes",
		Long: "Repair the project that holds DIR until every check passes, and print the diff and a summary.\n" +
			"The files are written only if the patch has no doubts and leaves nothing that did not fail before.",
		Example: "  selfrepair fix --dry-run\n  selfrepair fix --stage build --only pay/\n" +
			"  selfrepair fix --check 'make test' --intent 'totals include tax'",
		Args: oneFolder,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args, f.open) },
	}
	f.register(cmd.Flags())
	return cmd
}

func (f *fixFlags) register(flags *pflag.FlagSet) {
	f.loopFlags.register(flags)
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	flags.StringArrayVar(&f.only, "only", nil, "repair only the problems under `PATH` (repeatable)")
}

func (f *fixFlags) run(ctx context.Context, args []string, open func(args []string) (*agent.Project, error)) error {
	project, err := open(args)
	if err != nil {
		return f.finish(run.Failure(err, false), f.json)
	}
	return f.repair(ctx, project, "", f.json)
}

// open opens the project and completes the task.
func (f *fixFlags) open(args []string) (*agent.Project, error) {
	dir, err := folderArgument(args)
	if err != nil {
		return nil, err
	}
	options, err := f.options()
	if err != nil {
		return nil, err
	}
	options.Empty = f.task.Generate != nil
	project, err := agent.Open(agent.RootFor(dir, options), options)
	if err != nil {
		return nil, err
	}
	for _, path := range f.only {
		rel, err := projectPath(project, dir, path)
		if err != nil && options.Empty {
			rel, err = project.NewPath(dir, path)
		}
		if err != nil {
			return nil, err
		}
		f.task.Goal.Only = append(f.task.Goal.Only, rel)
	}
	return project.From(dir), nil
}
