package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"selfrepair/agent"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/server/hook"
	"selfrepair/server/hook/setup"
)

func hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "hook",
		Short:   "Check each commit, or each turn of a coding agent",
		Example: "  selfrepair hook install pre-commit\n  selfrepair hook install claude",
		// A misspelt name in a hook must not pass for a success.
		Args: func(cmd *cobra.Command, args []string) error {
			if err := cobra.NoArgs(cmd, args); err != nil {
				return failHook(cmd, err)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(preCommitCommand(),
		setupCommand("install", "Add a hook", setup.Place.Install, "Added the hook to %s.", "The hook is in %s already."),
		setupCommand("uninstall", "Remove a hook", setup.Place.Uninstall, "Removed the hook from %s.", "The hook is not in %s."))
	for _, a := range hook.Agents {
		cmd.AddCommand(agentHookCommand(a))
	}
	return cmd
}

func setupCommand(name, short string, edit func(setup.Place) (bool, error), changed, unchanged string) *cobra.Command {
	names := strings.Join(setup.Names(), ", ")
	return &cobra.Command{
		Use:     name + " NAME [DIR]",
		Short:   short + ", and keep whatever else is in its file",
		Long:    short + ", and keep whatever else is in its file. NAME is one of " + names + ".",
		Example: "  selfrepair hook " + name + " pre-commit",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("name a hook: %s", names)
			}
			return oneFolder(cmd, args[1:])
		},
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return setup.Names(), cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := folderArgument(args[1:])
			if err != nil {
				return err
			}
			place, err := setup.Find(cmd.Context(), args[0], dir)
			if err != nil {
				return err
			}
			done, err := edit(place)
			if err == nil && done {
				say(changed, place.File)
			} else if err == nil {
				say(unchanged, place.File)
			}
			return err
		},
	}
}

func preCommitCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   setup.PreCommit + " [flags] [DIR]",
		Short: "Check what is staged, up to the lint stage",
		Long: "Check what is staged in the repository that holds DIR, up to the lint stage, in a private copy.\n" +
			"It changes no file, and exits with 0 only if the checks pass.",
		Example: "  selfrepair hook pre-commit\n  selfrepair hook pre-commit --stage build",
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
			commit := agent.Commit{Dir: dir, Index: os.Getenv("GIT_INDEX_FILE")}
			reports, err := commit.Check(cmd.Context(), agent.Options{Flags: values}, cmp.Or(problem.Stage(f.stage), problem.Lint))
			if err != nil {
				return err
			}
			return printStaged(reports, dir)
		},
	}
	f.register(cmd.Flags())
	return cmd
}

// printStaged returns the exit status.
func printStaged(reports []agent.StagedReport, dir string) (status error) {
	if len(reports) == 0 {
		say("selfrepair: nothing that is staged belongs to a project with checks.")
	}
	for _, r := range reports {
		if r.Root != dir {
			sayIn(bold, "In %s:", r.Root)
		}
		printReport(r.Report)
		if r.Green() {
			continue
		}
		status = exitStatus(exitNotRepaired)
		if len(r.Unstaged) > 0 {
			sayIn(yellow, "Not staged as on disk: %s", lines.Some(r.Unstaged, ", "))
		}
	}
	if status != nil {
		sayIn(bold, "What is staged does not pass. Mend it, by hand or with `selfrepair fix`, and stage the result.")
		say("To commit it as it is: git commit --no-verify")
	}
	return status
}

// failHook reports an error. To an agent, the usual status of one means "go on working", again and again.
func failHook(_ *cobra.Command, err error) error {
	fmt.Fprintln(os.Stderr, "selfrepair:", lines.Plain(err.Error()))
	return exitStatus(exitNotRepaired)
}

func agentHookCommand(a hook.Agent) *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   a.Name + " [flags]",
		Short: "Check the end of a turn of " + a.Title,
		Long: "Read " + a.Title + "'s " + a.Event + " event on standard input, fix by rule what is sure,\n" +
			"and send the agent back once with the causes that remain. No model is asked.",
		Example: "  selfrepair hook install " + a.Name,
		RunE: func(cmd *cobra.Command, args []string) error {
			values, err := f.settings()
			if err = cmp.Or(cobra.NoArgs(cmd, args), err); err != nil {
				return failHook(cmd, err)
			}
			if isTerminal(os.Stdin) {
				return failHook(cmd, fmt.Errorf("%s runs this command; set that up with `selfrepair hook install %s`", a.Title, a.Name))
			}
			event, err := a.Read(os.Stdin)
			if err != nil {
				return failHook(cmd, err)
			}
			surviveClosedOutput()
			reply := a.EndTurn(cmd.Context(), event, hook.Options{Project: agent.Options{Flags: values}, Stage: problem.Stage(f.stage)})
			if reply.Notice != "" {
				fmt.Fprintln(os.Stderr, reply.Notice)
			}
			printJSON(a.Answer(reply))
			return nil
		},
	}
	cmd.SetFlagErrorFunc(failHook)
	f.register(cmd.Flags())
	return cmd
}
