package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"selfrepair/agent"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// checkFlags are the flags that say what is checked.
type checkFlags struct {
	commands []string
	stage    string
}

func (f *checkFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.commands, "check", nil, "run the shell command `CMD` instead of the detected checks (repeatable)")
	flags.StringVar(&f.stage, "stage", "", "go no further than `STAGE`: syntax, build, lint or test")
}

// settings returns the flags as a layer of settings.
func (f *checkFlags) settings() (map[string]any, error) {
	if f.stage != "" && problem.Stage(f.stage).Rank() < 0 {
		return nil, fmt.Errorf("--stage must be syntax, build, lint or test, not %q", f.stage)
	}
	values := map[string]any{}
	var checks []any
	for _, command := range f.commands {
		if strings.TrimSpace(command) == "" {
			return nil, errors.New("--check needs a command")
		}
		checks = append(checks, map[string]any{"command": command})
	}
	if checks != nil {
		values["check"] = checks
	}
	return values, nil
}

// runFlags are the flags of every command that runs the loop and may write files.
type runFlags struct {
	task           run.Task
	dryRun, accept bool
	install        bool
	maxAttempts    int
	set            *pflag.FlagSet
}

func (f *runFlags) register(flags *pflag.FlagSet) {
	f.set = flags
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the fix and change no file")
	flags.BoolVar(&f.accept, "accept", false, "also write a partial, unverified or doubted patch")
	flags.BoolVar(&f.install, "install", false, "let the package manager run in the private copy")
	flags.IntVar(&f.maxAttempts, "max-attempts", 0, "let the model propose at most `N` patches")
	flags.StringVar(&f.task.Intent, "intent", "", "tell the model what the code is meant to do, in `TEXT`")
	flags.BoolVar(&f.task.AllowTestEdits, "allow-test-edits", false, "let a patch change tests and their expected data")
}

func (f *runFlags) addSettings(values map[string]any) {
	if f.set.Changed("max-attempts") {
		values["repair.max_attempts"] = f.maxAttempts
	}
	if f.set.Changed("install") {
		values["repair.install"] = f.install
	}
}

// loopFlags are the flags of every command that starts new runs.
type loopFlags struct {
	checkFlags
	runFlags
}

func (f *loopFlags) register(flags *pflag.FlagSet) {
	f.checkFlags.register(flags)
	f.runFlags.register(flags)
	flags.StringVar(&f.task.Since, "since", "", "measure what you changed from the git revision `REF`")
	flags.BoolVar(&f.task.NoModel, "no-model", false, "use only the rules")
	flags.BoolVar(&f.task.NoRules, "no-rules", false, "use only the model")
}

// options completes the task, and returns what projects are opened with.
func (f *loopFlags) options() (agent.Options, error) {
	values, err := f.settings()
	if err == nil {
		f.addSettings(values)
	}
	f.task.Stage = problem.Stage(f.stage)
	return agent.Options{Flags: values}, err
}

// door is options for a server, whose bad settings should stop it now and not at its first request.
func (f *loopFlags) door(dir string) (agent.Options, error) {
	options, err := f.options()
	if err == nil {
		_, err = agent.Open(agent.RootFor(dir, options), agent.Options{Flags: options.Flags, Empty: true})
	}
	return options, err
}
