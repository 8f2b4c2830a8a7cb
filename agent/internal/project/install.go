package project

import (
	"context"
	"fmt"
	"path"
	"time"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// installTime bounds the installs for one pass.
const installTime = 10 * time.Minute

// WithInstall returns the project with the user's consent to run its package manager.
func (p *Project) WithInstall() *Project {
	allowed := *p
	allowed.settings.Repair.Install = true
	if p.focus != nil {
		f := *p.focus
		f.whole = f.whole.WithInstall()
		allowed.focus = &f
	}
	return &allowed
}

// install gives the session the packages that its tree's patch asks for, if the user allows that.
// It returns the report of an install that fails, since checks against other packages would show nothing.
func (p *Project) install(ctx context.Context, s *check.Session) (*problem.Report, error) {
	if !p.settings.Repair.Install || s.Scope.Background {
		return nil, nil
	}
	bounded, cancel := context.WithTimeout(ctx, installTime)
	defer cancel()
	for _, c := range p.Toolchains.Installs(s.Tree) {
		if err := s.Copy.BeginInstall(); err != nil {
			return nil, err
		}
		s.Check = check.Check{Name: c.Line, Dir: c.Dir}
		if err := c.Run(bounded, s); err != nil {
			one := problem.Problem{Check: c.Line, Stage: problem.Syntax, Severity: problem.Error}
			message := fmt.Sprintf("%s failed in the private copy: %v", c.Line, err)
			check.MarkOutside(&one, problem.Environment, "", message)
			blamePatch(&one, s.Tree.Patch, c.Dir)
			failed := problem.CheckResult{Name: c.Line, Stage: problem.Syntax, Status: problem.Failed}
			return &problem.Report{Problems: []problem.Problem{one}, Units: problem.Units{},
				Warnings: []string{one.Message},
				Checks:   []problem.CheckResult{failed}}, ctx.Err()
		}
	}
	return nil, nil
}

// blamePatch places an install's failure in what the patch wrote in its folder, so that it never counts as progress.
func blamePatch(one *problem.Problem, p patch.Patch, dir string) {
	for _, c := range p {
		if hunks := c.LineEdits(); len(hunks) > 0 && !c.Deleted && path.Dir(c.Path) == dir {
			one.Path = c.Path
			one.SetRange(c.After, hunks[0].Start, hunks[0].Start)
			return
		}
	}
}

// Written runs a job in the copy of a tree, and returns what it changed there. With ready, the packages
// that the tree's patch asks for are installed first.
func (p *Project) Written(
	ctx context.Context, tree *shadow.Tree, scope check.Scope, ready bool, job func(*check.Session) error,
) (written patch.Patch, err error) {
	err = p.untilSound(ctx, tree, scope, func(s check.Session) error {
		if ready {
			if _, err := p.install(ctx, &s); err != nil { // the job says so if it misses a package
				return err
			}
		} else if err := s.Copy.BeginInstall(); err != nil {
			return err
		}
		written, err = s.Copy.Written(func() error { return job(&s) })
		return err
	})
	return written, err
}
