package project

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// realShare is the part of the source files from which a result says that no check reads them.
const realShare = 0.1

// notOwnSource matches what no check is expected to read: tools' folders, tests' data and minified libraries.
var notOwnSource = regexp.MustCompile(`(^|/)(\.[^/]*|testdata|test[-_]data|fixtures)/|\.min\.js$`)

// noteUnchecked says in a report which kinds of source file no check reads, if those are a real share of them all.
func (p *Project) noteUnchecked(tree *shadow.Tree, report *problem.Report) {
	checks := p.checks
	if p.focus != nil {
		checks = p.focus.whole.checks
	}
	var source, unread []string
	for _, file := range tree.Paths() {
		if toolchain.LanguageName(file) == "" {
			continue
		}
		source = append(source, file)
		if !slices.ContainsFunc(checks, func(c check.Check) bool { return reads(c, file) }) {
			unread = append(unread, file)
		}
	}
	foreign := func(file string) bool { return toolchain.Vendored(file) || notOwnSource.MatchString(file) }
	if unread = slices.DeleteFunc(unread, foreign); len(unread) == 0 {
		return
	}
	source = slices.DeleteFunc(source, foreign)
	if float64(len(unread)) < realShare*float64(len(source)) {
		return
	}
	counts := map[string]int{}
	for _, file := range unread {
		counts[path.Ext(file)]++
	}
	report.Unchecked = slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(report.Unchecked, func(a, b string) int { return counts[b] - counts[a] })
	var kinds []string
	for _, extension := range report.Unchecked {
		kinds = append(kinds, fmt.Sprintf("%s (%s)", toolchain.LanguageName(extension), extension))
	}
	// It gives no counts, so that a run which adds a file does not say it twice.
	report.Warnings = slices.Insert(report.Warnings, 0, fmt.Sprintf(
		"no check is known to read the source in %s, so this result says nothing of it; "+
			"name checks that do with --check or [[check]]", lines.Some(kinds, ", ")))
}

func reads(c check.Check, file string) bool {
	if c.Reads == nil && c.Group == "" {
		return true // a command of the user's may reach out of its folder
	}
	inside := c.Dir == "." || c.Dir == "" || strings.HasPrefix(file, c.Dir) && strings.HasPrefix(file[len(c.Dir):], "/")
	return inside && (c.Reads == nil || slices.Contains(c.Reads, path.Ext(file)))
}
