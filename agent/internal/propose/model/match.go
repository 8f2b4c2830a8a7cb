package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"

	"selfrepair/agent/internal/conflict"
	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/secret"
)

var errRedacted = errors.New("a changed line holds " + secret.Mark + ", which stands for a secret; leave that line as it is")

// view returns a file's lines as the model is shown them: no BOM, no line ends,
// no secrets, and U+FFFD for each byte that is not UTF-8.
func view(text string, secrets *secret.Known) []string {
	all := lines.Split(secrets.Source(string([]rune(strings.TrimPrefix(text, lines.BOM)))))
	for i, line := range all {
		all[i] = strings.TrimRight(line, "\r\n")
	}
	// Git's markers look like those of a block.
	for _, r := range conflict.Regions(text) {
		for i := lines.Of(text, r.Start) - 1; i < min(lines.Of(text, r.End-1), len(all)); i++ {
			if char, _, _ := conflict.Marker(all[i]); char != 0 {
				all[i] = markerNames[char]
			}
		}
	}
	return all
}

var markerNames = map[byte]string{'<': "[conflict: OURS]", '|': "[conflict: BASE]", '=': "[conflict: THEIRS]",
	'>': "[conflict: end]"}

func exact(line string) string    { return line }
func squeezed(line string) string { return strings.Join(strings.Fields(line), "") }

func trimBlank(all []string) []string {
	for len(all) > 0 && strings.TrimSpace(all[0]) == "" {
		all = all[1:]
	}
	for len(all) > 0 && strings.TrimSpace(all[len(all)-1]) == "" {
		all = all[:len(all)-1]
	}
	return all
}

// A match is the lines from first up to end, counted from 0.
type match struct{ first, end int }

// find returns every place where the file's lines equal search under key. Blank
// lines need not agree unless the key is exact.
func find(file, search []string, key func(string) string) []match {
	keysOf := func(all []string) (keys []string, at []int) {
		for i, line := range all {
			if k := key(line); k != "" || key(" ") != "" {
				keys, at = append(keys, k), append(at, i)
			}
		}
		return keys, at
	}
	have, at := keysOf(file)
	want, _ := keysOf(search)
	var found []match
	for i := 0; len(want) > 0 && i+len(want) <= len(have); i++ {
		if slices.Equal(have[i:i+len(want)], want) {
			found = append(found, match{at[i], at[i+len(want)-1] + 1})
		}
	}
	return found
}

// wholeWords returns the offsets at which line holds part without cutting a
// name in two: "x = 1" is no part of "max = 10".
func wholeWords(line, part string) []int {
	inName := func(at int) bool {
		before, _ := utf8.DecodeLastRuneInString(line[:at])
		after, _ := utf8.DecodeRuneInString(line[at:])
		return at > 0 && at < len(line) && lex.IsName(before) && lex.IsName(after)
	}
	var found []int
	for at := 0; ; at++ {
		i := strings.Index(line[at:], part)
		if i < 0 {
			return found
		}
		if at += i; !inName(at) && !inName(at+len(part)) {
			found = append(found, at)
		}
	}
}

// splice replaces the block's lines in text. Lines that the block repeats keep their bytes.
func (b Block) splice(text string, near hint, secrets *secret.Known) (string, error) {
	shown := view(text, secrets)
	key, found := exact, find(shown, b.Search, exact)
	if len(found) == 0 {
		key, found = squeezed, find(shown, b.Search, squeezed)
		b.Search, b.Replace = trimBlank(b.Search), trimBlank(b.Replace)
	}
	partial := len(found) == 0 && len(b.Search) == 1
	for i := 0; partial && i < len(shown); i++ {
		for range wholeWords(shown[i], strings.TrimSpace(b.Search[0])) {
			found = append(found, match{i, i + 1})
		}
	}
	m, err := choose(found, near, b.Search, shown)
	if err != nil {
		return "", err
	}
	replace := b.Replace
	switch {
	case partial:
		line, part := shown[m.first], strings.TrimSpace(b.Search[0])
		at := wholeWords(line, part)[0]
		whole := line[:at] + strings.TrimSpace(strings.Join(replace, "\n")) + line[at+len(part):]
		key, replace = exact, strings.Split(whole, "\n")
	case key(" ") == "":
		// Spacing inside a line may be the very fix, as in a string.
		key, replace = strings.TrimSpace, reindent(replace, b.Search, shown[m.first:m.end], shown)
	}
	body := strings.TrimPrefix(text, lines.BOM)
	original := lines.Split(body)
	offset := len(strings.Join(original[:m.first], ""))
	eol := lines.EndAt(body, offset)
	middle, err := merge(original[m.first:m.end], shown[m.first:m.end], replace, eol, key, secrets)
	if err != nil {
		return "", err
	}
	result := text[:len(text)-len(body)+offset] + middle + strings.Join(original[m.end:], "")
	if !strings.HasSuffix(text, "\n") && m.end == len(original) {
		result = strings.TrimSuffix(strings.TrimSuffix(result, "\n"), "\r")
	}
	return result, nil
}

// A hint tells matches apart: by the line that the block names, if any, or else by the lines of the sites.
type hint struct {
	line  int
	sites []int
}

// choose picks the only match, or the only one that a hint points at.
func choose(found []match, near hint, search, file []string) (match, error) {
	if len(found) == 0 {
		missing := slices.IndexFunc(search, func(line string) bool {
			return strings.TrimSpace(line) != "" && len(find(file, []string{line}, squeezed)) == 0
		})
		if missing >= 0 {
			return match{}, fmt.Errorf("SEARCH matches nothing: the file has no line %q; copy the lines exactly", lines.Clip(strings.TrimSpace(search[missing]), 120))
		}
		return match{}, errors.New("SEARCH matches nothing: its lines do not follow one another like that in the file; copy them exactly")
	}
	if len(found) == 1 {
		return found[0], nil
	}
	// A model that counts the lines of an excerpt may be off by a few.
	const slack = 3
	tests := []func(match) bool{func(m match) bool {
		at, _ := slices.BinarySearch(near.sites, m.first+1)
		return at < len(near.sites) && near.sites[at] <= m.end
	}}
	if near.line > 0 {
		tests = []func(match) bool{
			func(m match) bool { return m.first < near.line && near.line <= m.end },
			func(m match) bool { return m.first-slack < near.line && near.line <= m.end+slack }, tests[0]}
	}
	for _, meant := range tests {
		if settled := slices.DeleteFunc(slices.Clone(found), func(m match) bool { return !meant(m) }); len(settled) == 1 {
			return settled[0], nil
		}
	}
	return match{}, fmt.Errorf("SEARCH occurs %d times (at lines %d and %d); "+
		"write path:line above the block, or add a neighbouring line", len(found), found[0].first+1, found[1].first+1)
}

// merge builds the new lines from the old ones, where those did not change, and from replace.
func merge(
	original, shown, replace []string, eol string, key func(string) string, secrets *secret.Known,
) (string, error) {
	keys := func(all []string) []string {
		out := make([]string, len(all))
		for i, line := range all {
			// Indentation still counts: it may be what the block changes.
			if out[i] = key(line); out[i] != "" {
				out[i] = lines.Indent(line) + out[i]
			}
		}
		return out
	}
	var out strings.Builder
	done := 0
	keep := func(upTo int) {
		for _, line := range original[done:upTo] {
			if out.WriteString(line); !strings.HasSuffix(line, "\n") {
				out.WriteString(eol)
			}
		}
	}
	for _, d := range lcs.DiffLines(keys(shown), keys(replace)) {
		keep(d.Start)
		done = d.End
		added := ""
		for i, line := range replace[d.ReplStart:d.ReplEnd] {
			end := eol
			if d.Start+i < d.End && strings.HasSuffix(original[d.Start+i], "\n") {
				end = lines.EndAt(original[d.Start+i], 0)
			}
			added += line + end
		}
		removed := strings.Join(original[d.Start:d.End], "")
		if strings.Count(added, secret.Mark) > strings.Count(removed, secret.Mark) {
			var ok bool
			if added, ok = secrets.Restore(added, removed); !ok {
				return "", errRedacted
			}
		}
		added, err := restoreBytes(added, removed)
		if err != nil {
			return "", err
		}
		out.WriteString(added)
	}
	keep(len(original))
	return out.String(), nil
}

// restoreBytes puts the bytes of another encoding back where the model, which
// saw U+FFFD for each, repeated that.
func restoreBytes(added, removed string) (string, error) {
	var lost []string
	for i, r := range removed {
		if r == utf8.RuneError {
			_, size := utf8.DecodeRuneInString(removed[i:])
			lost = append(lost, removed[i:i+size])
		}
	}
	pieces := strings.Split(added, string(utf8.RuneError))
	if len(pieces) == 1 && utf8.ValidString(removed) || added == "" {
		return added, nil
	}
	if len(pieces)-1 != len(lost) {
		return "", errors.New("the file is not UTF-8, and U+FFFD stands for its other bytes; keep each of those as it is")
	}
	for i, bytes := range lost {
		pieces[i] += bytes
	}
	return strings.Join(pieces, ""), nil
}

// reindent gives lines that the model indented in its own way the file's
// indentation. It learns the way from the lines that search matched.
func reindent(replace, search, matched, file []string) []string {
	blank := func(line string) bool { return strings.TrimSpace(line) == "" }
	search, matched = slices.DeleteFunc(slices.Clone(search), blank), slices.DeleteFunc(slices.Clone(matched), blank)
	theirs, ours := indentUnit(slices.Concat(search, replace)), indentUnit(file)
	out := make([]string, len(replace))
	for i, line := range replace {
		if blank(line) {
			continue
		}
		indent := lines.Indent(line)
		// The reference is this same line of search, or else the one whose indentation is nearest.
		reference := slices.Index(search, line)
		if reference < 0 {
			reference = 0
			for j, other := range search {
				if distance(lines.Indent(other), indent) < distance(lines.Indent(search[reference]), indent) {
					reference = j
				}
			}
		}
		base := lines.Indent(matched[reference])
		levels := (len(indent) - len(lines.Indent(search[reference]))) / len(theirs)
		base = base[:max(len(base)+min(levels, 0)*len(ours), 0)] + strings.Repeat(ours, max(levels, 0))
		if same := slices.IndexFunc(search, func(other string) bool { return strings.TrimSpace(other) == strings.TrimSpace(line) }); same >= 0 {
			line = matched[same] // a line that is only repeated keeps the file's spacing
		}
		out[i] = base + strings.TrimLeft(line, " \t")
	}
	return out
}

func distance(a, b string) int { return max(len(a)-len(b), len(b)-len(a)) }

// indentUnit returns the commonest step by which one line is indented more than the one before.
func indentUnit(all []string) string {
	votes, best, previous := map[string]int{}, "    ", ""
	for i, line := range all {
		if strings.TrimSpace(line) == "" {
			continue
		}
		indent := lines.Indent(line)
		step, deeper := strings.CutPrefix(indent, previous)
		if strings.HasPrefix(indent, "\t") {
			step, deeper = "\t", true
		}
		if previous = indent; deeper && step != "" && step != " " && (i > 0 || step == "\t") {
			if votes[step]++; votes[step] > votes[best] {
				best = step
			}
		}
	}
	return best
}
