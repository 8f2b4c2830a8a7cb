package toolchain

import "selfrepair/internal/problem"

// Classify sets the category and the symbol of a problem that came from a check
// of the user's own, or from an editor.
func (s Set) Classify(p *problem.Problem, _ func(file string) (string, bool)) {
	if p.Stage == problem.Syntax {
		p.Category = problem.BadSyntax
	}
}
