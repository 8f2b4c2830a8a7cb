package shrink

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

// Tidy undoes what a patch does to white space and comments. The code's tokens
// stay as the patch has them, so the result nearly always behaves the same;
// the caller still checks it.
func Tidy(p patch.Patch, toolchains toolchain.Set) patch.Patch {
	tidy := slices.Clone(p)
	for i, c := range tidy {
		if !c.Created && !c.Deleted && toolchains.IsSource(c.Path) {
			tidy[i].After = restore(c, toolchains.Language(c.Path).Syntax)
		}
	}
	return patch.Of(tidy...)
}

// A row is a line of code, with the blank and comment lines above it. A token
// that spans lines keeps them in one row.
type row struct{ above, code, comment, end, key string }

func rows(text string, syntax lex.Syntax) (all []row, rest string) {
	tokens := syntax.Scan(text)
	done := 0
	for i := 0; i < len(tokens); {
		first := i
		for i++; i < len(tokens) && !strings.Contains(text[tokens[i-1].End():tokens[i].Start], "\n"); i++ {
		}
		code := slices.DeleteFunc(slices.Clone(tokens[first:i]), func(t lex.Token) bool { return t.Kind == lex.Comment })
		if len(code) == 0 {
			continue
		}
		start := strings.LastIndexByte(text[:tokens[first].Start], '\n') + 1
		codeEnd, end := code[len(code)-1].End(), len(text)
		if n := strings.IndexByte(text[tokens[i-1].End():], '\n'); n >= 0 {
			end = tokens[i-1].End() + n + 1
		}
		comment := strings.TrimRight(text[codeEnd:end], "\r\n")
		r := row{above: text[done:start], code: text[start:codeEnd], comment: comment, end: text[codeEnd+len(comment) : end],
			key: strings.Join(lex.Texts(code), "\x00")}
		if syntax.Indented {
			r.key = lines.Indent(r.code) + r.key
		}
		all, done = append(all, r), end
	}
	return all, text[done:]
}

func restore(c patch.Change, syntax lex.Syntax) string {
	old, rest := rows(c.Before, syntax)
	after, _ := rows(c.After, syntax)
	keys := func(all []row) (keys []string) {
		for _, r := range all {
			keys = append(keys, r.key)
		}
		return keys
	}
	diffs := lcs.DiffLines(keys(old), keys(after))
	// Where a block was opened or closed, the new indentation of the lines between is part of the fix.
	reindented := slices.ContainsFunc(diffs, func(d lcs.Diff) bool {
		return depth(old[d.Start:d.End]) != depth(after[d.ReplStart:d.ReplEnd])
	})
	var out []row
	done, doneAfter, shifted := 0, 0, 0
	for _, d := range append(diffs, lcs.Diff{Start: len(old), End: len(old), ReplStart: len(after), ReplEnd: len(after)}) {
		for i, r := range old[done:d.Start] {
			if shifted != 0 && d.Start < len(old) {
				r.code = lines.Indent(after[doneAfter+i].code) + strings.TrimLeft(r.code, " \t")
			}
			out = append(out, r)
		}
		was, now := old[d.Start:d.End], slices.Clone(after[d.ReplStart:d.ReplEnd])
		for i := range now {
			if len(was) == len(now) {
				now[i].above, now[i].comment, now[i].end = was[i].above, was[i].comment, was[i].end
				if !syntax.Indented && !reindented {
					now[i].code = lines.Indent(was[i].code) + strings.TrimLeft(now[i].code, " \t")
				}
			} else if i == 0 && len(was) > 0 {
				now[i].above = was[i].above
			}
		}
		// What stood above a place stays there, once, when lines come or go below it.
		followed := d.End < len(old) && d.ReplEnd < len(after)
		switch {
		case len(was) > 0 && len(now) == 0:
			comment := strings.TrimSpace(was[0].above) != "" && strings.Contains(c.After, was[0].above)
			if comment || followed && old[d.End].above == "" && after[d.ReplEnd].above == was[0].above {
				out = append(out, row{above: was[0].above})
			}
		case len(was) == 0 && followed && now[0].above == old[d.End].above:
			old[d.End].above = after[d.ReplEnd].above
		}
		out, shifted = append(out, now...), shifted+depth(now)-depth(was)
		done, doneAfter = d.End, d.ReplEnd
	}
	var text strings.Builder
	for i, r := range out {
		if r.code != "" && r.end == "" && (i < len(out)-1 || rest != "") {
			r.end = lines.EndAt(c.Before, len(c.Before))
		}
		text.WriteString(r.above + r.code + r.comment + r.end)
	}
	return text.String() + rest
}

// depth is how many more blocks the rows open than close.
func depth(all []row) (n int) {
	for _, r := range all {
		for token := range strings.SplitSeq(r.key, "\x00") {
			n += map[string]int{"{": 1, "}": -1}[token]
		}
	}
	return n
}
