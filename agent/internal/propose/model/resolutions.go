package model

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/secret"
)

var conflictName = regexp.MustCompile(`(?i)^CONFLICT\s+(\d+)\b`)

// resolutions turns the blocks that name conflicts into a patch, and returns a doubt for each that drops a side's work.
// The error is worded for the model, and names the blocks that are left out.
func (r Reply) resolutions(s Source, disputes []dispute) (_ patch.Patch, doubts []policy.Concern, _ error) {
	if err := r.fault(); err != nil {
		return nil, nil, err
	}
	edits, done := patch.Edits{}, map[int]bool{}
	var failures []error
	for _, b := range r.Blocks {
		number := 0
		if m := conflictName.FindStringSubmatch(b.Path); m != nil {
			number, _ = strconv.Atoi(m[1])
		} else if len(disputes) == 1 {
			number = 1
		}
		if number < 1 || number > len(disputes) || done[number] {
			failures = append(failures, fmt.Errorf("%q names no open conflict; write CONFLICT and its number above each block",
				lines.Clip(b.Path, 100)))
			continue
		}
		d := disputes[number-1]
		text, err := d.resolution(b, s.Secrets.Known())
		if err != nil {
			failures = append(failures, fmt.Errorf("CONFLICT %d: %w", number, err))
			continue
		}
		done[number], doubts = true, append(doubts, d.dropped(text, s.Secrets.Known())...)
		edits[d.file.Path] = append(edits[d.file.Path], patch.Edit{Start: d.Start, End: d.End, New: text})
	}
	if len(r.Blocks) == 0 {
		failures = append(failures, errors.New("the reply had no SEARCH/REPLACE block"))
	}
	step, err := edits.Patch(s.Guard.Tree.Read)
	return step, doubts, errors.Join(append(failures, err)...)
}

// resolution returns the text of a block. A line that either side has keeps its bytes.
func (d dispute) resolution(b Block, secrets *secret.Known) (string, error) {
	if line := b.stray(d.file.Path, d.Ours+d.Theirs); line != "" {
		return "", fmt.Errorf("%q would land in the source; write out every line, with no placeholder or marker", line)
	}
	ours, theirs := d.sides(view(d.file.Text, secrets))
	original, eol := map[string]string{}, lines.EndAt(d.file.Text, d.Start)
	raw := lines.Split(d.Ours + d.Theirs)
	for i, line := range slices.Concat(ours, theirs) {
		// Two secrets may look alike, and then neither is known to be meant.
		if other, twice := original[line]; i < len(raw) && (!twice || other == raw[i]) {
			original[line] = raw[i]
		} else {
			original[line] = ""
		}
	}
	original["OURS"], original["THEIRS"] = d.Ours, d.Theirs
	var out strings.Builder
	for _, line := range b.Replace {
		if name := strings.TrimSpace(line); name == "OURS" || name == "THEIRS" {
			line = name
		}
		switch kept := original[line]; {
		case kept != "" || line == "OURS" || line == "THEIRS":
			out.WriteString(kept)
		case strings.Contains(line, secret.Mark):
			return "", errRedacted
		default:
			out.WriteString(line + eol)
		}
	}
	return out.String(), nil
}

// dropped returns a doubt for each side whose work a resolution lacks.
func (d dispute) dropped(resolution string, secrets *secret.Known) (doubts []policy.Concern) {
	base, now := word.FindAllString(d.Base, -1), word.FindAllString(resolution, -1)
	sides := [][]string{word.FindAllString(d.Ours, -1), word.FindAllString(d.Theirs, -1)}
	for i, label := range []string{d.Regions[0].OurLabel, d.Regions[0].TheirLabel} {
		lost, lacks := lostWork(base, sides[i], sides[1-i], now)
		if !lacks {
			continue
		}
		text := fmt.Sprintf("At %s:%d the resolution leaves out work of %s", d.file.Path,
			lines.Of(d.file.Text, d.Regions[0].Start), lines.Clip(lines.Plain(label), 100))
		if lost != "" && strings.Contains(secrets.Source(d.file.Text), lost) {
			text += ", such as its change to `" + lines.Clip(lost, 40) + "`"
		}
		doubts = append(doubts, policy.Resolves.Says("%s.", text))
	}
	return doubts
}

// lostWork looks for a word that only one side has written and that is gone, or that it has taken away and that is back.
// Where the side has only put words in another order, there is none to name.
func lostWork(base, own, other, now []string) (lost string, lacks bool) {
	tally := func(words []string) map[string]int {
		counts := map[string]int{}
		for _, w := range words {
			counts[w]++
		}
		return counts
	}
	inBase, inOwn, inOther, inNow := tally(base), tally(own), tally(other), tally(now)
	for _, w := range slices.Concat(own, base) {
		gone := inOwn[w] > inBase[w] && inOwn[w] > inOther[w] && inNow[w] <= min(inBase[w], inOther[w])
		if back := inOwn[w] == 0 && inOther[w] <= inBase[w] && inNow[w] > 0; gone || back {
			return w, true
		}
	}
	return "", maps.Equal(inOwn, inBase) && !slices.Equal(own, base) && slices.Equal(now, other)
}

var word = regexp.MustCompile(`[\pL\d_$]+|[=!<>]=|&&|\|\||[-+*/%<>!]`)
