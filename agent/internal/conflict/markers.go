// Package conflict reads what git leaves in a file that it could not merge, and finds the three versions of each part.
package conflict

import (
	"path"
	"slices"
	"strings"

	"selfrepair/internal/lines"
)

// A Region is the lines from one opening marker to its closing one.
type Region struct {
	// Start and End are its bytes, with the markers.
	Start, End int
	// Base is known only in the styles diff3 and zdiff3.
	Ours, Base, Theirs string
	HasBase            bool
	// Labels are what git calls the two sides.
	OurLabel, TheirLabel string
	// Unclear is set if a line of the text looks like the marker between the sides.
	Unclear bool
}

// shortestMarker is git's usual length. A repository may ask for longer ones.
const shortestMarker = 7

// Marker returns the character, the length and the label of a line that is a marker. For any other the length is 0.
func Marker(line string) (char byte, length int, label string) {
	line = strings.TrimRight(strings.TrimPrefix(line, lines.BOM), "\r\n")
	if line == "" || !strings.Contains("<|=>", line[:1]) {
		return 0, 0, ""
	}
	rest := strings.TrimLeft(line, line[:1])
	length = len(line) - len(rest)
	if length < shortestMarker || rest != "" && (rest[0] != ' ' || line[0] == '=') {
		return 0, 0, ""
	}
	return line[0], length, strings.TrimSpace(rest)
}

// Regions returns those of a text, in order.
func Regions(text string) (all []Region) {
	if !strings.Contains(text, strings.Repeat("<", shortestMarker)) {
		return nil
	}
	var r Region
	// side is the one that is being read, since the offset from.
	var side *string
	at, from, size := 0, 0, 0
	for line := range strings.Lines(text) {
		char, length, label := Marker(line)
		start := at
		at += len(line)
		switch {
		case char == '<' && (side == nil || length == size):
			r = Region{Start: at - len(strings.TrimPrefix(line, lines.BOM)), OurLabel: label}
			side, from, size = &r.Ours, at, length
		case side == nil || length != size:
		case char == '|' && side == &r.Ours:
			r.Ours, r.HasBase, side, from = text[from:start], true, &r.Base, at
		case char == '=' && side == &r.Theirs:
			r.Unclear = true
		case char == '=':
			*side, side, from = text[from:start], &r.Theirs, at
		case char == '>' && side == &r.Theirs:
			r.Theirs, r.TheirLabel, r.End = text[from:start], label, at
			all, side = append(all, r), nil
		}
	}
	return all
}

// NewRegions leaves out those that the base has too. They are the file's own text, such as an example or a test's data.
func NewRegions(text, base string) []Region {
	base = lines.WithEnd(base, "\n")
	return slices.DeleteFunc(Regions(text), func(r Region) bool {
		return strings.Contains(base, lines.WithEnd(text[r.Start:r.End], "\n"))
	})
}

// Strays returns the offsets of the lines that open or close no whole region, and that the base lacks.
func Strays(text, base string) (offsets []int) {
	regions, at := Regions(text), 0
	for line := range strings.Lines(text) {
		for len(regions) > 0 && regions[0].End <= at {
			regions = regions[1:]
		}
		inside := len(regions) > 0 && regions[0].Start < at+len(line)
		char, _, _ := Marker(line)
		if !inside && (char == '<' || char == '>') && !strings.Contains(base, strings.TrimSpace(line)) {
			offsets = append(offsets, at)
		}
		at += len(line)
	}
	return offsets
}

// Ours returns a text with our side in the place of each region.
func Ours(text string) string { return taking(text, Regions(text), ourSide) }

func ourSide(r Region) string   { return r.Ours }
func theirSide(r Region) string { return r.Theirs }

func taking(text string, regions []Region, side func(Region) string) string {
	var out strings.Builder
	done := 0
	for _, r := range regions {
		out.WriteString(text[done:r.Start] + side(r))
		done = r.End
	}
	return out.String() + text[done:]
}

// InLock reports whether a file is a lock file, which only its package manager can get right.
func InLock(file string) bool {
	name := path.Base(file)
	return strings.HasSuffix(name, ".lock") || strings.Contains(name, "-lock.") || name == "npm-shrinkwrap.json"
}
