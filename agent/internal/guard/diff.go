package guard

import (
	"strings"
	"sync"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/memo"
	"selfrepair/internal/patch"
)

// A version is one text of a file. What is known of it is worked out when first needed.
type version struct {
	code        func() []lex.Token
	definitions func() []toolchain.Definition
	tests       func() toolchain.Regions
}

type written struct {
	language *toolchain.Language
	text     string
}

func newVersion(w written) *version {
	return &version{
		code:        sync.OnceValue(func() []lex.Token { return w.language.Syntax.Code(w.text) }),
		definitions: sync.OnceValue(func() []toolchain.Definition { return w.language.Definitions(w.text) }),
		tests:       sync.OnceValue(func() toolchain.Regions { return w.language.TestsIn(w.text) }),
	}
}

// standing is newVersion for a file as it is, from which hundreds of candidates may start.
var standing = memo.Recent(newVersion)

// A diff is a change, with what several parts of a review ask about it.
type diff struct {
	patch.Change
	language      *toolchain.Language
	before, after *version
	hunks         func() []patch.Edit
	shift         func() patch.Shift
	declarations  func() []symbols.Difference
}

func newDiff(c patch.Change, language *toolchain.Language) diff {
	return diff{
		Change: c, language: language,
		before: standing(written{language, c.Before}), after: newVersion(written{language, c.After}),
		hunks: sync.OnceValue(c.Hunks), shift: sync.OnceValue(c.Shift),
		declarations: sync.OnceValue(func() []symbols.Difference { return symbols.CompareFile(language, c) }),
	}
}

// An exchange is an edit, with the tokens that it takes out and puts in.
type exchange struct {
	patch.Edit
	removed, added []lex.Token
}

// exchanges takes all the edits of the change, in order.
func (d diff) exchanges(edits []patch.Edit) (all []exchange) {
	moved := 0
	for _, e := range edits {
		start := e.Start + moved
		removed := lex.Between(d.before.code(), e.Start, e.End)
		added := lex.Between(d.after.code(), start, start+len(e.New))
		all = append(all, exchange{e, removed, added})
		moved += len(e.New) - (e.End - e.Start)
	}
	return all
}

// margin is more tokens than any pattern that the guard looks for.
const margin = 24

// changedCode returns both versions' tokens, without those far from any difference.
func (d diff) changedCode() (before, after passage) {
	was, now := d.before.code(), d.after.code()
	head, tail := common(len(was), len(now), func(i, j int) bool { return was[i].Text == now[j].Text })
	head, tail = max(head-margin, 0), max(tail-margin, 0)
	return passage{d.Before, was[head : len(was)-tail]}, passage{d.After, now[head : len(now)-tail]}
}

// changedText is changedCode for the text, in whole lines. Both parts start at the same offset.
func (d diff) changedText() (before, after string, start int) {
	head, tail := common(len(d.Before), len(d.After), func(i, j int) bool { return d.Before[i] == d.After[j] })
	end := len(d.Before)
	if above := lex.Between(d.before.code(), 0, head); len(above) > margin {
		start = strings.LastIndexByte(d.Before[:above[len(above)-margin].Start], '\n') + 1
	}
	if below := lex.Between(d.before.code(), end-tail, end); len(below) > margin {
		rest, _, _ := strings.Cut(d.Before[below[margin].Start:], "\n")
		end = below[margin].Start + len(rest)
	}
	return d.Before[start:end], d.After[start : end+len(d.After)-len(d.Before)], start
}

// common measures what two sequences of these lengths share at their starts, and then at their ends.
func common(a, b int, same func(i, j int) bool) (head, tail int) {
	for head < min(a, b) && same(head, head) {
		head++
	}
	for head+tail < min(a, b) && same(a-1-tail, b-1-tail) {
		tail++
	}
	return head, tail
}
