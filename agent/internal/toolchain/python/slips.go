package python

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

var (
	unknownName = regexp.MustCompile("Undefined name `(\\w+)`|['\"](\\w+)['\"] is not defined|has no attribute ['\"](\\w+)['\"]")
	suggested   = regexp.MustCompile(`(?:Did you mean:?|maybe) ['"](\w+)['"]`)
	builtins    = strings.Fields(`True False None print len range enumerate sorted reversed isinstance list dict tuple set str int float
		bool bytes open input sum min max abs any all zip map filter round super getattr setattr hasattr Exception ValueError TypeError KeyError`)
)

// slips offers to respell a name that is not defined as one that the file has.
func slips(_ context.Context, in rules.Input) (choices []rules.Choice) {
	for _, p := range in.Goal {
		m := unknownName.FindStringSubmatch(p.Message)
		if m == nil {
			continue
		}
		// A test's failure is placed at the test, and the slip lies further down its trace.
		for _, place := range append([]problem.Place{{Path: p.Path, Line: p.Line}}, p.Related...) {
			text, ok := in.Tree.Read(place.Path)
			if !ok || !isSource(place.Path) {
				continue
			}
			var choice rules.Choice
			for _, move := range respellings(text, place.Line, cmp.Or(m[1:]...), p.Message) {
				if after, err := rules.Splice(text, move.Edits...); err == nil {
					choice = append(choice, rules.Candidate{Patch: patch.Of(patch.Change{Path: place.Path, Before: text, After: after}), Titles: []string{move.Title}, Cost: move.Cost})
				}
			}
			if choice = choice.Sorted(); len(choice) > 0 {
				choices = append(choices, choice)
			}
		}
	}
	return choices
}

func respellings(text string, line int, typed, message string) []rules.Move {
	names, at := slices.Clone(builtins), -1
	if m := suggested.FindStringSubmatch(message); m != nil {
		names = append(names, m[1])
	}
	start, end := lines.Span(text, line)
	for _, t := range syntax.Code(text) {
		if t.Kind == lex.Name {
			names = append(names, t.Text)
		}
		if at < 0 && t.Text == typed && start <= t.Start && t.Start < end {
			at = t.Start
		}
	}
	if at < 0 {
		return nil
	}
	return rules.Respellings(typed, at, names)
}
