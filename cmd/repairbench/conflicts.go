package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	conflictRegion = regexp.MustCompile(`(?ms)^<{7} .*?^>{7} [^\n]*\n?`)
	conflictMarker = regexp.MustCompile(`(?m)^(?:[<>|]{7}(?: .*)?|={7}\r?)$`)
	// conflictEdge leaves out the middle marker, which is also how a docstring underlines a heading.
	conflictEdge = regexp.MustCompile(`(?m)^[<>]{7} `)
)

// redoMerge returns a merge as a breakage, unless it has a conflict outside the source files.
func (r repository) redoMerge(ctx context.Context, commit string, parents []string) ([]replay, error) {
	c := replay{kind: cleanMerge, commit: commit, parent: parents[0], other: parents[1]}
	out, err := r.git(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", c.parent, c.other)
	if out == "" {
		return nil, err // it also fails where there are conflicts, but then lists them after the tree
	}
	if c.files = strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")[1:]; len(c.files) > 0 {
		c.kind = conflictedMerge
	}
	if slices.ContainsFunc(c.files, func(file string) bool { return languageOf(file) == nil }) {
		return nil, nil
	}
	return []replay{c}, nil
}

// read returns some files as they are. One that is missing is empty.
func (r repository) read(files []string) tree {
	all := tree{}
	for _, file := range files {
		data, _ := os.ReadFile(filepath.Join(string(r), file))
		all[file] = string(data)
	}
	return all
}

// resolvedByAuthor reports whether each file of the merge that is checked out has markers, and the commit's has none.
func (r *replayer) resolvedByAuthor(ctx context.Context, c replay) bool {
	for file, text := range r.read(c.files) {
		theirs, err := r.git(ctx, "show", c.commit+":"+file)
		if err != nil || !conflictRegion.MatchString(text) || conflictEdge.MatchString(theirs) {
			return false
		}
	}
	return true
}

// regionCounts say what became of the conflict regions of a merge.
type regionCounts struct{ authors, otherwise, left int }

func (n regionCounts) String() string {
	return fmt.Sprintf("%d/%d/%d regions", n.authors, n.otherwise, n.left)
}

// judgeConflicts scores the conflicted files as a tool has left them. Only a resolution that is whole, and is not
// the author's, needs a check.
func (r *replayer) judgeConflicts(ctx context.Context, c replay, v versions) (replayScore, regionCounts, error) {
	score, regions := v.compareResolutions(r.read(c.files))
	if score != greenOtherwise || r.passes(ctx, r.stageFor(c)) {
		return score, regions, nil
	}
	if err := r.checkOut(ctx, c.commit, r.setup); err != nil || !r.passes(ctx, r.stageFor(c)) {
		return score, regions, err
	}
	return failsTests, regions, nil
}

func (v versions) compareResolutions(now tree) (score replayScore, n regionCounts) {
	for file, text := range now {
		l, broken, author := languageOf(file), v.broken[file], v.author[file]
		regions, shared := conflictRegion.FindAllString(broken, -1), conflictRegion.Split(broken, -1)
		unresolved := conflictEdge.MatchString(text)
		if unresolved {
			score = notFixed
		} else if l.essence(text) == l.essence(author) {
			n.authors += len(regions)
			continue
		}
		score = max(score, greenOtherwise)
		sameImports := slices.Equal(slices.Sorted(slices.Values(l.imported(text))),
			slices.Sorted(slices.Values(l.imported(author))))
		ours, theirs := between(shared, text), between(shared, author)
		for i, region := range regions {
			own, found := ours[i]
			wanted, known := theirs[i]
			sides := conflictMarker.ReplaceAllString(region, "")
			onlyImports := l.bare(strings.Join(shared, "")) ==
				l.bare(strings.Join(shared[:i+1], "")+sides+strings.Join(shared[i+1:], ""))
			switch {
			case conflictEdge.MatchString(own) || !found && unresolved:
				n.left++
			// The mark before each gives its first line a depth.
			case found && known && slices.Equal(l.laidOut(";\n"+own), l.laidOut(";\n"+wanted)),
				onlyImports && sameImports:
				n.authors++
			default:
				n.otherwise++
			}
		}
	}
	return score, n
}

// between returns what a text has in the place of each region, by the region's number, given the parts that the
// regions separate. A part that was edited is known by its lines nearest the region. Failing that, the
// region is absent.
func between(shared []string, text string) map[int]string {
	const near = 2
	lines, keys := significantLines(text)
	search := func(from int, part, edge []string) (start, end int) {
		for _, want := range [][]string{part, edge} {
			for at := from; at+len(want) <= len(keys); at++ {
				if slices.Equal(keys[at:at+len(want)], want) {
					return at, at + len(want)
				}
			}
		}
		return -1, -1
	}
	found, from := map[int]string{}, 0
	for i := range len(shared) - 1 {
		_, before := significantLines(shared[i])
		_, after := significantLines(shared[i+1])
		_, start := search(from, before, before[max(0, len(before)-near):])
		if start < 0 {
			continue
		}
		end, _ := search(start, after, after[:min(near, len(after))])
		if i == len(shared)-2 && len(keys)-len(after) >= start && slices.Equal(keys[len(keys)-len(after):], after) {
			end = len(keys) - len(after) // a short last part, such as a brace, may be inside the region too
		}
		if from = start; end >= 0 {
			found[i], from = strings.Join(lines[start:end], ""), end
		}
	}
	return found
}

// significantLines returns the lines that are not blank, as they are and without their spacing.
func significantLines(text string) (lines, keys []string) {
	for line := range strings.Lines(text) {
		if key := strings.Join(strings.Fields(line), ""); key != "" {
			lines, keys = append(lines, line), append(keys, key)
		}
	}
	return lines, keys
}

// printRegions writes a Markdown table with a row for each tool that met a conflict.
func printRegions(w io.Writer, tools []string, all []replayed) {
	head := "\n| Tool | Conflict regions | As the author | Otherwise | Left |\n|---|---|---|---|---|\n"
	for _, tool := range tools {
		var n regionCounts
		for _, s := range all {
			if s.tool == tool {
				n.authors += s.regions.authors
				n.otherwise += s.regions.otherwise
				n.left += s.regions.left
			}
		}
		if total := n.authors + n.otherwise + n.left; total > 0 {
			_, _ = fmt.Fprintf(w, "%s| %s | %d | %d | %d | %d |\n", head, tool, total, n.authors, n.otherwise, n.left)
			head = ""
		}
	}
}
