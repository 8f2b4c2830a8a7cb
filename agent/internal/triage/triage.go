// Package triage recognises failures that no edit to the source can cure, so
// that no model is asked about them.
package triage

import (
	"regexp"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// The patterns are the operating system's and the tools' own wordings, with
// their punctuation, so that a test which only talks about them does not match.
var causes = []struct {
	pattern *regexp.Regexp
	cure    string
}{
	{regexp.MustCompile(`(?i)no space left on device|disk quota exceeded|\bENOSPC\b|not enough space on the disk`),
		"The disk is full. Free some space"},
	{regexp.MustCompile(`(?i)(:|\]|^) ?address already in use|\bEADDRINUSE\b|only one usage of each socket address`),
		"A port that the check needs is busy. Stop whatever holds it"},
	{regexp.MustCompile(`(?i)(:|\]|^) ?connection refused|\bECONNREFUSED\b|actively refused it|failed to connect to \S+ port`),
		"A connection was refused. Start the service that the check needs"},
	{regexp.MustCompile(`(?i): no such host|network is unreachable|(could not|couldn't) resolve host|temporary failure in name resolution|name or service not known|\b(ENOTFOUND|EAI_AGAIN|ENETUNREACH)\b|dial tcp.*(i/o timeout|lookup )|module lookup disabled`),
		"The network cannot be reached. Connect, or fetch the dependencies first"},
	{regexp.MustCompile(`(?i)(:|\]|^) ?(permission denied|operation not permitted|read-only file system|access is denied)|\b(EACCES|EPERM|EROFS)\b`),
		"Permission was denied. Give your user access to that file or port"},
	{regexp.MustCompile(`(?i)command not found|^(/bin/|/usr/bin/)?(ba|da|z)?sh: .*: (not found|no such file or directory)|executable file not found|is not recognized as an internal or external command|^make.*: \S+: no such file or directory|^env: .*no such file or directory|C compiler .* not found`),
		"A tool is missing. Install it, or start your editor with it on PATH"},
	{regexp.MustCompile(`updates to go\.mod needed|missing go\.sum entry|inconsistent vendoring|requires go >= |toolchain not available|replacement directory \S+ does not exist`),
		"A dependency or toolchain is missing or out of step. Bring it up to date with the project's own tools"},
}

var (
	// side finds the words that introduce what a test expected (the group) and what it got.
	side = regexp.MustCompile(`(?i)\b(?:(want(?:ed|s)?|expect(?:ed|ing|s)?|should)|got|but|received|actual)\b`)
	// wantsText finds a test that compares wordings.
	wantsText = regexp.MustCompile(`(?i)\b(want(ed)?|expected):? "[^"]`)
)

// aboutCode reports whether the match at line[start:end] is only talked about:
// by a test that expected it, or by a compiler that quotes the source.
func aboutCode(p problem.Problem, line string, start, end int) bool {
	if sides := side.FindAllStringSubmatch(line[:start], -1); len(sides) > 0 && sides[len(sides)-1][1] != "" {
		return true
	}
	quoted := strings.Count(line[:start], `"`)%2 == 1
	if p.Stage == problem.Test || p.Path == "" && p.Code != "compile" {
		return quoted && wantsText.MatchString(line)
	}
	// In the source, a word such as EPERM is a name.
	return quoted && p.Code == "compile" || p.Path != "" && !strings.Contains(line[start:end], " ")
}

// Environment returns what the person should do about a problem whose cause
// lies outside the source, or "".
func Environment(p problem.Problem) string {
	if p.Code == check.CodeEnvironment {
		return "No edit to the source can cure this: " + lines.First(p.Message) + "."
	}
	if p.Code == "syntax" {
		return ""
	}
	for line := range strings.Lines(p.Message + "\n" + lines.Clip(p.Detail, 64<<10)) {
		line = strings.TrimSpace(lines.Clip(line, 1000))
		if p.Test != "" {
			line = strings.Replace(line, p.Test, "the test", 1) // a case may be named for an error
		}
		for _, cause := range causes {
			if at := cause.pattern.FindStringIndex(line); at != nil && !aboutCode(p, line, at[0], at[1]) {
				return cause.cure + ", then run selfrepair again: " + lines.Clip(line, 300)
			}
		}
	}
	return ""
}
