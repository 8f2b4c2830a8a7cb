package conflict

import (
	"context"
	"maps"
	"slices"
	"strings"

	"selfrepair/agent/internal/git"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// A File is one with conflicts.
type File struct {
	Path, Text string
	// Base, Ours and Theirs are whole. Both sides have all that git could merge, and all that the user has done since.
	Base, Ours, Theirs string
	// HasBase is set if the base is known. It is empty for a file that both sides have made.
	HasBase  bool
	Disputes []Dispute
	Problems []problem.Problem
}

// A Dispute is some regions, and the lines between and round them that either side has changed too.
// Git narrows its regions to the lines that differ, and those alone have no place in the base.
type Dispute struct {
	// Start and End are its bytes in the file.
	Start, End int
	Regions    []Region
	// From is its first line in the base, and the hunks are each side's, in the lines of the whole files.
	From                 int
	OurHunks, TheirHunks []Hunk
	Base, Ours, Theirs   string
}

// Of returns the files of a tree that some problems are conflicts in, with the bases that git has kept for them.
func Of(ctx context.Context, tree *shadow.Tree, problems []problem.Problem) (files []File) {
	byPath := map[string][]problem.Problem{}
	for _, p := range problems {
		if p.Category == problem.MergeConflict {
			byPath[p.Path] = append(byPath[p.Path], p)
		}
	}
	if len(byPath) == 0 {
		return nil
	}
	paths := slices.Sorted(maps.Keys(byPath))
	bases := git.Bases(ctx, tree.Root(), paths)
	for _, path := range paths {
		text, _ := tree.Read(path)
		base, known := bases[path]
		f := NewFile(path, text, base, known)
		f.Problems = byPath[path]
		files = append(files, f)
	}
	return files
}

// NewFile reads a text. Without a base, it takes the one between the markers, if there is one.
func NewFile(path, text, base string, hasBase bool) File {
	regions := NewRegions(text, base)
	f := File{Path: path, Text: text, HasBase: hasBase,
		Ours: taking(text, regions, ourSide), Theirs: taking(text, regions, theirSide)}
	if f.Base = base; !hasBase && !slices.ContainsFunc(regions, func(r Region) bool { return !r.HasBase }) {
		f.Base, f.HasBase = taking(text, regions, func(r Region) string { return r.Base }), true
	}
	if strings.Contains(text, "\r\n") && !strings.Contains(f.Base, "\r\n") {
		f.Base = lines.WithEnd(f.Base, "\r\n") // git converts them at a checkout
	}
	if f.HasBase && f.Base != "" {
		f.Disputes = f.disputes(regions)
		return f
	}
	for _, r := range regions {
		d := Dispute{Start: r.Start, End: r.End, Regions: []Region{r}, Ours: r.Ours, Theirs: r.Theirs}
		// Each side has added all of its lines, or else nothing says which has.
		if f.HasBase {
			at := func(side func(Region) string) int {
				return strings.Count(taking(text[:r.Start], regions[:len(f.Disputes)], side), "\n")
			}
			d.OurHunks = []Hunk{{At: at(ourSide), Lines: lines.Split(r.Ours)}}
			d.TheirHunks = []Hunk{{At: at(theirSide), Lines: lines.Split(r.Theirs)}}
		}
		f.Disputes = append(f.Disputes, d)
	}
	return f
}

// An anchor is a line of the file that is the same line of the base on both sides.
type anchor struct {
	// start and end are its bytes, and base, ours and theirs its line in each version.
	start, end, base, ours, theirs int
}

// disputes widens each region to the anchors round it.
func (f File) disputes(regions []Region) (all []Dispute) {
	base, ours, theirs := lines.Split(f.Base), lines.Split(f.Ours), lines.Split(f.Theirs)
	ourHunks, theirHunks := hunks(f.Base, f.Ours), hunks(f.Base, f.Theirs)
	ourLines, theirLines := baseLines(ourHunks, len(ours)), baseLines(theirHunks, len(theirs))
	last, open := anchor{base: -1, ours: -1, theirs: -1}, []Region(nil)
	reach := func(next anchor) {
		if len(open) > 0 {
			between := func(text []string, from, to int) string { return strings.Join(text[from+1:to], "") }
			outside := func(h Hunk) bool { return h.From <= last.base || h.To > next.base }
			all = append(all, Dispute{Start: last.end, End: next.start, Regions: open, From: last.base + 1,
				OurHunks:   slices.DeleteFunc(slices.Clone(ourHunks), outside),
				TheirHunks: slices.DeleteFunc(slices.Clone(theirHunks), outside),
				Base:       between(base, last.base, next.base),
				Ours:       between(ours, last.ours, next.ours), Theirs: between(theirs, last.theirs, next.theirs)})
		}
		last, open = next, nil
	}
	for at, o, t := 0, 0, 0; at < len(f.Text); {
		line, _, ended := strings.Cut(f.Text[at:], "\n")
		end := at + len(line)
		if ended {
			end++
		}
		if len(regions) > 0 && regions[0].Start < end {
			r := regions[0]
			open, regions, at = append(open, r), regions[1:], r.End
			o, t = o+strings.Count(r.Ours, "\n"), t+strings.Count(r.Theirs, "\n")
			continue
		}
		if ourLines[o] >= 0 && ourLines[o] == theirLines[t] {
			reach(anchor{at, end, ourLines[o], o, t})
		}
		at, o, t = end, o+1, t+1
	}
	reach(anchor{len(f.Text), len(f.Text), len(base), len(ours), len(theirs)})
	return all
}

// baseLines returns the line of the base that each of a side's is, or -1.
func baseLines(hunks []Hunk, length int) []int {
	all, base := make([]int, 0, length), 0
	for _, h := range append(slices.Clip(hunks), Hunk{At: length}) {
		for ; len(all) < h.At; base++ {
			all = append(all, base)
		}
		all, base = append(all, slices.Repeat([]int{-1}, len(h.Lines))...), h.To
	}
	return all
}
