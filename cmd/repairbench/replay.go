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
	return r, r.excludePackages()
}

func (r repository) excludePackages() error {
	return os.WriteFile(filepath.Join(string(r), ".git", "info", "exclude"), []byte("node_modules\n"), 0o644)
}

func (r *replayer) run(ctx context.Context) (all []replayed, err error) {
	began := time.Now()
	commits, err := r.git(ctx, "rev-list", "--parents", "HEAD")
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(commits) {
		ids := strings.Fields(line)
		if !r.commits.MatchString(ids[0]) {
			continue
		}
		replays, err := r.replays(ctx, ids[0], ids[1:])
		if ctx.Err() != nil {
			return all, ctx.Err()
		} else if err != nil {
			continue // a partial clone lacks some files
		}
		for _, c := range slices.DeleteFunc(replays, func(c replay) bool {
			return !r.kinds.MatchString(c.kind) || c.sites < r.sites
		}) {
			if r.cases > 0 && countCases(all) == r.cases || r.limit > 0 && time.Since(began) > r.limit {
				return all, nil
			}
			r.peers = r.peers && (r.peerRounds == 0 || countCases(all) < r.peerRounds)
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

// qualifies reports whether a breakage is red, and its commit and parents green. Conflicts need no check.
func (r *replayer) qualifies(ctx context.Context, c replay) (bool, error) {
	if err := r.breakUp(ctx, c, r.setup); err != nil {
		return false, err
	}
	if c.kind == conflictedMerge {
		return r.resolvedByAuthor(ctx, c), nil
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
		v.language, *files = r.sources(c)
	}
	if err := r.breakUp(ctx, c, r.setup); err != nil {
		return nil, err
	}
	_, v.broken = r.sources(c)
	own, err := r.tryTool(ctx, c, v)
	if err != nil {
		return nil, err
	}
	if err := r.explain(ctx, own); err != nil {
		return nil, err
	}
	all := []replayed{own}
	others := r.peersFor(&subject{language: v.language, root: root})
	if c.kind == conflictedMerge {
		others = r.mergePeers(root)
	}
	for _, p := range others {
		theirs, err := r.tryPeer(ctx, c, v, p)
		if err != nil {
			return nil, err
		}
		_, _ = fmt.Fprintf(r.log, "peer\t%s\t%.10s\t%s\t%s\t%s%s\n",
			filepath.Base(root), c.commit, c.kind, p.name, theirs.score, theirs.regionsColumn())
		all = append(all, theirs)
	}
	return all, nil
}

// sources returns the files by which a fix is judged, as they are.
func (r *replayer) sources(c replay) (*language, tree) {
	if c.kind == conflictedMerge {
		return languageOf(c.files[0]), r.read(c.files)
	}
	return readTree(string(r.repository))
}

// tryTool scores selfrepair, or the -agent command, on the breakage that is checked out.
func (r *replayer) tryTool(ctx context.Context, c replay, v versions) (replayed, error) {
	if r.agent != "" {
		theirs, err := r.tryAgent(ctx, c)
		if err == nil {
			err = r.rate(ctx, &theirs, v, func() bool { return r.passes(ctx, r.stageFor(c)) })
		}
		return theirs, err
	}
	project, err := agent.Open(string(r.repository), agent.Options{})
	if err != nil {
		return replayed{}, err
	}
	task := run.Task{Stage: r.stageFor(c), NoModel: !r.model, Since: "HEAD"}
	if c.other != "" {
		task.Since = ""
	}
	began := time.Now()
	result := project.Repair(ctx, agent.Request{Task: task}, project.OnDisk(true))
	own := replayed{replay: c, tool: self, took: time.Since(began), checks: result.CheckRuns,
		calls: result.ModelCalls, tokens: result.Tokens.Total(), sure: result.Applied && result.Sure(),
		diff: result.Diff, said: "-- " + result.Headline() + " " + strings.Join(result.Doubts, " ") + "\n"}
	for _, p := range result.Remaining[:min(len(result.Remaining), 5)] {
		own.said += fmt.Sprintln("left:", p)
	}
	err = r.rate(ctx, &own, v, func() bool { return result.Outcome == run.Fixed })
	return own, err
}

func (r *replayer) tryPeer(ctx context.Context, c replay, v versions, p peer) (_ replayed, err error) {
	if err := r.breakUp(ctx, c, r.setup); err != nil {
		return replayed{}, err
	}
	var files []string
	if c.kind == conflictedMerge {
		files = c.files
	} else if report := r.check(ctx, r.stageFor(c)); report != nil {
		for _, one := range report.Problems {
			if one.Path != "" && !slices.Contains(files, one.Path) {
				files = append(files, one.Path)
			}
		}
	}
	began := time.Now()
	p.fix(ctx, string(r.repository), files)
	theirs := replayed{replay: c, tool: p.name, took: time.Since(began)}
	err = r.rate(ctx, &theirs, v, func() bool { return r.passes(ctx, r.stageFor(c)) })
	return theirs, err
}

// rate gives a tool its score. green says whether its fix passes the checks, and is not asked about conflicts.
func (r *replayer) rate(ctx context.Context, s *replayed, v versions, green func() bool) (err error) {
	if s.kind == conflictedMerge {
		s.score, s.regions, err = r.judgeConflicts(ctx, s.replay, v)
	} else {
		s.score, err = r.judge(ctx, s.replay, v, green())
	}
	return err
}

// downgraded reports whether a manifest names a version again that an upgrade had left.
func (r *replayer) downgraded(ctx context.Context, c replay) bool {
	for file, now := range r.read(c.files) {
		// A manifest that a commit lacks is empty.
		before, _ := r.git(ctx, "show", c.parent+":"+file)
		after, _ := r.git(ctx, "show", c.commit+":"+file)
		if !isLock.MatchString(file) && goesBack(before, after, now) {
			return true
		}
	}
	return false
}

// judge scores the files as a tool has left them.
func (r *replayer) judge(ctx context.Context, c replay, v versions, green bool) (replayScore, error) {
	if !green {
		return notFixed, nil
	}
	_, now := readTree(string(r.repository))
	switch {
	case c.kind == upgrade && r.downgraded(ctx, c):
		return undone, nil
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

func (r *replayer) explain(ctx context.Context, s replayed) error {
	_, _ = fmt.Fprintf(r.log, "case\t%s\t%.10s\t%s\t%d sites\t%s\tsure=%t\t%d checks\t%.1fs\t%d calls\t%d tokens%s\n",
		filepath.Base(string(r.repository)), s.commit, s.kind, s.sites, s.score, s.sure, s.checks, s.took.Seconds(),
		s.calls, s.tokens, s.regionsColumn())
	if !r.verbose {
		return nil
	}
	theirs, err := r.authorsDiff(ctx, s.replay)
	_, _ = fmt.Fprintf(r.log, "-- %s\n%s-- the diff of %s\n%s-- the diff of the author\n%s",
		strings.Join(s.files, " "), s.said, s.tool, s.diff, theirs)
	return err
}

// authorsDiff is what the commit does to the breakage.
func (r *replayer) authorsDiff(ctx context.Context, c replay) (string, error) {
	if err := r.breakUp(ctx, c, r.setup); err != nil {
		return "", err
	}
	broken, err := r.snapshot(ctx, string(r.repository))
	if err != nil {
		return "", err
	}
	if err := r.checkOut(ctx, c.commit, r.setup); err != nil {
		return "", err
	}
	return r.diff(ctx, broken, "HEAD")
}
