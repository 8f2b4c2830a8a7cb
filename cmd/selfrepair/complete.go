package main

import (
	"strings"

	"github.com/spf13/cobra"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// complete tells shells what the arguments of a command, and of those under it, can be. It goes by their usage lines.
func complete(cmd *cobra.Command) {
	switch {
	case cmd.HasSubCommands(), cmd.ValidArgsFunction != nil:
	case strings.Contains(cmd.Use, "DIR"):
		cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case strings.Contains(cmd.Use, "ID"):
		cmd.ValidArgsFunction = completeRuns
	default:
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	var stages []string
	for _, stage := range problem.Stages {
		stages = append(stages, string(stage))
	}
	_ = cmd.RegisterFlagCompletionFunc("stage", cobra.FixedCompletions(stages, cobra.ShellCompDirectiveNoFileComp)) // not every command has the flag
	for _, sub := range cmd.Commands() {
		complete(sub)
	}
}

func completeRuns(_ *cobra.Command, args []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
	if runs, err := userJournal(); err == nil && len(args) == 0 {
		records, _ := runs.List(20, anyRun)
		for _, r := range records {
			ids = append(ids, cobra.CompletionWithDesc(r.ID, lines.Clip(lines.First(lines.Plain(r.Result.Headline())), 60)))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
