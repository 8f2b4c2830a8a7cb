package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"selfrepair/agent"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
	"selfrepair/internal/safefile"
)

// A replayer scores the breakages of one history.
type replayer struct {
	options
	repository
	log io.Writer
	// counts remembers, between runs with one scratch folder, which breakages count.
	counts map[string]bool
}

// replayAll scores the breakages of some histories, from the newest commit back.
func (o options) replayAll(ctx context.Context, repos []string, log io.Writer) (all []replayed, err error) {
	for _, repo := range repos {
		r, err := o.clone(ctx, repo, log)
		if err != nil {
			return all, err
		}
		scored, err := r.run(ctx)
		if all = append(all, scored...); err != nil {
			return all, err
		}
	}
	return all, nil
}

func (o options) clone(ctx context.Context, repo string, log io.Writer) (*replayer, error) {
	repo, err := filepath.Abs(repo)
	if err != nil {
		return nil, err
	}
	root := filepath.Join(o.scratch, "replays", filepath.Base(repo))
	r := &replayer{options: o, repository: repository(root), log: log, counts: map[string]bool{}}
	if err := os.RemoveAll(root); err != nil {
		return nil, err
	}
	if _, err := repository(o.scratch).git(ctx, "clone", "-q", "--no-checkout", "--", repo, root); err != nil {
		return nil, err
	}
	data, _ := os.ReadFile(root + ".json")
	_ = json.Unmarshal(data, &r.counts) // what is not remembered is found out again
	return r, os.WriteFile(filepath.Join(root, ".git", "info", "exclude"), []byte("node_modules\n"), 0o644)
}

func (r *replayer) run(ctx context.Context) (all []replayed, err error) {
	began := time.Now()
	commits, err := r.git(ctx, "rev-list", "--parents", "HEAD")
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(commits) {
		ids := strings.Fields(line)
		replays, err := r.replays(ctx, ids[0], ids[1:])
		if ctx.Err() != nil {
			return all, ctx.Err()
		} else if err != nil {
			continue // a partial clone lacks some files
		}
		for _, c := range slices.DeleteFunc(replays, func(c replay) bool { return !r.kinds.MatchString(c.kind) }) {
			if r.cases > 0 && countOwn(all) == r.cases || r.limit > 0 && time.Since(began) > r.limit {
				return all, nil
			}
			r.peers = r.peers && (r.peerRounds == 0 || countOwn(all) < r.peerRounds)
			scored, err := r.try(ctx, c)
			if all = append(all, scored...); err != nil {
				return all, err
			}
		}
	}
	return all, nil
}

// try scores each tool on a breakage, if that counts.
func (r *replayer) try(ctx context.Context, c replay) ([]replayed, error) {
	key := fmt.Sprint(c.commit, c.kind, r.stageFor(c), r.setup)
	if _, known := r.counts[key]; !known {
		counts, err := r.qualifies(ctx, c)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			_, _ = fmt.Fprintf(r.log, "%.10s does not count: %s\n", c.commit, lines.First(err.Error()))
		}
		r.counts[key] = counts
		data, _ := json.Marshal(r.counts)
		if err := safefile.Write(string(r.repository)+".json", data); err != nil {
			return nil, err
		}
	}
	if !r.counts[key] {
		return nil, nil
	}
	scored, err := r.score(ctx, c)
	return scored, errors.Join(err, ctx.Err())
}

func (r *replayer) stageFor(c replay) problem.Stage {
	if c.kind == failingTest {
		return problem.Test
	}
	return problem.Stage(r.stage)
}

// maxCheck ends the tests that a fix has sent into an endless loop.
const maxCheck = 90 * time.Second

// check reports on the files as they are. For what is no project, or cannot be checked, the report is nil.
func (r *replayer) check(ctx context.Context, stage problem.Stage) *problem.Report {
	project, err := agent.Open(string(r.repository), agent.Options{})
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, maxCheck)
	defer cancel()
	report, _ := project.Check(ctx, agent.CheckRequest{Stage: stage})
	return report
}

func (r *replayer) passes(ctx context.Context, stage problem.Stage) bool {
	report := r.check(ctx, stage)
	return report != nil && report.Green()
}

// qualifies reports whether a breakage is red, and its commit and parents green.
func (r *replayer) qualifies(ctx context.Context, c replay) (bool, error) {
	if err := r.breakUp(ctx, c, r.setup); err != nil {
		return false, err
	}
	report := r.check(ctx, r.stageFor(c))
	// A file that fails by itself lacks another part of the commit, and is no change that is half done.
	lacking := func(p problem.Problem) bool { return c.kind == halfChange && slices.Contains(c.files, p.Path) }
	if report == nil || report.Green() || slices.ContainsFunc(report.Problems, lacking) {
		return false, nil
	}
	for _, commit := range []string{c.parent, c.other, c.commit} {
		if commit == "" {
			continue
		}
		if err := r.checkOut(ctx, commit, r.setup); err != nil || !r.passes(ctx, r.stageFor(c)) {
			return false, err
		}
	}
	return true, nil
}

func (r *replayer) score(ctx context.Context, c replay) ([]replayed, error) {
	root, v := string(r.repository), versions{}
	for commit, files := range map[string]*tree{c.parent: &v.parent, c.commit: &v.author} {
		if err := r.checkOut(ctx, commit, r.setup); err != nil {
			return nil, err
		}
		v.language, *files = readTree(root)
	}
	if err := r.breakUp(ctx, c, r.setup); err != nil {
		return nil, err
	}
	_, v.broken = readTree(root)
	project, err := agent.Open(root, agent.Options{})
	if err != nil {
		return nil, err
	}
	task := run.Task{Stage: r.stageFor(c), NoModel: !r.model, Since: "HEAD"}
	if c.kind == merge {
		task.Since = ""
	}
	began := time.Now()
	result := project.Repair(ctx, agent.Request{Task: task}, project.OnDisk(true))
	own := replayed{replay: c, tool: self, took: time.Since(began), checks: result.CheckRuns,
		tokens: result.Tokens.Total(), sure: result.Applied && result.Sure()}
	if own.score, err = r.judge(ctx, c, v, result.Outcome == run.Fixed); err != nil {
		return nil, err
	}
	r.explain(own, result)
	all := []replayed{own}
	for _, p := range r.peersFor(&subject{language: v.language, root: root}) {
		theirs, err := r.tryPeer(ctx, c, v, p)
		if err != nil {
			return nil, err
		}
		all = append(all, theirs)
	}
	return all, nil
}

func (r *replayer) tryPeer(ctx context.Context, c replay, v versions, p peer) (_ replayed, err error) {
	if err := r.breakUp(ctx, c, r.setup); err != nil {
		return replayed{}, err
	}
	var files []string
	if report := r.check(ctx, r.stageFor(c)); report != nil {
		for _, one := range report.Problems {
			if one.Path != "" && !slices.Contains(files, one.Path) {
				files = append(files, one.Path)
			}
		}
	}
	began := time.Now()
	p.fix(ctx, string(r.repository), files)
	theirs := replayed{replay: c, tool: p.name, took: time.Since(began)}
	theirs.score, err = r.judge(ctx, c, v, r.passes(ctx, r.stageFor(c)))
	return theirs, err
}

// judge scores the files as a tool has left them.
func (r *replayer) judge(ctx context.Context, c replay, v versions, green bool) (replayScore, error) {
	if !green {
		return notFixed, nil
	}
	_, now := readTree(string(r.repository))
	switch {
	case v.asAuthor(now):
		return authors, nil
	case v.undoes(now):
		return undone, nil
	case r.stageFor(c) == problem.Test || r.passes(ctx, problem.Test):
		return greenOtherwise, nil
	}
	if err := r.checkOut(ctx, c.commit, r.setup); err != nil || !r.passes(ctx, problem.Test) {
		return greenOtherwise, err
	}
	return failsTests, nil
}

func (r *replayer) explain(s replayed, result run.Result) {
	_, _ = fmt.Fprintf(r.log, "case\t%s\t%.10s\t%s\t%d sites\t%s\tsure=%t\t%d checks\t%.1fs\n",
		filepath.Base(string(r.repository)), s.commit, s.kind, s.sites, s.score, s.sure, s.checks, s.took.Seconds())
	if r.verbose && s.score != authors {
		_, _ = fmt.Fprintf(r.log, "-- %s\n-- %s %s\n%s\n", strings.Join(s.files, " "), result.Headline(),
			strings.Join(result.Doubts, " "), changedLines(result.Diff))
		for _, p := range result.Remaining[:min(len(result.Remaining), 5)] {
			_, _ = fmt.Fprintln(r.log, "left:", p)
		}
	}
}
