package project

import (
	"context"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/problem"
)

// Hint says which files and folders may have changed, by absolute path.
func (p *Project) Hint(paths []string) {
	for _, path := range paths {
		if name, ok := p.Rel(path); ok {
			p.shadow.Hint(name)
		}
	}
}

// CheckEarly gives the same report as Check. Where comparing every file is slow, it runs the checks first, on what
// the hints have told, and hands a failure to early. They run again only if the comparison then finds more.
func (p *Project) CheckEarly(
	ctx context.Context, buffers Buffers, scope check.Scope, reuse bool, early func(*problem.Report),
) (*problem.Report, error) {
	glance := p.shadow.Glance(ctx, p.inside(buffers))
	if glance == nil || reuse && p.Recall(glance, scope) != nil {
		return p.Check(ctx, buffers, scope, reuse)
	}
	confirmed := false
	report, err := p.Pass(ctx, glance.With(nil), scope, func(s *check.Session, report *problem.Report) {
		if !report.Green() && ctx.Err() == nil {
			early(report)
		}
		now, err := p.Snapshot(ctx, buffers)
		confirmed = err == nil && !s.Copy.Lost() && s.Copy.Confirm(ctx, now)
		if confirmed {
			p.learn(s.Copy, report, scope)
			p.remember(now, report, scope)
		}
	})
	if confirmed && err == nil {
		return report, nil
	}
	return p.Check(ctx, buffers, scope, reuse)
}

// Tidy uses a pause to make the next CheckEarly quick.
func (p *Project) Tidy(ctx context.Context, buffers Buffers) { p.shadow.Tidy(ctx, p.inside(buffers)) }
