package node

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// A heading is one way in which tools begin an error, before its code frame. Its pattern has the groups message
// and file, and may have line, column, level, a linter's rule, and the name that stands where the error is.
type heading struct {
	pattern *regexp.Regexp
	unit    lines.Unit
	// first is the number of a line's first column.
	first int
}

func newHeading(pattern string, unit lines.Unit, first int) heading {
	groups := strings.NewReplacer("{message}", `(?P<message>.*)`, "{file}", `(?P<file>\S.*?)`, "{at}", `(?P<line>\d+):(?P<column>\d+)`)
	return heading{regexp.MustCompile("(?m)" + groups.Replace(pattern)), unit, first}
}

// Where two headings overlap, the one that starts first counts.
var headings = []heading{
	// esbuild, as a command and as a library
	newHeading(`\[ERROR\] {message}\n\n\s+{file}:{at}:`, lines.Bytes, 0),
	newHeading(`^{file}:{at}: ERROR: {message}`, lines.Bytes, 0),
	// Rollup
	newHeading(`^(?:\[.*\] )?(?P<file>\S+) \({at}\): {message}`, lines.UTF16, 0),
	// Rolldown, its plugins, and Vite
	newHeading(`^ *\[[\w:-]+\] (?:Error: )?{message}\n *╭─\[ ?{file}:{at} ?\]`, lines.CodePoints, 1),
	newHeading(`^ *\[plugin [^\]]+\] {file}:{at}\n *\w*Error: (?:\[[^\]]+\] )?(?:.+?:\d+:\d+:? )?{message}`, lines.UTF16, 0),
	newHeading(`(?P<message>\w+ failed to resolve import (?P<name>"[^"]+") from "{file}"\.)`, lines.UTF16, 0),
	// Babel
	newHeading(`SyntaxError: (?P<file>.+?\.\w+): {message} \({at}\)`, lines.UTF16, 0),
	// Node
	newHeading(`^(?:file://)?{file}:(?P<line>\d+)\n.*\n(?P<indent>[ \t]*)\^*\n+SyntaxError: {message}`, lines.UTF16, 0),
	// Astro
	newHeading(`^\[\w+\] {message}\n(?:  .*\n)*?  Location:\n +{file}:{at}$`, lines.UTF16, 0),
	// Next and svelte-check
	newHeading(`^{file}:{at}\n(?P<level>Error|Type error|Warn|Warning): {message}`, lines.Cells, 1),
	newHeading(`^{file}(?::{at})?\n(?P<message>Module not found: .*?(?P<name>'[^']+')?)$`, lines.Cells, 1),
	newHeading(`^{file}:{at}\n(?:Ecmascript file had an error|Parsing ecmascript source code failed)\n(?:[> ] .*\n)+\n{message}`, lines.Cells, 1),
	// SWC and oxlint
	newHeading(`^(?:Error:)? +(?P<level>[x×!⚠]) (?:(?P<rule>[\w-]+\([\w/-]+\)): )?{message}\n(?: +[|│].*\n)* *(?:,-|╭─)\[{file}:{at}\]`, lines.Cells, 1),
	// Biome
	newHeading(`^{file}(?::{at})? (?P<rule>[\w/]+) +(?:FIXABLE +)?━+\n\n  (?P<level>\S) {message}`, lines.CodePoints, 1),
}

var (
	parserWords = regexp.MustCompile(`^(Expected|Unexpected|Unterminated|Syntax error|Expression expected|Invalid or unexpected|` +
		`[Mm]issing (\S+ after|semicolon)|Adjacent JSX elements|Unclosed |` +
		`Element is missing end tag|Invalid end tag|Error parsing JavaScript|Interpolation end sign|(Unquoted a|A)ttribute (name|value) )`)
	// parserLabel is how a tool says that an error is its parser's, whatever the words.
	parserLabel = regexp.MustCompile(`^ *\[(PARSE_ERROR|CompilerError)\]|Parsing ecmascript source code failed|\bCssSyntaxError: `)
	// relaidLine is the first that Biome's formatter would change.
	relaidLine = regexp.MustCompile(`(?m)^ +(\d+) +│ `)
	// decoration is what tools add to a message or a file's name: a place, a source, or the part of a component.
	decoration = regexp.MustCompile(` \((\d+:\d+|ts|js|css|svelte)\)$|\?(vue|svelte|astro)&[\w&=.-]*\w`)
)

// maxBody is how much of what follows a heading belongs to it.
const maxBody = 8 << 10

// framedErrors returns the errors and warnings in some output that have a place.
func framedErrors(s *check.Session, output string) []problem.Problem {
	type match struct {
		heading
		at []int
	}
	var matches []match
	for _, h := range headings {
		for _, at := range h.pattern.FindAllStringSubmatchIndex(output, check.MaxProblems) {
			matches = append(matches, match{h, at})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.at[0], b.at[0]) })
	var found check.Findings
	read := 0
	for i, m := range matches {
		if m.at[0] < read {
			continue
		}
		end := min(m.at[1]+maxBody, len(output))
		if next := slices.IndexFunc(matches[i+1:], func(other match) bool { return other.at[0] >= m.at[1] }); next >= 0 {
			end = min(end, matches[i+1+next].at[0])
		}
		group := func(name string) string { return string(m.pattern.ExpandString(nil, "${"+name+"}", output, m.at)) }
		if p, ok := m.problem(s, group, output[m.at[0]:end]); ok {
			found.AddOnce(p)
			read = m.at[1]
		}
	}
	return found.Problems
}

// problem makes one of a heading's groups and all that the tool said about it.
func (h heading) problem(s *check.Session, group func(name string) string, said string) (problem.Problem, bool) {
	file, ok := findFromAbove(s, decoration.ReplaceAllString(group("file"), ""))
	if !ok || group("level") == "i" || group("level") == "ℹ" {
		return problem.Problem{}, false
	}
	p := problem.Problem{Path: file, Code: cmp.Or(group("rule"), "compile"),
		Message: s.ToUserPaths(decoration.ReplaceAllString(group("message"), "")), Detail: s.ToUserPaths(strings.Clone(said))}
	text, marks, first := s.Text(file), marksIn(said), h.first
	// Vue prints no frame for a template, where it counts from 1.
	if len(marks) == 0 && path.Ext(file) == ".vue" {
		first = 1
	}
	unit := h.unit
	if unit == lines.Cells {
		unit = lines.UTF16 // the nearest guess, where there is no frame
	}
	line := group("line")
	if m := relaidLine.FindStringSubmatch(said); line == "" && m != nil {
		line = m[1]
	}
	p.SetSpan(text, unit, max(number(line), 1), number(group("column"))+len(group("indent"))+1-first, 0, 0)
	if len(marks) == 0 && group("name") != "" {
		marks = []mark{{text: group("name"), source: "import from"}}
	}
	placeOnMark(&p, text, marks, h.unit == lines.Cells)
	switch level := group("level"); {
	case slices.Contains([]string{"!", "⚠", "Warn", "Warning"}, level):
		p.Severity = problem.Warning
	case p.Code == "parse", parserLabel.MatchString(said),
		p.Code == "compile" && level != "Type error" && parserWords.MatchString(p.Message) && !argumentCount.MatchString(p.Message):
		setUnparsed(&p)
	}
	setSvelteCode(&p, said)
	return p, true
}

// findFromAbove is Find for tools that may name a file from the root of its workspace, as Turbopack does.
func findFromAbove(s *check.Session, name string) (string, bool) {
	for _, dir := range toolchain.Upwards(s.Path(s.Check.Dir)) {
		if file, ok := s.Resolve(toolchain.Absolute(dir, name)); ok {
			return file, true
		}
	}
	return s.Find(name)
}

var argumentCount = regexp.MustCompile(`^Expected .*arguments?, but got`)
