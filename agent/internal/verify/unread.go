package verify

import (
	"context"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/loop"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// A Spot is an offset in a file.
type Spot struct {
	Path   string
	Offset int
}

// Unread returns the files in which no check notices anything at some spots of a state, such as code for another
// platform. It makes the spots unparsable, all together at first, and then those that other errors may have hidden.
func (c *Checker) Unread(ctx context.Context, s *loop.State, scope check.Scope, spots []Spot) ([]string, error) {
	left := patch.Edits{}
	for _, at := range spots {
		left[at.Path] = append(left[at.Path], patch.Edit{Start: at.Offset, End: at.Offset, New: "\n) ] }\n"})
	}
	return c.unread(ctx, s, scope, left)
}

func (c *Checker) unread(ctx context.Context, s *loop.State, scope check.Scope, left patch.Edits) ([]string, error) {
	if len(left) == 0 {
		return nil, nil
	}
	broken, err := left.Patch(c.View.With(s.Patch).Read)
	if err != nil {
		return nil, err
	}
	report, err := c.CheckIn(ctx, s.Patch.Then(broken), scope)
	if err != nil {
		return nil, err
	}
	files, noticed := broken.Paths(), false
	for i, was := range problem.Follow(report.Problems, s.Fullest.Problems, nil, nil) {
		if was < 0 {
			noticed = true
			delete(left, report.Problems[i].Path)
		}
	}
	switch {
	case !noticed:
		return files, nil
	case len(files) == 1:
		return nil, nil
	case len(left) < len(files):
		return c.unread(ctx, s, scope, left)
	}
	// The errors do not say which file they come from.
	first := patch.Edits{files[0]: left[files[0]]}
	delete(left, files[0])
	one, err := c.unread(ctx, s, scope, first)
	if err != nil {
		return nil, err
	}
	rest, err := c.unread(ctx, s, scope, left)
	return append(one, rest...), err
}
