package upgrade

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
)

var (
	versionHeading = regexp.MustCompile(`^(#+ .{0,40}?|(?i:version |release )?\[?)v?(\d+\.\d+(?:\.\d+)?(?:-[\w.]+)?)\b`)
	guideFile      = regexp.MustCompile(`(?i)migrat|upgrad`)
	breaking       = regexp.MustCompile(`(?i)(^|[^\w-])(breaking|major changes|removed|renamed?|no longer)\b`)
	linkTarget     = regexp.MustCompile(`\]\(http[^)\s]*\)`)
	entryStart     = regexp.MustCompile(`^(#|\s{0,2}([-*+]|\d+\.) )`)
)

// changes returns the package's guides to upgrading, and the part of its changelog between the two versions.
func (l *library) changes() string {
	if l.upgrade == nil {
		return ""
	}
	var out strings.Builder
	notes := l.now().notes
	for _, file := range slices.Sorted(maps.Keys(notes)) {
		if guideFile.MatchString(file) {
			// One that is named for a version is for that one.
			last := digits.FindAllString(file, -1)
			if len(last) == 0 || last[len(last)-1] == digits.FindString(l.Version) {
				out.WriteString(notes[file] + "\n")
			}
		} else {
			out.WriteString(between(notes[file], l.upgrade.Was.Version, l.Version))
		}
	}
	return out.String()
}

var digits = regexp.MustCompile(`\d+`)

// between returns the sections of a changelog for the versions after one and up to another.
func between(log, from, to string) string {
	var out strings.Builder
	inside := false
	for line := range strings.Lines(log) {
		if m := versionHeading.FindStringSubmatch(line); m != nil {
			inside = toolchain.CompareVersions(m[2], from) > 0 && toolchain.CompareVersions(m[2], to) <= 0
		}
		if inside {
			out.WriteString(line)
		}
	}
	return out.String()
}

// telling returns as much of some notes as fits, in their order: first the entries that have the most of
// some names, then those that tell of a break, then the rest.
func telling(notes string, names []string, budget int) string {
	var entries []string
	notes = linkTarget.ReplaceAllString(notes, "]")
	for line := range strings.Lines(notes) {
		if len(entries) == 0 || entryStart.MatchString(line) && !strings.HasPrefix(entries[len(entries)-1], "#") ||
			line[0] == '#' {
			entries = append(entries, "")
		}
		if last := &entries[len(entries)-1]; strings.TrimSpace(line) != "" && len(*last) < budget/4 {
			*last += lines.Clip(strings.TrimRight(line, "\n"), 300) + "\n"
		}
	}
	order, score := make([]int, len(entries)), make([]int, len(entries))
	for i, entry := range entries {
		words := namePattern.FindAllString(entry, -1)
		for _, name := range names {
			if slices.Contains(words, name) {
				score[i] += 2
			}
		}
		if order[i] = i; breaking.MatchString(entry) {
			score[i]++
		}
	}
	// The release that broke things is the first after the old version, and so the last in the file.
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(score[b], score[a]), cmp.Compare(b, a)) })
	whole := len(notes) <= budget
	for _, i := range order {
		if len(entries[i]) > budget || score[i] == 0 && !whole {
			entries[i] = ""
		}
		budget -= len(entries[i])
	}
	return strings.Join(entries, "")
}
