// Repairbench puts seeded slips into copies of green projects, and scores how
// selfrepair and its peers repair them. With -replay it makes breakages from git histories,
// and with -speed it times selfrepair.
// docs/benchmarks.md has the method and the current figures.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"selfrepair/internal/config"
)

type options struct {
	seed                           uint64
	limit                          time.Duration
	each, cases, jobs              int
	files, peerRounds, sites       int
	kinds, rows, commits           *regexp.Regexp
	stage, scratch, speed, pairs   string
	replay, setup, agent           string
	peers, model, history, verbose bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := benchmark(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "repairbench:", err)
		os.Exit(2)
	}
}

func benchmark(ctx context.Context, args []string, out io.Writer) (err error) {
	var o options
	flags := flag.NewFlagSet("repairbench [flags] PROJECT...", flag.ExitOnError)
	flags.Uint64Var(&o.seed, "seed", 1, "the seed of the slips")
	flags.IntVar(&o.each, "n", 3, "slips of each kind in each project, or samples for a row")
	flags.IntVar(&o.cases, "cases", 0, "instead of -n, this many cases in each language, shared among its projects; with -replay, the most from each history")
	flags.IntVar(&o.jobs, "j", 1, "how many projects are worked on at once")
	flags.StringVar(&o.pairs, "pairs", "", "score the real errors in this `folder`: NAME/broken and NAME/fixed")
	flags.StringVar(&o.replay, "replay", "", "score breakages from the history of this git `repository`, and of any others that are named")
	flags.IntVar(&o.sites, "sites", 0, "with -replay, only the breakages with at least this many sites")
	flags.StringVar(&o.setup, "setup", "", "with -replay, a shell `command` to run after each checkout, such as an install")
	commits := flags.String("commits", "", "with -replay, only the commits whose ids match this `regexp`")
	flags.StringVar(&o.agent, "agent", "", "with -replay, score this shell `command` instead of selfrepair")
	flags.DurationVar(&o.limit, "for", 0, "start no slip after this `time`, and score those that are done")
	flags.IntVar(&o.peerRounds, "peer-n", 0, "with -peers, give them only this many slips of each kind in each project (default: all)")
	pattern := flags.String("kinds", "", "only the kinds of slip, or the pairs, that match this `regexp`")
	flags.StringVar(&o.stage, "stage", "lint", "the last stage that a repair must pass")
	flags.StringVar(&o.scratch, "scratch", "", "a `folder` for the copies, kept so that caches stay warm (default: a temporary one)")
	flags.StringVar(&o.speed, "speed", "", "time this selfrepair `binary` on Go projects or, with none, on made-up ones, instead of scoring")
	rows := flags.String("rows", "", "with -speed and no project, only the rows whose names match this `regexp`")
	flags.IntVar(&o.files, "files", 100_000, "with -speed and no project, the size of the largest made-up project")
	flags.BoolVar(&o.peers, "peers", false, "also run the peers that are installed")
	flags.BoolVar(&o.model, "model", false, "let the model that the SELFREPAIR_ variables name do what the rules leave")
	flags.BoolVar(&o.history, "history", false, "let selfrepair know the version that last passed")
	flags.BoolVar(&o.verbose, "v", false, "show each slip that was not restored; with -replay, each case's diffs")
	if _ = flags.Parse(args); flags.NArg() == 0 && o.speed == "" && o.pairs == "" && o.replay == "" {
		flags.Usage()
		return errors.New("name at least one green project; it is copied, and never changed")
	}
	if o.kinds, err = regexp.Compile(*pattern); err != nil {
		return fmt.Errorf("-kinds: %w", err)
	}
	if o.rows, err = regexp.Compile(*rows); err != nil {
		return fmt.Errorf("-rows: %w", err)
	}
	if o.commits, err = regexp.Compile(*commits); err != nil {
		return fmt.Errorf("-commits: %w", err)
	}
	if o.agent != "" && o.replay == "" {
		return errors.New("-agent is scored only on replayed changes; name a repository with -replay")
	}
	if o.scratch == "" {
		if o.scratch, err = os.MkdirTemp("", "repairbench-"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(o.scratch) }()
	}
	o.scratch = config.Canonical(o.scratch)
	err = errors.Join(os.MkdirAll(o.scratch, 0o755), os.Setenv("SELFREPAIR_HOME", filepath.Join(o.scratch, "home")))
	if err != nil {
		return err
	}
	if o.replay != "" {
		scored, err := o.replayAll(ctx, append([]string{o.replay}, flags.Args()...), os.Stderr)
		printReplays(out, scored)
		return err
	}
	if o.pairs != "" {
		trials, err := o.scorePairs(ctx, o.pairs, os.Stderr)
		printScores(out, trials)
		return err
	}
	if o.speed == "" {
		trials, err := o.accuracy(ctx, flags.Args(), os.Stderr)
		printScores(out, trials)
		return err
	}
	if flags.NArg() == 0 {
		return o.measureRows(ctx, out)
	}
	var times timings
	for _, dir := range flags.Args() {
		s, err := newSubject(ctx, dir, o.scratch)
		if err != nil {
			return err
		}
		if err := o.time(ctx, s, &times); err != nil {
			return err
		}
	}
	times.print(out)
	return nil
}
