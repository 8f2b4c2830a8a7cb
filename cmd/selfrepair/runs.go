package main

import (
	"errors"
	"fmt"
	"maps"
	"os"

	"github.com/spf13/cobra"

	"selfrepair/agent"
	"selfrepair/internal/config"
	"selfrepair/internal/journal"
	"selfrepair/internal/lines"
	"selfrepair/internal/run"
)

func runsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "runs list|show|undo|resume [ID]",
		Short: "List, show, undo or resume past runs",
		Long: "An ID may be shortened to any start or end that only one run has. Without one,\n" +
			"a command takes the newest fitting run of the project in the current folder.",
		Example: "  selfrepair runs list\n  selfrepair runs show --json\n  selfrepair runs undo\n" +
			"  selfrepair runs resume --intent 'an empty cart costs nothing'",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(listCommand(), showCommand(), undoCommand(), resumeCommand())
	return cmd
}

func userJournal() (journal.Journal, error) {
	dirs, err := config.UserDirs()
	return journal.In(dirs.State), err
}

// findRun returns the run that the arguments name, or else the newest one that
// fits, of a project around or under the current folder.
func findRun(args []string, what string, fits func(*journal.Record) bool) (*journal.Record, error) {
	runs, err := userJournal()
	if err != nil {
		return nil, err
	}
	if len(args) > 0 {
		return runs.Load(args[0])
	}
	here := config.Canonical(".")
	records, _ := runs.List(1, func(r *journal.Record) bool {
		return fits(r) && (config.Within(r.Project, here) || config.Within(here, r.Project))
	})
	if len(records) == 0 {
		return nil, fmt.Errorf("there is no run to %s in this folder; `selfrepair runs list` shows the ids of all", what)
	}
	return records[0], nil
}

func anyRun(*journal.Record) bool { return true }

func listCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "list", Short: "List the recorded runs, newest first", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			runs, err := userJournal()
			if err != nil {
				return err
			}
			records, unreadable := runs.List(-1, anyRun)
			for _, err := range unreadable {
				printWarnings([]string{err.Error()})
			}
			rows := []map[string]any{}
			for _, r := range records {
				rows = append(rows, map[string]any{"runId": r.ID, "started": r.Started, "project": r.Project, "state": r.State,
					"outcome": r.Result.Outcome, "summary": r.Result.Summary, "applied": r.Result.Applied, "undone": r.Undone})
				if !asJSON {
					say("%s  %s  %-14s  %s  %s", r.ID, r.Started.Local().Format("2006-01-02 15:04"), r.Status(), r.Project, lines.Clip(r.Result.Headline(), 80))
				}
			}
			if asJSON {
				printJSON(rows)
			} else if len(rows) == 0 {
				say("No run is recorded yet.")
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	return cmd
}

func showCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "show [ID]", Short: "Show a run's path, attempt by attempt", Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			record, err := findRun(args, "show", anyRun)
			if err == nil && asJSON {
				printJSON(record.HandOver())
			} else if err == nil {
				say("%s", record.Story())
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the whole record: diagnoses, patches, logs, the best patch, and why it stopped")
	return cmd
}

func undoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "undo [ID]", Short: "Revert a repair, unless its lines have changed since", Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			record, err := findRun(args, "undo", (*journal.Record).Undoable)
			if err != nil {
				return err
			}
			project, err := agent.Open(record.Project, agent.Options{Flags: record.Flags, Empty: true})
			if err != nil {
				return err
			}
			inverse, err := project.Undo(record.ID, nil, nil)
			if errors.Is(err, agent.ErrChanged) {
				fmt.Fprintln(os.Stderr, "selfrepair:", lines.Plain(err.Error()))
				return exitStatus(exitNotRepaired)
			} else if err == nil {
				printDiff(inverse.Diff())
				say("Undid %s", record.Result.Headline())
			}
			return err
		},
	}
}

func resumeCommand() *cobra.Command {
	var f runFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use: "resume [ID]", Short: "Continue a run from its best patch, without paying for finished calls again", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			record, err := findRun(args, "resume", anyRun)
			if err == nil {
				err = record.Resumable()
			}
			if err != nil {
				return f.finish(run.Failure(err, false), asJSON)
			}
			values := map[string]any{}
			maps.Copy(values, record.Flags)
			f.addSettings(values)
			project, err := agent.Open(record.Project, agent.Options{Flags: values, Empty: record.Task.Generate != nil})
			if err != nil {
				return f.finish(run.Failure(err, false), asJSON)
			}
			return f.repair(cmd.Context(), project, record.ID, asJSON)
		},
	}
	f.register(cmd.Flags())
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return cmd
}
