package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"selfrepair/agent"
)

// A change that breaks no check is no slip, and costs a check. A series is given up once
// it has drawn spareDraws of those, and drawsPerSlip more for each slip that it has yielded.
const spareDraws, drawsPerSlip = 5, 1

// A series is the slips of one kind in one project.
type series struct {
	kind  kind
	maker *maker
	// spare is how many more harmless changes it may draw.
	spare int
}

// A bench is one project and its series.
type bench struct {
	*subject
	project *agent.Project
	series  []*series
	// quota is the project's share of -cases.
	quota int
}

// accuracy scores selfrepair and its peers on slips of every kind, and logs each as it is done.
// The projects take turns, so a run that is cut off still has a fair mix, which it returns.
func (o options) accuracy(ctx context.Context, dirs []string, log io.Writer) ([]trial, error) {
	start := time.Now()
	benches, err := o.benches(ctx, dirs)
	if err != nil {
		return nil, err
	}
	trials, errs := make([][]trial, len(benches)), make([]error, len(benches))
	turns := make(chan struct{}, max(o.jobs, 1))
	var running sync.WaitGroup
	for i, b := range benches {
		running.Go(func() {
			trials[i], errs[i] = o.rounds(b, func(o options, s *series) ([]trial, error) {
				turns <- struct{}{}
				defer func() { <-turns }()
				began := time.Now()
				scored, err := o.next(ctx, b, s, start)
				logCase(log, filepath.Base(b.root), began, scored)
				return scored, err
			})
		})
	}
	running.Wait()
	return slices.Concat(trials...), cmp.Or(errs...)
}

// rounds takes one slip of each of a project's series in turn, until it has enough or all have run dry.
func (o options) rounds(b *bench, next func(options, *series) ([]trial, error)) (trials []trial, err error) {
	live, done := func(s *series) bool { return s.spare > 0 }, 0
	for round := 0; (o.cases > 0 || round < o.each) && slices.ContainsFunc(b.series, live); round++ {
		o.peers = o.peers && (o.peerRounds == 0 || round < o.peerRounds)
		for _, s := range b.series {
			if o.cases > 0 && done == b.quota {
				return trials, nil
			}
			scored, err := next(o, s)
			if err != nil {
				return trials, err
			}
			trials, done = append(trials, scored...), done+min(len(scored), 1)
		}
	}
	return trials, nil
}

func logCase(log io.Writer, name string, began time.Time, scored []trial) {
	if scored == nil {
		return
	}
	var scores []string
	for _, t := range scored {
		scores = append(scores, t.tool+" "+t.score.String())
	}
	_, _ = fmt.Fprintf(log, "case\t%s\t%s\t%s\t%.1fs\t%s\n", scored[0].language, name, scored[0].kind.name,
		time.Since(began).Seconds(), strings.Join(scores, "\t"))
}

func (o options) benches(ctx context.Context, dirs []string) (all []*bench, err error) {
	projects := map[string]int{}
	for _, dir := range dirs {
		b, err := o.open(ctx, dir)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(all, func(other *bench) bool { return other.root == b.root }) {
			return nil, fmt.Errorf("two projects are named %s; rename one", filepath.Base(b.root))
		}
		if green, err := o.green(ctx, b.project); !green {
			return nil, cmp.Or(err, errors.New(dir+" is not green to begin with; see `selfrepair check`"))
		}
		for i, k := range kinds {
			// With a seed of its own, a kind has the same slips whichever others are run.
			if o.kinds.MatchString(k.name) {
				m := newMaker(b.language, b.original, o.seed+uint64(i)<<32)
				b.series = append(b.series, &series{k, m, spareDraws})
			}
		}
		all = append(all, b)
		projects[b.label()]++
	}
	for _, b := range all {
		b.quota = (o.cases + projects[b.label()] - 1) / projects[b.label()]
	}
	return all, nil
}

func (o options) open(ctx context.Context, dir string) (*bench, error) {
	s, err := newSubject(ctx, dir, o.scratch)
	if err != nil {
		return nil, err
	}
	project, err := agent.Open(s.root, agent.Options{})
	return &bench{subject: s, project: project}, err
}

// next scores one more slip of a series, if one can be made.
func (o options) next(ctx context.Context, b *bench, s *series, start time.Time) ([]trial, error) {
	for ; s.spare > 0; s.spare-- {
		if ctx.Err() != nil || o.limit > 0 && time.Since(start) > o.limit {
			s.spare = 0
			return nil, ctx.Err()
		}
		slip := s.maker.next(s.kind)
		if slip.broken == nil {
			continue
		}
		if scored, err := o.try(ctx, b.subject, b.project, s.kind, slip); err != nil || scored != nil {
			s.spare += drawsPerSlip
			if s.kind.unwritten {
				s.spare += spareDraws // with no type checker, most missing members break no check
			}
			return scored, err
		}
		if s.kind.bySettings {
			s.spare--
		}
	}
	return nil, nil
}
