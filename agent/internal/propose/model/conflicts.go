package model

import (
	"fmt"
	"slices"
	"strings"

	"selfrepair/agent/internal/conflict"
	"selfrepair/agent/internal/redact"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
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
