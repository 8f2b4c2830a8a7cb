package repair

import (
	"context"
	"errors"
	"time"
)

// typing is the host's Typing, for as long as the run has time.
func (r *Run) typing(ctx context.Context, unfinished bool) bool {
	if r.host.Typing == nil || time.Now().After(r.deadline) {
		return false
	}
	ctx, cancel := context.WithDeadline(ctx, r.deadline)
	defer cancel()
	return r.host.Typing(ctx, unfinished)
}

// verifyAsTyped is verifyAgain, except that after typing it does not give a patch up
// for what may be a half-written line: it tries again each time that the person pauses.
func (r *Run) verifyAsTyped(ctx context.Context, typed bool) error {
	for was := r.search; ; {
		err := r.verifyAgain(ctx)
		spoilt := errors.Is(err, errSpoilt)
		if now := r.search.best; err == nil && was.best.Solved() {
			spoilt = !now.Solved() || len(now.Aimed) > len(was.best.Aimed)
		}
		if !typed || !spoilt || !r.typing(ctx, true) {
			return err
		}
		r.search = was
		was.Keep(was.best)
	}
}
