package main

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"selfrepair/agent"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// runFlags are the flags of every command that runs the loop and may write files.
type runFlags struct {
	dryRun, json, accept bool
	maxAttempts          int
	intent               string
	set                  *pflag.FlagSet
}

func (f *runFlags) register(flags *pflag.FlagSet) {
	f.set = flags
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the fix and change no file")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	flags.BoolVar(&f.accept, "accept", false, "also write a partial, unverified or doubted patch")
	flags.IntVar(&f.maxAttempts, "max-attempts", 0, "let the model propose at most `N` patches")
	flags.StringVar(&f.intent, "intent", "", "tell the model what the code is meant to do, in `TEXT`")
}

func (f *runFlags) addSettings(values map[string]any) {
	if f.set.Changed("max-attempts") {
		values["repair.max_attempts"] = f.maxAttempts
	}
}

// repair runs the loop, prints its progress and result, and returns the exit status.
func (f *runFlags) repair(ctx context.Context, project *agent.Project, request agent.Request) error {
	request.Intent, request.Events = f.intent, newProgress().event
	if !f.dryRun {
		request.Deliver = func(_ context.Context, result run.Result) (bool, error) {
			if !result.Success() && !f.accept {
				return false, nil
			}
			err := project.Write(result.Patch)
			return err == nil, err
		}
	}
	return f.finish(project.Repair(ctx, request))
}

func (f *runFlags) finish(result run.Result) error {
	if f.json {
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

type fixFlags struct {
	checkFlags
	runFlags
	task run.Task
	only []string
}

func fixCommand() *cobra.Command {
	var f fixFlags
	cmd := &cobra.Command{
		Use:   "fix [flags] [DIR]",
		Short: "Repair a project until every check passes",
		Long: "Repair the project that holds DIR until every check passes, and print the diff and a summary.\n" +
			"The files are written only if the outcome is `fixed` with no doubts.",
		Example: "  selfrepair fix --dry-run\n  selfrepair fix --stage build --only pay/\n" +
			"  selfrepair fix --check 'make test' --intent 'totals include tax'",
		Args: oneFolder,
		RunE: func(cmd *cobra.Command, args []string) error {
			project, err := f.open(args)
			if err != nil {
				return f.finish(run.Failure(err, false))
			}
			return f.repair(cmd.Context(), project, agent.Request{Task: f.task})
		},
	}
	f.register(cmd.Flags())
	return cmd
}

func (f *fixFlags) register(flags *pflag.FlagSet) {
	f.checkFlags.register(flags)
	f.runFlags.register(flags)
	flags.StringArrayVar(&f.only, "only", nil, "repair only the problems under `PATH` (repeatable)")
	flags.BoolVar(&f.task.NoModel, "no-model", false, "use only the rules")
	flags.BoolVar(&f.task.NoRules, "no-rules", false, "use only the model")
	flags.BoolVar(&f.task.AllowTestEdits, "allow-test-edits", false, "let a patch change tests and their expected data")
}

// open opens the project and completes the task.
func (f *fixFlags) open(args []string) (*agent.Project, error) {
	dir, err := folderArgument(args)
	if err != nil {
		return nil, err
	}
	values, err := f.settings()
	if err != nil {
		return nil, err
	}
	f.addSettings(values)
	project, err := openProject(dir, values)
	if err != nil {
		return nil, err
	}
	f.task.Stage = problem.Stage(f.stage)
	for _, path := range f.only {
		rel, err := projectPath(project, dir, path)
		if err != nil {
			return nil, err
		}
		f.task.Goal.Only = append(f.task.Goal.Only, rel)
	}
	return project, nil
}
