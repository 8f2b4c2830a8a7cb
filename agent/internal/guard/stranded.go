package guard

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// stranded returns the errors in some bytes of the file whose lines are as they were at the baseline.
// It is then the user's change, somewhere else, that has left them behind.
func (r *review) stranded(start, end int) (found []problem.Problem) {
	if len(r.Meant.change.Patch) == 0 || r.unparsed() {
		return nil
	}
	mine, edited := r.Meant.change.Patch.Find(r.Path)
	for _, p := range r.problemsHere() {
		if start <= p.Start && p.Start < end && p.End <= len(r.Before) &&
			(!edited || slices.Contains(lines.Split(lines.WithEnd(mine.Before, "\n")), lines.Text(r.Before, p.Line)+"\n")) {
			found = append(found, p)
		}
	}
	return found
}

// orphaned reports whether the hunk with a problem has an error about a word that the user has taken away.
func (r *review) orphaned(p problem.Problem) bool {
	at := slices.IndexFunc(r.hunks(), func(h patch.Edit) bool { return h.Start <= p.Start && p.Start < h.End })
	return at >= 0 && slices.ContainsFunc(r.stranded(r.hunks()[at].Start, r.hunks()[at].End), func(one problem.Problem) bool {
		said := setOf(words(one.Message))
		return slices.ContainsFunc(words(lines.Text(r.Before, one.Line)), func(word string) bool {
			return said[word] && r.Meant.dropped()[word]
		})
	})
}

// forced returns the edits to a test that only replace, or do without, what the user's change has made an error of.
func (r *review) forced() (edits []patch.Edit) {
	bereft, gone := r.bereft(), r.takenByUpgrade()
	for _, e := range r.exchanges(r.LineEdits()) {
		inside := func(d toolchain.Definition) bool { return d.Start < e.Start && e.End <= d.End }
		if slices.ContainsFunc(bereft, inside) && r.onlyPrepares(e) || r.followsUpgrade(e, gone) {
			edits = append(edits, e.Edit)
			continue
		}
		faults := r.stranded(e.Start, e.End)
		// What the test calls under another name or signature, it must go on calling.
		calls := func(code []lex.Token) bool {
			return slices.ContainsFunc(code, func(t lex.Token) bool {
				d := r.Meant.uses[t.Text]
				return d.After != nil && (d.Kind != symbols.Changed || d.After.Kind != toolchain.Value)
			})
		}
		if len(faults) == 0 || calls(e.removed) && !calls(e.added) {
			continue
		}
		kept := r.outside(e.removed, faults)
		needed := slices.DeleteFunc(lex.Texts(kept), func(text string) bool {
			return wrapping[text] || text == "," || declaration.MatchString(text)
		})
		weakens := slices.ContainsFunc(surplus(lex.Texts(e.added), lex.Texts(e.removed)), evasion.MatchString) ||
			len(operators(e.added)) > len(operators(e.removed)) || asserts(e.removed) && !asserts(kept)
		if len(e.added) == 0 && !asserts(e.removed) || !weakens && within(needed, lex.Texts(e.added)) {
			edits = append(edits, e.Edit)
		}
	}
	return edits
}

// bereft returns the functions of a test that fail for want of what the user has taken away: a declaration,
// or a part of a signature. No rule says how they are to get their values now.
func (r *review) bereft() (found []toolchain.Definition) {
	lost := func(word string) bool {
		d, changed := r.Meant.uses[word]
		return r.Meant.deleted[word] || changed && slices.ContainsFunc(surplus(d.Before.Signature, d.After.Signature),
			func(text string) bool { return lastWord(text) != "" })
	}
	broken := r.brokenByUpgrade()
	for _, p := range r.stranded(0, len(r.Before)) {
		if slices.ContainsFunc(words(p.Message), lost) {
			broken = append(broken, p)
		}
	}
	for _, p := range broken {
		start, end := lines.Span(r.Before, p.Line)
		around := toolchain.Definition{Start: start - 1, End: end + len("\r\n")}
		if d, inside := toolchain.Enclosing(r.before.definitions(), p.Line); inside {
			around = d
		}
		found = append(found, around)
	}
	return found
}

// onlyPrepares reports whether an edit leaves alone all that asserts or compares, and gives the test no way out.
func (r *review) onlyPrepares(e exchange) bool {
	was, now := r.Before[e.Start:e.End], e.New
	for line := range strings.Lines(was) {
		code := r.language.Syntax.Code(line)
		checks := asserts(code) || slices.ContainsFunc(code, func(t lex.Token) bool { return comparison.MatchString(t.Text) })
		if checks && !strings.Contains(now, strings.TrimSpace(line)) {
			return false
		}
	}
	gained := surplus(lex.Texts(e.added), lex.Texts(e.removed))
	// The error guard of a new call ends the test, and a function that is passed returns.
	for _, text := range gained {
		guards := text == "if" && errorGuard.MatchString(now)
		if evasion.MatchString(text) && !guards && (text != "return" || !slices.Contains(gained, "func")) {
			return false
		}
	}
	return true
}

var comparison = regexp.MustCompile(`^(===?|!==?|<=|>=|if)$`)

// outside returns the tokens that no problem marks, and the arguments of any function that one does.
func (r *review) outside(code []lex.Token, faults []problem.Problem) (kept []lex.Token) {
	p := passage{r.Before, code}
	for i := 0; i < len(code); i++ {
		marked := slices.ContainsFunc(faults, func(one problem.Problem) bool {
			return one.Start <= code[i].Start && code[i].Start < one.End
		})
		switch now := r.Meant.uses[code[i].Text].After; {
		case !marked || decisive.MatchString(code[i].Text) && code[i].Kind == lex.Mark:
			kept = append(kept, code[i])
		case at(code, i+1) == ":":
			// The value of a field goes with it.
			for i++; i+1 < len(code) && at(code, i+1) != "," && lex.Nesting(code[i+1]) >= 0; {
				if i++; lex.Nesting(code[i]) > 0 {
					i = p.closer(i)
				}
			}
		case at(code, i+1) != "(":
		case now != nil && now.Kind == toolchain.Type:
			i = p.closer(i + 1)
		default:
			end := min(p.closer(i+1), len(code)-1)
			kept, i = append(kept, code[i+1:end+1]...), end
		}
	}
	return kept
}

// rewritesForced doubts a change to a test that weakens nothing but for the edits that are forced.
func (r *review) rewritesForced() bool {
	// A new import path is no matter for doubt, and a doubt would have the loop take it back before the model's turn.
	if paths := r.repathed(); len(paths) > 0 && r.past(paths).Before == r.past(paths).After {
		return true
	}
	edits := r.forced()
	if len(edits) == 0 {
		return false
	}
	rest := r.past(edits)
	if rest = rest.past(rest.repathed()); rest.Before != rest.After && !rest.follows() && rest.weakening() != "" &&
		!rest.adapts() {
		return false
	}
	r.raise(policy.WeakensTest, "changes values or steps of a test that your change has broken; "+
		"make sure that it still asserts the same").Explained = true
	return true
}
