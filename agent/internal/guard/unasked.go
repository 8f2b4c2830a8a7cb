package guard

import (
	"slices"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

// Intrudes reports whether a patch touches what may be work in progress, and so
// must never be applied unasked: a test, which may be written before its code,
// or any line or word that it removes without respelling it.
func Intrudes(p patch.Patch, toolchains toolchain.Set) bool {
	return slices.ContainsFunc(p, func(c patch.Change) bool {
		d := newDiff(c, toolchains.Language(c.Path))
		wordsOf := func(text string) []string {
			tokens := d.language.Syntax.Scan(text)
			return lex.Texts(slices.DeleteFunc(tokens, func(t lex.Token) bool { return t.Kind == lex.Mark }))
		}
		inTests, _ := d.splitHunks()
		return toolchains.IsTest(c.Path) || len(inTests) > 0 || slices.ContainsFunc(d.hunks(), func(h patch.Edit) bool {
			old := c.Before[h.Start:h.End]
			was, now := wordsOf(old), wordsOf(h.New)
			gained := slices.Compact(slices.Sorted(slices.Values(surplus(now, was))))
			dropped := func(lost string) bool { return !slices.ContainsFunc(gained, nearTo(lost)) }
			return len(lines.Split(h.New)) < len(lines.Split(old)) || slices.ContainsFunc(surplus(was, now), dropped)
		})
	})
}
