package model

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"selfrepair/agent/internal/conflict"
	"selfrepair/agent/internal/redact"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/secret"
)

// MergeInstructions is the fixed part of a request about conflicts.
const MergeInstructions = `You resolve the conflicts of a merge. Your resolution is built and tested in a copy of the project, and a person then looks at it.

Each conflict comes in three versions: BASE, and what OURS and THEIRS have made of it. Keep the work of both sides: see what each has changed, and make both changes. Leave one out only where the other has made it needless. What else must follow in other places is done afterwards.

Only if you cannot resolve one without more source, ask for all at once, with only {"read": ["path:from-to"], "symbol": ["name"], "search": ["text"]}. If the sides want opposite things and a person must decide, leave that conflict out, or if that is all of them reply only {"decline": "why"}.

Otherwise reply with one line of JSON and then a block for each conflict, with nothing under SEARCH. Its lines take the place of the version, and not of the lines before and after. A line that is only OURS or THEIRS stands for all of that version.

{"summary": "what the edit does, in a few words"}

CONFLICT 1
<<<<<<< SEARCH
=======
the lines as they should be
>>>>>>> REPLACE`

// A dispute is one conflict, and its file.
type dispute struct {
	file *conflict.File
	conflict.Dispute
}

// disputesOf numbers the conflicts of some files, from 1.
func disputesOf(files []conflict.File) (all []dispute) {
	for i, f := range files {
		for _, d := range f.Disputes {
			all = append(all, dispute{&files[i], d})
		}
	}
	return all
}

// MergeRequest writes the user's turn of a request about conflicts. It also returns what that shows of the source.
func (b Brief) MergeRequest() (string, *pages) {
	head, tail := b.lead(), b.history()+"Reply with a summary and the resolutions."
	if b.Intent != "" {
		head += b.goal()
	}
	p, left := newPages(b.Source, 0), 0
	room := b.Room - cost(MergeInstructions+head+tail)
	for i, d := range b.disputes {
		text := b.conflict(i+1, d)
		if cost(text) > room && (i > left || i+1 < len(b.disputes)) {
			left++
			continue
		}
		head, room = head+text, room-cost(text)
	}
	if left > 0 {
		head += fmt.Sprintf("(no room for %s; they come later)\n\n", count(left, "more conflict"))
	}
	if !b.Lookups.none() && room > shortestAnswer {
		head += b.Lookups.answer(p, room) + "\n"
	}
	return b.redact(head + tail), p
}

// conflict shows one. It has none of git's markers, which look like those of a block.
func (b Brief) conflict(number int, d dispute) string {
	const around = 8
	f, known := d.file, b.Source.Secrets.Known()
	b.Source.Secrets.Study(f.Path)
	// The whole file is redacted, since a part of a private key would not be recognised as one.
	shown := view(f.Text, known)
	first, last := lines.Of(f.Text, d.Start), lines.Of(f.Text, d.End-1)
	part := func(title string, text []string) string {
		return title + "\n```\n" + strings.Join(append(slices.Clip(text), "```\n"), "\n")
	}
	text := fmt.Sprintf("CONFLICT %d, in %s at line %d\n", number, f.Path, first)
	if outer, inside := b.Source.enclosing(problem.Place{Path: f.Path, Line: first}); inside && outer.first < first-around {
		text += "Inside: " + shortened(shown[outer.first-1]) + "\n"
	}
	text += part("The lines before it:", shown[max(first-1-around, 0):first-1])
	if f.HasBase {
		// The base may have a secret that both sides have taken out.
		old := patch.Of(patch.Change{Path: f.Path, Before: d.Base, After: f.Text})
		text += part("BASE:", view(redact.Baseline(old, b.Source.Guard.Toolchains, b.Source.code)[0].Before, known))
	}
	ours, theirs := d.sides(shown)
	text += part("OURS ("+lines.Clip(lines.Plain(d.Regions[0].OurLabel), 100)+"):", ours)
	text += part("THEIRS ("+lines.Clip(lines.Plain(d.Regions[0].TheirLabel), 100)+"):", theirs)
	return text + part("The lines after it:", shown[min(last, len(shown)):min(last+around/2, len(shown))]) + "\n"
}

// sides picks the lines of each side from those of the file.
func (d dispute) sides(shown []string) (ours, theirs []string) {
	text := d.file.Text
	take := func(start, end int) []string {
		if start >= end {
			return nil
		}
		return shown[lines.Of(text, start)-1 : lines.Of(text, end-1)]
	}
	done := d.Start
	for _, r := range d.Regions {
		inside := take(r.Start, r.End)
		ours = slices.Concat(ours, take(done, r.Start), inside[1:1+strings.Count(r.Ours, "\n")])
		theirs = slices.Concat(theirs, take(done, r.Start), inside[len(inside)-1-strings.Count(r.Theirs, "\n"):len(inside)-1])
		done = r.End
	}
	return append(ours, take(done, d.End)...), append(theirs, take(done, d.End)...)
}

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
		done[number], doubts = true, append(doubts, d.dropped(text)...)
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

// dropped says so if a resolution lacks a word that only one side has written, or has one that only one has taken away.
func (d dispute) dropped(resolution string) (doubts []policy.Concern) {
	tally := func(text string) map[string]int {
		counts := map[string]int{}
		for _, word := range word.FindAllString(text, -1) {
			counts[word]++
		}
		return counts
	}
	base, now, sides := tally(d.Base), tally(resolution), []map[string]int{tally(d.Ours), tally(d.Theirs)}
	for i, label := range []string{d.Regions[0].OurLabel, d.Regions[0].TheirLabel} {
		own, other := sides[i], sides[1-i]
		for _, w := range word.FindAllString([]string{d.Ours, d.Theirs}[i]+" "+d.Base, -1) {
			if own[w] > base[w] && now[w] <= min(base[w], other[w]) && other[w] < own[w] ||
				own[w] == 0 && other[w] <= base[w] && now[w] > 0 {
				doubts = append(doubts, policy.Resolves.Says("At %s:%d the resolution leaves out work of %s, such as its change to `%s`.",
					d.file.Path, lines.Of(d.file.Text, d.Regions[0].Start), lines.Clip(lines.Plain(label), 100), lines.Clip(w, 40)))
				break
			}
		}
	}
	return doubts
}

var word = regexp.MustCompile(`[\pL\d_$]+|[=!<>]=|&&|\|\||[-+*/%<>!]`)
