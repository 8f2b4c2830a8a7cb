package node

import (
	"context"
	"path"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// unparsedTemplates returns the parse errors of the Vue components that have problems. Those are what vue-tsc
// passes over, to report what follows from them: that a name is never read, or that there is no such property.
func unparsedTemplates(ctx context.Context, s *check.Session, problems []problem.Problem) (found []problem.Problem) {
	var files []string
	for _, p := range problems {
		if p.Stage == problem.Syntax {
			return nil
		}
		if path.Ext(p.Path) == ".vue" {
			files = append(files, s.Path(p.Path))
		}
	}
	if files == nil {
		return nil
	}
	var faults []struct {
		File, Message string
		Start, End    int
	}
	slices.Sort(files)
	_, _ = ask(ctx, s, "vue.cjs", slices.Compact(files), &faults) // without an answer, the problems stand as they are
	for _, fault := range faults {
		if file, ok := s.Resolve(fault.File); ok {
			p, text := problem.Problem{Path: file, Message: decoration.ReplaceAllString(fault.Message, "")}, s.Text(file)
			placeOn(&p, text, lines.Index(text, fault.Start, lines.UTF16), lines.Index(text, fault.End, lines.UTF16))
			setUnparsed(&p)
			found = append(found, p)
		}
	}
	return found
}
