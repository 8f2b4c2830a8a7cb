package guard

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// anySuppression stands in for a language that no toolchain describes, which a custom check may still build.
var anySuppression = regexp.MustCompile(`(?i:\bnolint)|@ts-(ignore|nocheck|expect-error)|eslint-disable|(type|pyright):\s*ignore|#\s*noqa|pylint:\s*disable|#!?\[allow\(|@SuppressWarnings|rubocop:disable|shellcheck disable|pragma\s.*(diagnostic ignored|warning.*disable)`)

// suppression finds a comment or attribute that the change adds to turn a check off.
func (r *review) suppression() (refusal string) {
	if r.marksGenerated(r.After) && !r.marksGenerated(r.Before) {
		return "it marks the file as generated, which silences linters instead of fixing the code"
	}
	pattern := cmp.Or(r.language.Suppression, anySuppression)
	// A suppression can widen without multiplying, so the rest of its line counts too.
	all := func(text string) (found []string) {
		for _, at := range pattern.FindAllStringIndex(text, -1) {
			line, _, _ := strings.Cut(text[at[0]:], "\n")
			found = append(found, strings.TrimSpace(line))
		}
		return found
	}
	was, now, _ := r.changedText()
	before, after := all(was), all(now)
	extra := surplus(after, before)
	if len(extra) == 0 {
		return ""
	}
	// One that a check finds malformed has to change, and only a person knows into what.
	malformed := slices.ContainsFunc(r.problemsHere(), func(p problem.Problem) bool {
		return pattern.MatchString(lines.Text(r.Before, p.Line)) && len(r.language.Syntax.Code(lines.Text(r.Before, p.Line))) == 0
	})
	if malformed && len(after) <= len(before) {
		r.doubt(extra[0], "The patch rewrites a directive in %s as %s, which decides what is checked.", r.Path, lines.Clip(extra[0], 80))
		return ""
	}
	return fmt.Sprintf("it adds %q, which silences a check instead of fixing the code", pattern.FindString(extra[0]+" "))
}

func (r *review) marksGenerated(text string) bool { return generated(text, r.language.Syntax) }
