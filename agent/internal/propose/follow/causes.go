package follow

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// A cause is a changed declaration that its uses must follow.
type cause struct {
	symbols.Difference
	// was and now are a function's signatures, if they differ, and from has the old index of each parameter, or -1.
	was, now rewrite.Signature
	from     []int
	reshaped bool
	// target is the name at the baseline whose uses are the cause's.
	target rewrite.Place
	sites  []site
	// examples are learnt from the uses that have been mended, the commonest first.
	examples []*rewrite.Example
	// unsure says why the difference may not be what it seems, if it may.
	unsure string
}

func (c *cause) name() string  { return cmp.Or(c.After, c.Before).Name }
func (c *cause) renamed() bool { return c.After != nil && c.Before.Name != c.After.Name }
func (c *cause) moved() bool {
	return c.After != nil && c.Before.Path != c.After.Path && c.After.Owner == ""
}

// title says what following the cause does.
func (c *cause) title(sites, calls int, byExample bool) string {
	noun := "use"
	if calls > 0 {
		sites, noun = calls, "call"
	}
	if sites != 1 {
		noun += "s"
	}
	switch {
	case byExample:
		return fmt.Sprintf("do the same at %d other %s of %s", sites, noun, c.name())
	case c.After == nil:
		return fmt.Sprintf("remove %d %s of %s", sites, noun, c.name())
	}
	return fmt.Sprintf("update %d %s of %s", sites, noun, c.name())
}

// causes returns the differences that have uses left to follow them.
func (j *job) causes() (all []*cause) {
	var targets []rewrite.Place
	for _, d := range j.differences {
		if c := j.newCause(d); c != nil {
			all, targets = append(all, c), append(targets, c.target)
		}
	}
	j.lookUp(targets)
	return slices.DeleteFunc(all, func(c *cause) bool {
		j.findSites(c)
		return len(c.sites) == 0 && !c.Signature || !j.in.Everything && !slices.ContainsFunc(j.in.Problems, j.explains(c))
	})
}

func (j *job) newCause(d symbols.Difference) *cause {
	if d.Before == nil || d.Kind == symbols.Changed && !d.Signature || j.keepsOldName(d) {
		return nil
	}
	c := &cause{Difference: d, target: rewrite.Place{Path: d.Before.Path, Offset: d.Before.At}}
	was := j.earlier(d.Before.Path)
	if d.Before.Name == "__init__" {
		if class := around(was.wasDeclared(), toolchain.Type, d.Before.At); class != nil {
			c.target.Offset = class.At
		}
	}
	if d.After == nil {
		return c
	}
	if c.renamed() && j.isSlip(c) {
		return nil
	}
	if d.Before.Kind == toolchain.Function && (d.Signature || d.Before.Owner != d.After.Owner) &&
		!overloaded(was, d.Before) {
		var before, after bool
		c.was, before = j.signature(was.was, d.Before)
		c.now, after = j.signature(j.today(d.After.Path).now, d.After)
		if after && j.faultsHeader(j.today(d.After.Path).now, c.now) {
			return nil
		}
		if c.reshaped = before && after; c.reshaped {
			j.renameTypes(&c.was)
			c.from = pair(c.was.Parameters, c.now.Parameters)
			c.unsure = cmp.Or(c.unsure, c.guessedPair())
		}
	}
	return c
}

// keepsOldName reports whether the uses of a declaration still find it, or what has taken its place.
func (j *job) keepsOldName(d symbols.Difference) bool {
	if d.Kind == symbols.Changed {
		return false
	}
	old, f := d.Before, j.today(d.Before.Path)
	if slices.ContainsFunc(j.differences, func(other symbols.Difference) bool {
		return other.After != nil && other.Before != old && other.After.FullName() == old.FullName() &&
			(other.After.Path == old.Path || j.ByFolder && path.Dir(other.After.Path) == path.Dir(old.Path))
	}) {
		return true
	}
	for i, t := range f.now.Tokens {
		if t.Text == old.Name && f.now.Is(i-1, "as") && old.Owner == "" {
			return true
		}
	}
	if d.Kind != symbols.Moved {
		return slices.Contains(old.Signature, "default") && slices.Contains(old.Signature, "export")
	}
	return !d.Signature && j.passesOn(f, d.After)
}

// passesOn reports whether a file offers others a name that it takes from elsewhere.
func (j *job) passesOn(f *file, d *symbols.Declaration) bool {
	module := regexp.MustCompile(`\b` + regexp.QuoteMeta(strings.TrimSuffix(path.Base(d.Path), path.Ext(d.Path))) + `\b`)
	for i, t := range f.now.Tokens {
		if t.Text != d.Name && (t.Text != "*" || !module.MatchString(f.now.Text[f.now.LineStart(i):f.now.LineEnd(i)])) {
			continue
		}
		start := i
		if open := f.now.Parent(i); open >= 0 {
			start = open
		}
		for start > 0 && !f.now.StartsLine(start) {
			start--
		}
		s := f.now
		if s.Is(start, "from") && s.Indent(start) == "" ||
			s.Is(start, "pub") && s.Has(rewrite.Span{From: start, To: i}, "use") ||
			s.Is(start, "export") && (s.Is(start+1, "{", "*") || s.Is(start+2, "{") && s.Is(start+1, "type")) {
			return true
		}
	}
	return false
}

// isSlip reports whether a new name is a slip of the fingers in the declaration, which package typo takes back.
// Otherwise it notes what makes the rename unsure.
func (j *job) isSlip(c *cause) bool {
	old, name := c.Before.Name, c.After.Name
	written := 0
	for _, one := range j.change.Patch {
		written += strings.Count(one.After, name) - strings.Count(one.Before, name)
		if strings.Contains(old, name) {
			written += strings.Count(one.Before, old) - strings.Count(one.After, old)
		}
	}
	odd := func(name, other string) bool {
		return slices.ContainsFunc(spell.Words(name), func(word string) bool {
			return !spell.English(word) && !slices.Contains(spell.Words(other), word)
		})
	}
	_, near := spell.Near(name, old)
	near = near && written <= 1 && !slices.Equal(spell.Words(old), spell.Words(name))
	switch {
	case near && odd(name, old):
		return true
	case near && !odd(old, name) && spell.Read(name, old, nil) != spell.OwnName:
		c.unsure = fmt.Sprintf("%s may be a slip for %s, and no rename", name, old)
	case spell.Contrasts(old, name), !c.Signature && c.Before.Kind != toolchain.Type && c.After.Reworked(c.Before):
		c.unsure = fmt.Sprintf("%s may not mean what %s did", name, old)
	}
	return false
}

// lookUp finds the references to some declarations, all at once.
func (j *job) lookUp(targets []rewrite.Place) {
	var wanted []rewrite.Place
	for _, t := range targets {
		if _, known := j.references[t]; !known {
			wanted, j.references[t] = append(wanted, t), nil
		}
	}
	if len(wanted) == 0 {
		return
	}
	var found [][]rewrite.Reference
	if j.References != nil {
		found = j.References(wanted)
	}
	if found == nil {
		found = j.byTokens(wanted)
	}
	for i, t := range wanted {
		j.references[t] = found[i]
	}
}

// findSites sorts the references to a cause into those that are left, and those to learn from.
func (j *job) findSites(c *cause) {
	var mended []*rewrite.Example
	imports := j.newPlan(false).Imports
	for _, r := range j.references[c.target] {
		s, ok := j.trace(r)
		if !ok || r.Place == c.target {
			continue
		}
		if s.At >= 0 && (r.Certainty != rewrite.Possible || j.reported(s)) {
			c.sites = append(c.sites, s)
		}
		if s.file.was == s.file.now || r.Declares || r.Certainty == rewrite.Possible {
			continue
		}
		if e := j.learn(s.file, s.then); e != nil && !imports(e.At) {
			mended = append(mended, e)
		}
	}
	c.examples = commonest(mended)
}

// explains returns a test of whether a problem comes from a cause.
func (j *job) explains(c *cause) func(problem.Problem) bool {
	here := map[problem.ID]bool{}
	for _, s := range c.sites {
		for _, p := range j.problemsIn(s.Source, s.Use(s.At)) {
			here[p.ID()] = true
		}
	}
	return func(p problem.Problem) bool {
		return here[p.ID()] || c.moved() && p.Category == problem.UnknownModule ||
			slices.ContainsFunc(j.Syntax.Code(strings.NewReplacer(`'`, " ", `"`, " ", "`", " ").Replace(p.Message)),
				func(t lex.Token) bool { return t.Text == c.Before.Name || t.Text == c.name() })
	}
}
