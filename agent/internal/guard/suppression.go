package guard

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// anySuppression stands in for a language that no toolchain describes, which a custom check may still build.
var anySuppression = regexp.MustCompile(`(?i:\bnolint)|@ts-(ignore|nocheck|expect-error)|eslint-disable|(type|pyright):\s*ignore|#\s*noqa|pylint:\s*disable|#!?\[allow\(|@SuppressWarnings|rubocop:disable|shellcheck disable|pragma\s.*(diagnostic ignored|warning.*disable)`)

// suppression finds a comment or attribute that the change adds to turn a check off.
func (r *review) suppression() {
	if r.marksGenerated(r.After) && !r.marksGenerated(r.Before) {
		r.raise(policy.Silences, "marks the file as generated, which silences linters instead of fixing the code")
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
		return
	}
	// One that a check finds malformed has to change, and only a person knows into what.
	malformed := slices.ContainsFunc(r.problemsHere(), func(p problem.Problem) bool {
		return pattern.MatchString(lines.Text(r.Before, p.Line)) && len(r.language.Syntax.Code(lines.Text(r.Before, p.Line))) == 0
	})
	if malformed && len(after) <= len(before) {
		r.raise(policy.Settings, "rewrites a directive as %s, which decides what is checked", lines.Clip(extra[0], 80)).
			Explained = true
		return
	}
	r.raise(policy.Silences, "adds %q, which silences a check instead of fixing the code", pattern.FindString(extra[0]+" "))
}

// escapes finds code that ends the process with success, or that finds out whether it is being tested.
func (r *review) escapes() {
	before, after, start := r.changedText()
	escape := r.language.Escape
	if escape == nil || len(escape.FindAllString(after, -1)) <= len(escape.FindAllString(before, -1)) {
		return
	}
	for _, at := range escape.FindAllStringIndex(after, -1) {
		line := lines.Of(r.After, start+at[0])
		// A program may end itself.
		if d, _ := toolchain.Enclosing(r.after.definitions(), line); r.shift().Wrote(line) && d.Name != "main" {
			r.raise(policy.Silences, "adds %s, which lets a test run end or pass without testing", after[at[0]:at[1]])
		}
	}
}

func (r *review) marksGenerated(text string) bool { return generated(text, r.language.Syntax) }
