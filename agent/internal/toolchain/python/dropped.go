package python

import (
	"selfrepair/agent/internal/check"
	"selfrepair/internal/problem"
)

// explainDropped reports whether a missing module is a standard one that this Python has dropped, and then says so in p.
func explainDropped(*check.Session, *problem.Problem, string) bool { return false }
