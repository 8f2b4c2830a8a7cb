package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// A score is what became of one slip.
type score int

const (
	// restored was written, and has the original tokens. offered has them too, but waits for a person.
	// wrong was written, and differs. left is all else.
	restored score = iota
	offered
	wrong
	left
)

func (s score) String() string { return [...]string{"restored", "offered", "wrong", "left"}[s] }

// A trial is one tool's score on one slip.
type trial struct {
	language, tool string
	kind           kind
	score          score
}

const self = "selfrepair"

func (o options) task() run.Task {
	return run.Task{Stage: problem.Stage(o.stage), NoModel: !o.model, NoHistory: !o.history}
}

// green reports whether the project's checks pass, as far as the benchmark's stage.
func (o options) green(ctx context.Context, project *agent.Project) (bool, error) {
	report, err := project.Check(ctx, agent.CheckRequest{Stage: problem.Stage(o.stage)})
	return err == nil && report.Green(), err
}

// try scores each tool on one slip, or none if the slip breaks no check. A run that ends in an error has left it.
func (o options) try(ctx context.Context, s *subject, project *agent.Project, k kind, b breakage) ([]trial, error) {
	var passing []tree
	if k.byHistory && b.meant != nil {
		passing = append(passing, b.meant)
	}
	if o.history = o.history || k.byHistory; o.history {
		passing = append(passing, b.before)
	}
	for _, files := range passing {
		if err := s.set(files); err != nil {
			return nil, err
		} else if green, err := o.green(ctx, project); !green {
			return nil, err
		}
	}
	if err := s.set(b.broken); err != nil {
		return nil, err
	}
	result := project.Repair(ctx, agent.Request{Task: o.task()}, project.OnDisk(false))
	switch result.Outcome {
	case run.Clean:
		return nil, nil
	case run.Cancelled:
		return nil, errors.New(result.Headline())
	}
	ours := s.score(b, result)
	if k.unwritten {
		ours = scoreUnwritten(result)
	}
	if o.verbose && ours != restored || result.Outcome == run.Error {
		explain(s, k, b, ours, result)
	}
	trials := []trial{{s.label(), self, k, ours}}
	for _, p := range o.peersFor(s) {
		theirs, err := o.tryPeer(ctx, s, project, p, b)
		if err != nil {
			return nil, err
		}
		trials = append(trials, trial{s.label(), p.name, k, theirs})
	}
	// A tool that was cut off has not been scored.
	return trials, ctx.Err()
}

func (s *subject) score(b breakage, result run.Result) score {
	if result.Applied {
		if _, same := s.compare(b); same {
			return restored
		}
		return wrong
	}
	patched := s.with(b.broken)
	for _, change := range result.Patch {
		patched[change.Path] = change.After
	}
	if len(result.Patch) > 0 && s.restores(b, patched) {
		return offered
	}
	return left
}

func (o options) tryPeer(ctx context.Context, s *subject, project *agent.Project, p peer, b breakage) (score, error) {
	if err := s.set(b.broken); err != nil {
		return left, err
	}
	p.fix(ctx, s.root, slices.Sorted(maps.Keys(b.broken)))
	changed, same := s.compare(b)
	if same {
		return restored, nil
	} else if !changed {
		return left, nil
	}
	if green, err := o.green(ctx, project); !green {
		return left, err
	}
	return wrong, nil
}

func explain(s *subject, k kind, b breakage, sc score, result run.Result) {
	var slip []patch.Change
	meant := s.with(b.meant)
	for file, text := range b.broken {
		slip = append(slip, patch.Change{Path: file, Before: meant[file], After: text})
	}
	fmt.Fprintf(os.Stderr, "== %s: %s, %s\n%s-- %s %s\n%s\n", sc, k.name, filepath.Base(s.root), changedLines(patch.Of(slip...).Diff()),
		result.Headline(), strings.Join(result.Doubts, " "), changedLines(result.Diff))
}

var changedLine = regexp.MustCompile(`(?m)^(-[^-]|\+|@@).*\n`)

func changedLines(diff string) string {
	return lines.Clip(strings.Join(changedLine.FindAllString(diff, -1), ""), 700)
}
