package repair

import (
	"context"
	"slices"
	"strings"
	"time"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/conflict"
	"selfrepair/agent/internal/loop"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// formatTime bounds the formatting of one patch. The files that are not reached stay as the rules wrote them.
const formatTime = 10 * time.Second

// keepFormatted formats the files that their formatter left alone before the patch, and would not after it.
// All that it changes therefore follows from the patch. Only then does it cost a check.
func (m *mending) keepFormatted(ctx context.Context, l *loop.Loop, whole *loop.State) error {
	step := m.formatted(ctx, l.Snapshot.With(whole.Patch))
	if step.Key() == whole.Patch.Key() {
		return nil
	}
	next, err := l.Take(ctx, m.start,
		loop.Step{Patch: step, Titles: whole.Titles, Finishes: whole.Finishes, Concerns: whole.Concerns})
	// A doubt is tied to the text that raised it, which the formatter may have laid out anew.
	if err == nil && asGood(next, whole) && len(next.Doubts()) == len(whole.Doubts()) {
		next.Rival = whole.Rival
		l.Observer.Keep(next)
	}
	return err
}

func (m *mending) formatted(ctx context.Context, tree *shadow.Tree) patch.Patch {
	ctx, cancel := context.WithTimeout(ctx, formatTime)
	defer cancel()
	p, changes := m.checker.Project, slices.Clone(tree.Patch)
	// A formatter may pass over a part that it cannot parse, as Prettier does a component's script.
	unparsed := map[string]bool{}
	for _, one := range m.start.Report.Problems {
		unparsed[one.Path] = unparsed[one.Path] || one.Category == problem.BadSyntax
	}
	var jobs []func(*check.Session)
	for i, c := range changes {
		switch f := p.Toolchains.Formatter(tree.Root(), c.Path); {
		case f == nil || c.Created || c.Deleted || unparsed[c.Path]:
		case f.Direct != nil:
			changes[i].After = reformat(c, f.Direct)
		default:
			jobs = append(jobs, func(s *check.Session) {
				changes[i].After = reformat(c, func(text string) (string, bool) { return f.Run(ctx, s, text) })
			})
		}
	}
	if len(jobs) > 0 {
		// Without the formatters the patch is still a fix.
		_ = p.InShadow(ctx, tree, m.checker.Scope(), func(s check.Session) error {
			for _, job := range jobs {
				job(&s)
			}
			return nil
		})
	}
	return patch.Of(changes...)
}

// reformat returns the text after a change, formatted if the one before was. Line ends and a BOM stay.
func reformat(c patch.Change, format func(string) (string, bool)) string {
	c.Before = conflict.Ours(c.Before)
	body, marked := strings.CutPrefix(c.Before, lines.BOM)
	end := lines.EndAt(c.Before, 0)
	laidOut := func(text string) (string, bool) {
		out, ok := format(lines.WithEnd(strings.TrimPrefix(text, lines.BOM), "\n"))
		if out = lines.WithEnd(out, end); marked {
			out = lines.BOM + out
		}
		return out, ok
	}
	after, ok := laidOut(c.After)
	if !ok || after == c.After {
		return c.After
	}
	if before, ok := laidOut(body); !ok || before != c.Before {
		return c.After
	}
	return after
}
