package guard

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// undoing finds what the change takes back of the user's own.
func (r *review) undoing() {
	const finish = "; keep that, and make the other code follow it"
	if mine, ok := r.Meant.change.Patch.Find(r.Path); ok && mine.Deleted && r.Created {
		r.raise(policy.Undoes, "brings back a file that the user deleted"+finish)
	}
	if len(r.Meant.change.Patch) == 0 {
		return
	}
	for _, step := range r.declarations() {
		for _, d := range r.Meant.near(step) {
			if d.Kind == symbols.Changed && step.Kind == symbols.Changed && same(step.Before, d.After) &&
				d.After.Kind == toolchain.Value && r.testsFail() {
				r.raise(policy.PutsBack, "changes %s, which you have just set; make sure that it was wrong",
					d.After.Name)
			}
			switch does := r.undoes(d, step); {
			case does == "":
			case !mayBeSlip(d) || step.Before == nil:
				r.raise(policy.Undoes, "%s"+finish, does)
			case !r.faultedAt(step.Before.Start):
				r.raise(policy.PutsBack, "takes back your change to the signature of %s; make sure that it was a slip",
					d.After.FullName())
			}
		}
	}
	for i, t := range r.after.code() {
		d, changed := r.Meant.uses[t.Text]
		gone := r.Meant.deleted[t.Text] || changed && d.Before.Name == t.Text && d.Kind == symbols.Renamed
		if gone && at(r.after.code(), i-1) == "as" && r.shift().Wrote(lines.Of(r.After, t.Start)) {
			r.raise(policy.Undoes, "gives back the name %s, which the user took away"+finish, t.Text)
			return
		}
	}
	r.puttingBack()
}

// undoes says how a difference that the patch makes takes back one of the user's, or returns "".
func (r *review) undoes(user, step symbols.Difference) string {
	// In code that does not parse, declarations come and go with no word written.
	gained, lost := r.whole.balance().gained, r.whole.balance().lost
	declares := step.Kind == symbols.Added || step.Kind == symbols.Renamed
	switch {
	case user.Kind == symbols.Added:
		unwanted := slices.ContainsFunc(r.here, func(p problem.Problem) bool { return p.Category.Removable() })
		if step.Kind == symbols.Removed && same(step.Before, user.After) && lost[user.After.Name] && !unwanted {
			return "removes " + user.After.FullName() + ", which the user added"
		} else if step.Signature && same(step.Before, user.After) && user.After.Kind != toolchain.Variant &&
			slices.ContainsFunc(surplus(step.After.Signature, step.Before.Signature), excuses) {
			return "lets code do without " + user.After.FullName() + ", which the user added"
		}
	case declares && gained[step.After.Name] && step.After.FullName() == user.Before.FullName():
		if user.Kind != symbols.Changed && path.Dir(step.After.Path) == path.Dir(user.Before.Path) {
			return fmt.Sprintf("declares %s again, although the user %s it", user.Before.FullName(), user.Kind)
		} else if user.Signature && slices.Equal(step.After.Signature, user.Before.Signature) {
			return "gives " + user.Before.FullName() + " its old signature again, beside the new one"
		}
	case user.Kind == symbols.Removed:
		if step.Kind == symbols.Added && gained[step.After.Name] && step.After.Copies(user.Before) {
			return fmt.Sprintf("brings back %s, which the user removed, as %s", user.Before.FullName(), step.After.Name)
		}
	case user.Signature && step.Signature && same(step.Before, user.After) && !r.unparsed():
		if takesBack(user.Before.Signature, user.After.Signature, step.After.Signature) {
			return "takes back the signature that the user gave " + user.After.FullName()
		}
	}
	return ""
}

func same(a, b *symbols.Declaration) bool { return a.Path == b.Path && a.FullName() == b.FullName() }

// takesBack reports whether the last of three signatures drops or excuses what the second
// added to the first, or again takes what that dropped.
func takesBack(first, second, third []string) bool {
	added, dropped := surplus(second, first), surplus(first, second)
	gained, lost := surplus(third, second), surplus(second, third)
	anyOf := func(texts, among []string) bool {
		return slices.ContainsFunc(texts, func(text string) bool {
			return lastWord(text) != "" && slices.Contains(among, text)
		})
	}
	// A word that is only exchanged for a third may put the user's own mistake right.
	drops := anyOf(lost, added) && len(gained) < len(lost)
	optional := len(added) > 0 && (slices.ContainsFunc(gained, excuses) || slices.Contains(gained, "="))
	takesAny := len(dropped) > 0 && len(lost) == 0 && slices.ContainsFunc(gained, func(text string) bool {
		return text == "..." || text == "args" || text == "kwargs"
	})
	return slices.Equal(first, third) || anyOf(gained, dropped) || drops || optional || takesAny
}

// excuses reports whether a token makes something optional.
func excuses(text string) bool { return text == "?" || text == "..." || text == "default" }

var slipWord = regexp.MustCompile(`^(\W+|mut|const|async|pub|export|static|public|self)$`)

// mayBeSlip reports whether all that the user did to a signature is one mark or keyword.
func mayBeSlip(d symbols.Difference) bool {
	if d.Kind != symbols.Changed {
		return false
	}
	was, now := d.Before.Signature, d.After.Signature
	differ := slices.Concat(surplus(was, now), surplus(now, was))
	exchanged := len(differ) == 2 && len(was) == len(now) && slipWord.MatchString(differ[1])
	return (len(differ) == 1 || exchanged) && slipWord.MatchString(differ[0])
}

// faultedAt reports whether a check finds fault with the line that has an offset.
func (r *review) faultedAt(offset int) bool {
	line := lines.Of(r.Before, offset)
	return slices.ContainsFunc(r.problemsHere(), func(p problem.Problem) bool { return p.Line == line })
}

// puttingBack finds lines of the user's that the patch makes what they were at the baseline.
func (r *review) puttingBack() {
	mine, ok := r.Meant.change.Patch.Find(r.Path)
	if !ok || mine.Created {
		return
	}
	code := func(text string) []string { return lex.Texts(r.language.Syntax.Code(text)) }
	differing := func(text string) (hunks []patch.Edit) {
		return slices.DeleteFunc(patch.Change{Before: mine.Before, After: text}.LineEdits(), func(h patch.Edit) bool {
			return slices.Equal(code(mine.Before[h.Start:h.End]), code(h.New))
		})
	}
	left := differing(r.After)
	for _, h := range differing(r.Before) {
		for len(left) > 0 && left[0].End < h.Start {
			left = left[1:]
		}
		if len(left) > 0 && left[0].Start <= h.End {
			continue
		}
		was, now := code(mine.Before[h.Start:h.End]), code(h.New)
		slip := len(surplus(was, now))+len(surplus(now, was)) <= 2 && !r.testsFail() || r.unparsed()
		if !slip && !r.onlyImports(mine.Before[h.Start:h.End]+h.New) {
			r.raise(policy.PutsBack, "takes back what you changed at `%s`; make sure that the change was a mistake",
				lines.Clip(strings.TrimSpace(lines.First(cmp.Or(h.New, mine.Before[h.Start:h.End]))), 60))
			return
		}
	}
}

var versionNumber = regexp.MustCompile(`\d+(\.\d+)*`)

// undoingVersions finds a manifest that goes back on a version that the user has moved to.
func (r *review) undoingVersions() {
	const goesBack = "goes back from version %s, which the user chose; make the code follow it"
	for _, step := range r.Toolchains.Upgrades(patch.Patch{r.Change}) {
		for _, u := range r.Meant.upgrades {
			direction := toolchain.CompareVersions(u.Now.Version, u.Was.Version)
			back := direction*toolchain.CompareVersions(step.Now.Version, step.Was.Version) < 0
			// One setting is no later than another, so any but the user's takes that back.
			if u.Same(step) && (back || step.Now == u.Was || direction == 0 && u.Now.Language) {
				r.raise(policy.Undoes, goesBack, u.Now.Version+" of "+u.Now.Name)
				return
			}
		}
	}
	// Among the thousands of numbers in a lock file, some come and go by chance.
	if r.Toolchains.IsLock(r.Path) {
		return
	}
	versions := func(c patch.Change) (gained, lost []string) {
		was, now := versionNumber.FindAllString(c.Before, -1), versionNumber.FindAllString(c.After, -1)
		return surplus(now, was), surplus(was, now)
	}
	mine, _ := r.Meant.change.Patch.Find(r.Path)
	chosen, left := versions(mine)
	gained, lost := versions(r.Change)
	for _, version := range chosen {
		// Going on to a later version is no going back.
		later := func(other string) bool { return semver.Compare("v"+other, "v"+version) > 0 }
		back := slices.Contains(lost, version) && !slices.ContainsFunc(gained, later)
		again := slices.ContainsFunc(gained, func(other string) bool { return slices.Contains(left, other) })
		if len(left) > 0 && (back || again) {
			r.raise(policy.Undoes, goesBack, version)
			return
		}
	}
}
