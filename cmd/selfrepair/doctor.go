package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"selfrepair/agent"
	"selfrepair/internal/config"
	"selfrepair/internal/lines"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "doctor [DIR]",
		Short:   "Say what was detected and where each setting came from, and try the model",
		Example: "  selfrepair doctor\n  SELFREPAIR_MODEL=my-model SELFREPAIR_BASE_URL=http://localhost:8080 selfrepair doctor",
		Args:    oneFolder,
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := folderArgument(args)
			if err != nil {
				return err
			}
			return doctor(cmd.Context(), dir)
		},
	}
}

func doctor(ctx context.Context, dir string) error {
	dirs, err := config.UserDirs()
	if err != nil {
		return err
	}
	say("selfrepair %s\nYour settings: %s\nRecords: %s\nPrivate copies: %s\n", buildVersion(), dirs.UserFile(), dirs.State, dirs.Cache)
	var settings config.Settings
	project, err := openProject(dir, nil)
	if errors.Is(err, agent.ErrNoProject) {
		say("Project: %v", err)
		settings, err = config.Load(dirs, "", nil, config.Layer{})
	} else if err == nil {
		settings = project.Settings()
		err = describeProject(ctx, dirs, project)
	}
	if err != nil {
		return err
	}
	say("\nSettings:")
	for _, k := range config.Keys {
		say("  %-31s %-12s %s", k.Name, k.Shown(&settings), cmp.Or(settings.Sources[k.Name], "default"))
	}
	printWarnings(settings.Warnings)
	if settings.Model.Name == "" {
		say("\nModel: none, so only the rules repair. To name one, set SELFREPAIR_MODEL, plus SELFREPAIR_API_KEY or SELFREPAIR_BASE_URL.")
		return nil
	}
	key, variable := settings.Model.Key()
	if key == "" {
		variable = "none; a server that wants one gets it from " + variable
	}
	say("\nKey: %s", variable)
	answer, contextTokens, err := agent.Ping(ctx, settings)
	if err == nil {
		say("Model: %s answered %q", settings.Model.Name, lines.Clip(answer, 80))
		say("Context: taken to be %d tokens", contextTokens)
	}
	return err
}

func describeProject(ctx context.Context, dirs config.Dirs, project *agent.Project) error {
	say("Project: %s\nChecks (%s):\n  %s", project.Root(), cmp.Or(project.Settings().Sources["check"], "detected"), listCommands(project.Commands()))
	missing, err := project.MissingTools(ctx)
	if err != nil {
		missing = []string{"their tools could not be looked for: " + err.Error()}
	}
	for _, reason := range missing {
		sayIn(yellow, "  %s", reason)
	}
	say("Isolation: %s", project.Isolation())
	trusted, err := dirs.Trusts(project.Root(), project.Commands())
	if trusted || project.Settings().Trusted {
		say("Trusted: yes")
	} else {
		say("Trusted: no; the language server asks first, or run `selfrepair trust`")
	}
	return err
}
