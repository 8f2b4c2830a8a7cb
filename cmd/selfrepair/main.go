// Selfrepair repairs broken builds: it proves a fix in a private copy of the
// project before it changes a file. This package holds flags and printing only.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"selfrepair/agent"
	"selfrepair/internal/lines"
)

// version is set by the release build. Otherwise it comes from the build information.
var version string

// The exit statuses.
const (
	exitNotRepaired = 1
	exitError       = 2
	exitCancelled   = 130
)

// exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal kills
	printWarnings(agent.Recover())
	err := rootCommand().ExecuteContext(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	} else if err != nil && ctx.Err() != nil {
		os.Exit(exitCancelled)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "selfrepair:", lines.Plain(err.Error()))
		os.Exit(exitError)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "selfrepair",
		Short: "Repair a broken build with the smallest fix that passes",
		Long: "selfrepair checks a project in a private copy, finds the smallest fix that passes,\n" +
			"and only then changes your files. Rules fix everyday slips with no model and no key;\n" +
			"a model that you name does the rest.\n\n" +
			"Exit status: 0 clean or fixed, 1 not repaired, 2 error, 130 cancelled.",
		Example: "  selfrepair check\n  selfrepair fix --dry-run\n  selfrepair fix\n  selfrepair runs undo",
		Version: buildVersion(), SilenceErrors: true, SilenceUsage: true,
	}
	root.SetVersionTemplate("selfrepair {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(fixCommand(), checkCommand(), generateCommand(), runsCommand(),
		initCommand(), doctorCommand(), trustCommand(), lspCommand(), serveCommand(), mcpCommand(), hookCommand())
	complete(root)
	return root
}

// surviveClosedOutput makes a write to a client that has gone fail, not kill, so that checks are stopped in order.
func surviveClosedOutput() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// buildVersion is that of a release or, for a build from a clone, names its commit.
func buildVersion() string {
	info, ok := debug.ReadBuildInfo()
	if version != "" || !ok {
		return cmp.Or(version, "dev")
	}
	said := "dev"
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			said += fmt.Sprintf("+%.12s", setting.Value)
		} else if setting.Key == "vcs.modified" && setting.Value == "true" {
			said += ".modified"
		}
	}
	return said
}
