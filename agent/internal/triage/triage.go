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

var expectation = regexp.MustCompile(`(?i)\b(want(ed|s)?|expect(ed|ing|s)?|should)\b`)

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
		for _, cause := range causes {
			at := cause.pattern.FindStringIndex(line)
			// A test that expected this very error, and a compiler that quotes it, are about the code.
			if at != nil && !expectation.MatchString(line[:at[0]]) && (p.Code != "compile" || strings.Count(line[:at[0]], `"`)%2 == 0) {
				return cause.cure + ", then run selfrepair again: " + lines.Clip(line, 300)
			}
		}
	}
	return ""
}
