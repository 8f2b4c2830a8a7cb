package loop

import (
	"context"
	"errors"
	"slices"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// maxRivals is how many clearly likelier candidates for a problem make a further one too unlikely to be written.
const maxRivals = 3

// A round is the search for one step, among what one proposer offers for one state.
type round struct {
	*Loop
	from    *State
	read    func(path string) (string, bool)
	options []*option
	// tried hides the loop's own for a Learner, which is not asked to forget what others have tried.
	tried map[string]run.Verdict
	// learns is set for a Learner's round, and leaveTies when a later proposer can tell which of two fixes was meant.
	learns, leaveTies bool
	// states are those that have been checked, by their steps, and last is the latest.
	states map[string]*State
	last   *State
}

// open asks a proposer about a state.
func (l *Loop) open(ctx context.Context, from *State, p propose.Proposer, leaveTies bool) (*round, error) {
	tree := l.Snapshot.With(from.Patch)
	r := &round{Loop: l, from: from, read: tree.Read, tried: l.tried, leaveTies: leaveTies, states: map[string]*State{}}
	in := propose.Input{Tree: tree, Problems: slices.Concat(from.Open, from.Unseen),
		Everything: len(l.Goal.Problems) == 0, Report: from.Report, Draft: from.base != nil,
		Done: from.Titles, Guessed: from.sure != nil && !from.ByModel}
	if _, r.learns = p.(propose.Learner); r.learns {
		r.tried = map[string]run.Verdict{}
	} else {
		// A fix for what no check sees cannot be told from a needless one while the checks' own problems are open.
		if len(from.Open) > 0 {
			in.Problems = slices.Clip(from.Open)
		}
		in.Problems = append(in.Problems, from.Kin...)
		l.Observer.Enter(run.Analyzing)
	}
	choices, err := p.Propose(ctx, in)
	if err != nil {
		return nil, err
	}
	r.options = optionsOf(choices, r.read)
	// A proposer that could not read a file has not seen all that it should have.
	if l.Snapshot.Stale() {
		return nil, shadow.ErrStale
	}
	return r, ctx.Err()
}

// settle returns the state after the best step that the options make, or nil.
func (r *round) settle(ctx context.Context) (*State, error) {
	for b := r.pick(); len(b.options) > 0; b = r.pick() {
		next, err := r.try(ctx, b)
		if err != nil {
			return nil, err
		}
		if culprits := r.culprits(b, next); len(culprits) > 0 {
			r.drop(culprits, next.Verdict)
			continue
		}
		if !next.Improved() {
			b, next, err = r.bisect(ctx, b)
		}
		if next == nil && err != nil {
			return nil, err
		} else if next == nil {
			continue
		}
		if next, err = r.contest(ctx, b, next); next != nil || err != nil {
			r.drop(b.options, run.Progress)
			return next, err
		}
	}
	return nil, nil
}

// bisect finds and drops the first option that spoils a batch. It returns the options before
// that one and the state after them, if there are any, even when a budget cuts the search short.
func (r *round) bisect(ctx context.Context, spoilt *batch) (sound *batch, after *State, _ error) {
	good, bad := 0, len(spoilt.options)
	for bad-good > 1 {
		half := join(spoilt.options[:(good+bad)/2])
		state, err := r.try(ctx, half)
		switch _, spent := errors.AsType[*run.Stop](err); {
		case spent:
			return sound, after, err
		case err != nil:
			return nil, nil, err
		case state.Improved() && len(r.culprits(half, state)) == 0:
			good, sound, after = len(half.options), half, state
		default:
			bad = len(half.options)
		}
	}
	r.drop(spoilt.options[good:bad], run.Regression)
	return sound, after, nil
}

// untried returns the options that are still worth a check, likeliest first.
func (r *round) untried() (left []*option) {
	// first has the likeliest few for each problem.
	first := map[problem.ID][]*option{}
	for _, o := range r.options {
		verdict, tried := r.tried[o.key]
		if verdict == run.Refused {
			continue
		}
		likely := false
		for _, id := range o.Claims {
			if len(first[id]) < maxRivals {
				first[id] = append(first[id], o)
			}
			last := first[id][len(first[id])-1]
			likely = likely || !last.Outranks(o.Evidence)
		}
		if likely && !tried {
			left = append(left, o)
		}
	}
	return left
}

// pick joins the likeliest options that are left. Those that wait do so until no other is.
func (r *round) pick() *batch {
	left := r.untried()
	if waits := slices.IndexFunc(left, func(o *option) bool { return o.Waits }); waits > 0 {
		left = left[:waits]
	}
	return join(left)
}

func (r *round) drop(options []*option, verdict run.Verdict) {
	for _, o := range options {
		r.tried[o.key] = verdict
	}
}

// try returns the state after a batch. One that the policy refuses meets no check, and has no report.
func (r *round) try(ctx context.Context, b *batch) (_ *State, err error) {
	step, evidence, refusal := b.step(r.read)
	key := step.Patch.Key()
	if known := r.states[key]; known != nil && refusal == nil {
		return known, nil
	}
	if refusal == nil {
		step.Concerns, refusal = r.Review(r.from, step.Patch, evidence...)
	}
	if refusal != nil {
		r.Observer.Refused(refusal)
		r.note("refused %s: %v", lines.Some(step.Titles, ", "), refusal)
		r.last = refused(refusal, step.Concerns)
		return r.last, ctx.Err()
	}
	if stop := r.spent(); stop != nil && !r.learns {
		return nil, stop
	}
	r.Observer.Enter(run.Verifying)
	if r.last, err = r.Take(ctx, r.from, step); err != nil {
		return nil, err
	}
	r.note("rule: %s: %s", lines.Some(step.Titles, ", "), r.last.Verdict)
	r.states[key] = r.last
	if r.last.Improved() {
		r.fruitless = 0
	} else if !r.learns {
		r.fruitless++
	}
	return r.last, nil
}

// note leaves it to a Learner to keep its own account.
func (r *round) note(format string, args ...any) {
	if !r.learns {
		r.Observer.Note(format, args...)
	}
}

// culprits returns the options that are to blame for the state after a batch, as far as that can be told.
func (r *round) culprits(b *batch, after *State) []*option {
	switch {
	case len(b.options) == 1 && after.Improved():
		return nil
	case len(b.options) == 1:
		return b.options
	case after.Verdict == run.Refused:
		return r.refusedAmong(b.options)
	}
	return b.culprits(after, r.read)
}

// refusedAmong finds, by halves, the options that the policy refuses. That costs no check.
func (r *round) refusedAmong(options []*option) []*option {
	step, evidence, err := join(options).step(r.read)
	if err == nil {
		_, err = r.Review(r.from, step.Patch, evidence...)
	}
	if err == nil {
		return nil
	}
	if half := len(options) / 2; half > 0 {
		return slices.Concat(r.refusedAmong(options[:half]), r.refusedAmong(options[half:]))
	}
	return options
}

// outcome tells a Learner of the state that its offer has led to.
func (s *State) outcome() propose.Outcome {
	outcome := propose.Outcome{Verdict: s.Verdict, Feedback: s.Feedback, Report: s.Fullest}
	for _, c := range s.Concerns {
		if c.Grade() == policy.Refused {
			outcome.Refused = append(outcome.Refused, c.Path)
		}
	}
	return outcome
}

// refused stands for the state after a step that the policy does not allow.
func refused(why error, concerns []policy.Concern) *State {
	return &State{Verdict: run.Refused, Feedback: "refused: " + why.Error(), Concerns: concerns}
}
