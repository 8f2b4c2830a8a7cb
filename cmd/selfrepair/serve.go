package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"selfrepair/internal/lines"
	"selfrepair/internal/run"
	"selfrepair/server/sse"
)

func serveCommand() *cobra.Command {
	var f loopFlags
	var address string
	var o sse.Options
	cmd := &cobra.Command{
		Use:   "serve [flags] DIR...",
		Short: "Repair over HTTP, with server-sent events",
		Long: "Repair the projects in and under each DIR on request. Every request needs the bearer token,\n" +
			"which is SELFREPAIR_TOKEN, or else is made up and printed.",
		Example: "  selfrepair serve apps/\n  selfrepair serve --listen 127.0.0.1:9000 --artifacts --max-attempts 3 apps/",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) == 0 {
				return errors.New("name at least one folder whose projects may be repaired; see `selfrepair serve --help`")
			} else if o.MaxRuns < 1 {
				return errors.New("--max-runs must be at least 1")
			}
			for i := range args {
				dir, err := folderArgument(args[i:])
				if err != nil {
					return err
				}
				if o.Project, err = f.door(dir); err != nil {
					return err
				}
				o.Folders = append(o.Folders, dir)
			}
			o.Task, o.DryRun, o.Accept = f.task, f.dryRun, f.accept
			o.Ended = func(project string, result run.Result) {
				fmt.Fprintln(os.Stderr, lines.Plain(fmt.Sprintf("%s  %s  %s  %s", result.RunID, result.Outcome, project, lines.Clip(result.Headline(), 120))))
			}
			listener, err := listen(address, &o)
			if err != nil {
				return err
			}
			surviveClosedOutput()
			return sse.Serve(cmd.Context(), listener, o)
		},
	}
	flags := cmd.Flags()
	f.register(flags)
	flags.StringVar(&address, "listen", "127.0.0.1:7737", "listen on `ADDR`; without a host, on loopback")
	flags.BoolVar(&o.Artifacts, "artifacts", false, "after a success, copy the checks' artifacts into the project")
	flags.IntVar(&o.MaxRuns, "max-runs", 100, "refuse more than `N` runs that are going or waiting")
	flags.DurationVar(&o.Grace, "grace", 5*time.Second, "when stopped, let runs go on for `TIME` before cancelling them")
	flags.StringArrayVar(&o.Hosts, "allow-host", nil, "also answer to the host `NAME` (repeatable)")
	flags.StringArrayVar(&o.Origins, "allow-origin", nil, "let web pages from `ORIGIN` send requests (repeatable)")
	return cmd
}

// listen opens the address, completes the options with what follows from it, and says how to connect.
func listen(address string, o *sse.Options) (net.Listener, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	var listener net.Listener
	if err == nil {
		listener, err = net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot listen: %w; give --listen another HOST:PORT", err)
	}
	if host != "" && net.ParseIP(host) == nil {
		o.Hosts = append(o.Hosts, host)
	}
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		printWarnings([]string{"other machines can reach this address, and the token and your source travel unencrypted; put a TLS proxy in front"})
	}
	if o.Token = strings.TrimSpace(os.Getenv("SELFREPAIR_TOKEN")); o.Token == "" {
		o.Token = rand.Text()
		fmt.Fprintln(os.Stderr, "token:", o.Token)
	}
	fmt.Fprintf(os.Stderr, "listening on http://%s\n", listener.Addr())
	return listener, nil
}
