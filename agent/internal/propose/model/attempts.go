package model

import (
	"errors"
	"fmt"
	"slices"

	"selfrepair/agent/internal/propose"
	"selfrepair/internal/run"
)

// maxRegressions is how many harmful patches in a row end a run, and
// wideAttempts how many the model gets, without progress, once it is allowed to restructure.
const maxRegressions, wideAttempts = 3, 3

// reject ends an attempt whose reply made no patch.
func (p *Proposer) reject(why error) {
	if _, refused := errors.AsType[Refusal](why); refused {
		p.Ledger.Refused(why)
		p.conclude(propose.Outcome{Verdict: run.Refused, Feedback: "refused: " + why.Error()})
	} else {
		p.conclude(propose.Outcome{Verdict: run.Unusable, Feedback: why.Error()})
	}
}

func (p *Proposer) conclude(outcome propose.Outcome) {
	a := p.offered
	a.Verdict, a.Feedback = outcome.Verdict, outcome.Feedback
	if p.repeats(a.Verdict) {
		a.Verdict, a.Feedback = run.Repeat, "the same patch as before"
	}
	p.Ledger.EndAttempt(a, outcome.Report)
}

// repeats reports whether the offer, with this verdict, is an earlier one again. A patch that was refused may be
// allowed in a later state. A person who resumes a run may have changed the tests, so older attempts do not count.
func (p *Proposer) repeats(verdict run.Verdict) bool {
	_, counted := p.Ledger.Attempts()
	return p.offered.Key != "" && slices.ContainsFunc(counted, func(earlier run.Attempt) bool {
		return earlier.Key == p.offered.Key && (verdict == run.Refused || earlier.Verdict != run.Refused)
	})
}

// sinceProgress returns the last attempts, as far as none of them has helped.
func (p *Proposer) sinceProgress() []run.Attempt {
	_, counted := p.Ledger.Attempts()
	first := len(counted)
	for first > 0 && counted[first-1].Verdict != run.Progress {
		first--
	}
	return counted[first:]
}

// mayAttempt holds the limits on attempts. Those on tokens and time are in call.
func (p *Proposer) mayAttempt() error {
	_, counted := p.Ledger.Attempts()
	last, stalled := counted[max(len(counted)-maxRegressions, 0):], len(p.sinceProgress())
	harmless := func(a run.Attempt) bool { return a.Verdict != run.Regression }
	switch {
	case len(last) > 0 && last[len(last)-1].Verdict == run.Repeat:
		return run.GiveUp(run.Repeated, "The model repeated a patch.")
	case len(counted) >= p.Limits.MaxAttempts:
		return run.GiveUp(run.Attempts,
			fmt.Sprintf("The model used all %d attempts (repair.max_attempts).", p.Limits.MaxAttempts))
	case len(last) == maxRegressions && !slices.ContainsFunc(last, harmless):
		return run.GiveUp(run.Regressions, fmt.Sprintf("%d patches in a row made things worse.", maxRegressions))
	case stalled >= p.Limits.MinimalAttempts+wideAttempts:
		return run.GiveUp(run.Stalled, fmt.Sprintf("%d attempts in a row made no progress.", stalled))
	}
	return nil
}
