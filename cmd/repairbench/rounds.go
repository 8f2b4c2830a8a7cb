package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"selfrepair/agent"
)

const (
	// drawsPerSlip bounds the changes drawn for one slip. One that breaks no check is no slip, and costs a check.
	drawsPerSlip = 3
	// maxBarren is how many rounds in a row may yield no slip before a kind is given up in a project.
	maxBarren = 2
)

// A series is the slips of one kind in one project.
type series struct {
	*subject
	project *agent.Project
	kind    kind
	maker   *maker
	barren  int
}

// accuracy scores selfrepair and its peers on slips of every kind, and logs each as it is done.
// Each round takes one slip of each series, so a run that is cut off still has a fair mix, which it returns.
func (o options) accuracy(ctx context.Context, dirs []string, log io.Writer) (trials []trial, err error) {
	start := time.Now()
	all, err := o.series(ctx, dirs)
	if err != nil {
		return nil, err
	}
	for round := range o.each {
		o.peers = o.peers && (o.peerRounds == 0 || round < o.peerRounds)
		for _, s := range all {
			began := time.Now()
			if o.limit > 0 && began.Sub(start) > o.limit {
				return trials, nil
			}
			scored, err := o.next(ctx, s)
			if err != nil {
				return trials, err
			} else if scored == nil {
				continue
			}
			var scores []string
			for _, t := range scored {
				scores = append(scores, t.tool+" "+t.score.String())
			}
			_, _ = fmt.Fprintf(log, "case\t%s\t%s\t%s\t%.1fs\t%s\n", s.name, filepath.Base(s.root), s.kind.name, time.Since(began).Seconds(), strings.Join(scores, "\t"))
			trials = append(trials, scored...)
		}
	}
	return trials, nil
}

func (o options) series(ctx context.Context, dirs []string) (all []*series, err error) {
	var opened []series
	for _, dir := range dirs {
		s, err := newSubject(ctx, dir, o.scratch)
		if err != nil {
			return nil, err
		}
		for _, other := range opened {
			if other.root == s.root {
				return nil, fmt.Errorf("two projects are named %s; rename one", filepath.Base(s.root))
			}
		}
		project, err := agent.Open(s.root, agent.Options{})
		if err != nil {
			return nil, err
		}
		if green, err := o.green(ctx, project); !green {
			return nil, cmp.Or(err, fmt.Errorf("%s is not green to begin with; see `selfrepair check`", dir))
		}
		opened = append(opened, series{subject: s, project: project})
	}
	for i, k := range kinds {
		for _, s := range opened {
			// With a seed of its own, a kind has the same slips whichever others are run.
			if s.kind, s.maker = k, newMaker(s.language, s.original, o.seed+uint64(i)<<32); o.kinds.MatchString(k.name) {
				all = append(all, &s)
			}
		}
	}
	return all, nil
}

// next scores one more slip of a series, if one can be made.
func (o options) next(ctx context.Context, s *series) ([]trial, error) {
	for drawn := 0; drawn < drawsPerSlip && s.barren < maxBarren; drawn++ {
		b := s.maker.next(s.kind)
		if b.broken == nil {
			break
		}
		if scored, err := o.try(ctx, s.subject, s.project, s.kind, b); err != nil || scored != nil {
			s.barren = 0
			return scored, err
		}
		if s.kind.bySettings {
			s.barren++
		}
	}
	s.barren++
	return nil, nil
}
