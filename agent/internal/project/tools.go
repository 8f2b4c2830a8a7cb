package project

import (
	"context"

	"selfrepair/agent/internal/check"
)

// MissingTools says which checks cannot run because their tools are not installed. It runs none of them.
func (p *Project) MissingTools(ctx context.Context) (reasons []string, err error) {
	snap, err := p.Snapshot(ctx, nil)
	if err != nil {
		return nil, err
	}
	err = p.untilSound(ctx, snap.With(nil), check.Scope{}, func(s check.Session) error {
		reasons = check.Missing(ctx, p.checks, s)
		return nil
	})
	return reasons, err
}
