package loop

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// A duel is a rival's challenge to an option of the batch that has won.
type duel struct{ holder, rival *option }

// tied reports whether nothing but the checks can tell the two apart.
func (d duel) tied() bool { return !d.holder.Outranks(d.rival.Evidence) }

// A contest gives rivals their turn against a batch that has helped. All duels share one check where they can.
type contest struct {
	*round
	batch *batch
	state *State
	// ties are the duels that the checks could not decide, and tiedState the state after the first rivals of those.
	ties      []duel
	tiedState *State
}

// contest returns the state to keep for a batch that has helped, or nil if part of it is left to a later proposer.
// A passing check does not show that a fix is the one that was meant, since another may pass as well.
func (r *round) contest(ctx context.Context, b *batch, state *State) (*State, error) {
	c := &contest{round: r, batch: b, state: state}
	fought := setOf(b.options)
	for duels := c.duels(fought); len(duels) > 0; duels = c.duels(fought) {
		err := c.fight(ctx, duels)
		if _, spent := errors.AsType[*run.Stop](err); spent {
			c.ties = append(c.ties, slices.DeleteFunc(duels, func(d duel) bool { return !d.tied() })...)
			break
		} else if err != nil {
			return nil, err
		}
	}
	c.ties = slices.DeleteFunc(c.ties, func(d duel) bool { return !slices.Contains(c.batch.options, d.holder) })
	if len(c.ties) == 0 {
		return c.state, nil
	}
	// A wrong fix is worse than none: the model decides, or else a person.
	if r.leaveTies {
		c.withdraw()
		return nil, nil
	}
	for _, d := range c.ties {
		c.state.Concerns = append(c.state.Concerns, asGood(d.rival))
		if c.tiedState != nil {
			c.tiedState.Concerns = append(c.tiedState.Concerns, asGood(d.holder))
		}
	}
	c.state.Rival = c.tiedState
	return c.state, nil
}

func asGood(o *option) policy.Concern {
	return policy.Rival.Says(
		"Another fix is as good, and the checks cannot tell which was meant: %s.", lines.Some(o.Titles, ", "))
}

// duels returns the next rival of each option that has one worth a check: one that is as likely, or any
// while the option leaves work undone or tests fail that might tell them apart. It adds the rivals to fought.
func (c *contest) duels(fought map[*option]bool) (duels []duel) {
	testsFail := slices.ContainsFunc(c.state.Open, func(p problem.Problem) bool { return p.Stage == problem.Test })
	uncured := func(id problem.ID) bool { return !c.state.cured[id] }
	challenged := map[*option]bool{}
	for _, rival := range c.untried() {
		for _, claim := range rival.Claims {
			holder := c.batch.owners[claim]
			if fought[rival] || holder == nil || challenged[holder] || rival.Waits && !holder.Waits || holder.extends(rival) {
				continue
			}
			if d := (duel{holder, rival}); d.tied() || testsFail || slices.ContainsFunc(holder.Claims, uncured) {
				duels, fought[rival], challenged[holder] = append(duels, d), true, true
			}
		}
	}
	return duels
}

// fight checks the batch with the rivals in place of their holders, and halves the duels until each is decided.
func (c *contest) fight(ctx context.Context, duels []duel) error {
	var rivals []*option
	for _, d := range duels {
		rivals = append(rivals, d.rival)
	}
	// The rivals come first, so the holders no longer fit.
	swapped := join(slices.Concat(rivals, c.batch.options))
	state, err := c.try(ctx, swapped)
	if err != nil || state == c.state {
		return err
	}
	guilty := setOf(c.culprits(swapped, state))
	rest := slices.DeleteFunc(slices.Clone(duels), func(d duel) bool { return guilty[d.rival] })
	sound := state.Improved() && len(guilty) == 0
	switch {
	case len(rest) == 0:
	case len(rest) < len(duels):
		return c.fight(ctx, rest)
	case sound && len(state.Report.Problems) == len(c.state.Report.Problems):
		if ties := slices.DeleteFunc(rest, func(d duel) bool { return !d.tied() }); len(ties) > 0 {
			c.ties, c.tiedState = append(c.ties, ties...), cmp.Or(c.tiedState, state)
		}
	case len(duels) > 1:
		half := len(duels) / 2
		if err := c.fight(ctx, duels[:half]); err != nil {
			return err
		}
		return c.fight(ctx, duels[half:])
	case sound && len(state.Report.Problems) < len(c.state.Report.Problems):
		c.batch, c.state, c.tiedState = swapped, state, nil
	}
	return nil
}

// withdraw gives up every option for the problems that are tied.
func (c *contest) withdraw() {
	tied := map[problem.ID]bool{}
	for _, d := range c.ties {
		maps.Copy(tied, setOf(d.holder.Claims))
	}
	c.drop(slices.DeleteFunc(slices.Clone(c.options), func(o *option) bool {
		return !slices.ContainsFunc(o.Claims, func(id problem.ID) bool { return tied[id] })
	}), run.NoChange)
}
