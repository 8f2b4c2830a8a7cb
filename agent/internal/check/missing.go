package check

import (
	"context"
	"errors"
	"strings"

	"selfrepair/internal/problem"
)

// NotInstalled is the error of a check whose tool is missing. Such a check has not failed: it did not run.
type NotInstalled struct{ Message string }

func (e *NotInstalled) Error() string { return e.Message }

// errProbing is what a command gets instead of a start, while Missing looks for tools.
var errProbing = errors.New("only looking for the tool")

// Missing returns why each check whose tool is not installed cannot run. It starts only the commands marked as probes.
func Missing(ctx context.Context, checks []Check, s Session) (reasons []string) {
	s.Earlier, s.Shared, s.Probing = &problem.Report{}, map[string]any{}, true
	for _, s.Check = range checks {
		_, err := s.Check.Run(ctx, &s)
		if missing, ok := errors.AsType[*NotInstalled](err); ok {
			reasons = append(reasons, s.Check.Name+" cannot run: "+missing.Message)
		}
	}
	return reasons
}

// lacksTool reports whether all that a check found is that a tool is missing.
func lacksTool(found Findings) bool {
	return found.Failed && len(found.Units) == 0 && len(found.Problems) == 1 && found.Problems[0].Category == problem.MissingTool
}

func lastLine(log string) string {
	log = strings.TrimSpace(log)
	return log[strings.LastIndexByte(log, '\n')+1:]
}
