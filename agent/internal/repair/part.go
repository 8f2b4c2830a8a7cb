package repair

import (
	"context"
	"errors"
	"slices"

	"selfrepair/agent/internal/deliver"
	"selfrepair/agent/internal/loop"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// negotiate asks the host until it wants all of the best patch, or none. end follows the part that is taken.
func (r *Run) negotiate(ctx context.Context, end *error) (approved bool, err error) {
	for r.approved(ctx, *end) {
		if r.host.Wanted == nil {
			return true, nil
		}
		whole, wanted := r.search.best, map[string]bool{}
		for _, path := range r.host.Wanted() {
			wanted[path] = true
		}
		part := slices.DeleteFunc(slices.Clone(whole.Patch), func(c patch.Change) bool { return !wanted[c.Path] })
		if len(part) == len(whole.Patch) {
			return true, nil
		}
		taken, err := r.search.takePart(ctx, part)
		if errors.Is(err, shadow.ErrStale) {
			return false, deliver.ErrChanged
		} else if err != nil {
			return false, err
		}
		if taken && !r.search.best.Solved() {
			*end = run.GiveUp(run.Part, "")
		}
		r.conclude(ctx, *end)
		r.Recorder.Checkpoint()
	}
	return false, nil
}

// takePart makes some files of the best patch the best, if they help alone. If not, the whole gets a doubt that says so.
func (s *search) takePart(ctx context.Context, part patch.Patch) (taken bool, err error) {
	whole := s.best
	s.Enter(run.Verifying)
	next, err := s.loop.Take(ctx, s.start, loop.Step{Patch: part, Titles: append([]string{"a part of the patch"}, whole.Titles...),
		Concerns: whole.Concerns, Claims: problem.IDs(s.start.Unseen), ByModel: whole.ByModel})
	if err != nil {
		return false, err
	}
	if next.Improved() {
		s.Keep(next)
		return true, nil
	}
	whole.Concerns = append(slices.Clip(whole.Concerns), policy.Unchecked.Says("The part in %s does not work alone: %s",
		lines.Some(part.Paths(), ", "), lines.Clip(next.Feedback, 300)))
	return false, nil
}
