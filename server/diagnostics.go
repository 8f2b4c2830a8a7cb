package server

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/safefile"
	"selfrepair/server/internal/documents"
)

const (
	source = "selfrepair"
	// maxPerFile is the most diagnostics that one file gets.
	maxPerFile = 500
)

// shown is a problem, and where the editor was told that it is.
type shown struct {
	problem problem.Problem
	at      protocol.Range
	// asked is set for a problem that only a check which waits to be asked for can see.
	asked bool
	// dated is set for such a problem once files have changed since that check ran.
	dated bool
}

// message is never empty: VS Code would drop all of the file's diagnostics.
func (sh shown) message() string {
	text := cmp.Or(escapeLinks(sh.problem.Message), "failed")
	if sh.dated {
		text += " (not run since your last change)"
	}
	return text
}

func (sh shown) diagnostic() protocol.Diagnostic {
	d := protocol.Diagnostic{Range: sh.at, Severity: protocol.DiagnosticSeverityError, Source: protocol.NewOptional(source),
		Code: protocol.String(escapeLinks(cmp.Or(sh.problem.Code, sh.problem.Check))), Message: protocol.String(sh.message())}
	if sh.problem.Severity == problem.Warning {
		d.Severity = protocol.DiagnosticSeverityWarning
	}
	return d
}

// textOf returns a file's text from texts, or else from the disk.
func textOf(path string, texts map[string]string) (text string, onDisk bool) {
	if text, ok := texts[path]; ok {
		return text, false
	}
	data, _ := safefile.Read(path)
	return string(data), true
}

// publish replaces the project's diagnostics by a report's, which was made from
// texts. Those of a check that waits to be asked for stay until it runs again.
func (p *project) publish(report *problem.Report, texts map[string]string) {
	s := p.server
	defer s.announce()
	s.publishing.Lock()
	defer s.publishing.Unlock()
	next := map[string][]shown{}
	var unchecked []string
	// A command can outlast its project, and nobody would clear what it published.
	if report != nil && p.ctx.Err() == nil {
		next, unchecked = p.place(report.Problems, texts), report.Unchecked
		for path, kept := range p.notRunAgain(report, texts) {
			next[path] = append(next[path], kept...)
		}
		for _, warning := range report.Warnings {
			s.logOnce(warning)
		}
	}
	s.mu.Lock()
	before := p.shown
	p.shown, p.unchecked = next, unchecked
	s.mu.Unlock()
	for path := range before {
		if next[path] == nil {
			p.send(path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(next)) {
		// An editor forgets the diagnostics of a file that it closes, and may be about to get them for the first time.
		if _, open := texts[path]; open || !reflect.DeepEqual(before[path], next[path]) {
			p.send(path)
		}
	}
}

// notRunAgain returns the problems on show whose checks wait to be asked for, and have no part in a report.
func (p *project) notRunAgain(report *problem.Report, texts map[string]string) map[string][]shown {
	ran := map[string]bool{}
	for _, c := range report.Checks {
		ran[c.Name] = c.Status != problem.NotRun
	}
	for _, one := range report.Problems {
		ran[one.Check] = true
	}
	kept := map[string][]shown{}
	p.server.mu.Lock()
	for path, all := range p.shown {
		for _, sh := range all {
			if sh.asked && !ran[sh.problem.Check] && p.agent.OnDemand(sh.problem.Check) {
				sh.dated = sh.dated || p.changedAt.After(p.ranAll)
				kept[path] = append(kept[path], sh)
			}
		}
	}
	p.server.mu.Unlock()
	maps.DeleteFunc(kept, func(path string, _ []shown) bool {
		_, open := texts[path]
		_, err := os.Lstat(path)
		return !open && err != nil
	})
	return kept
}

// mayBeMended reports whether typing may have cured what a background check
// found: an error anywhere, or a warning in the same file. The caller holds mu.
func (p *project) mayBeMended() bool {
	for path, all := range p.shown {
		if slices.ContainsFunc(all, func(sh shown) bool {
			return !sh.asked && !sh.problem.NotRun && (p.typedIn[path] || sh.problem.Severity != problem.Warning)
		}) {
			return true
		}
	}
	return false
}

// send publishes one file's diagnostics. The caller holds server.publishing.
func (p *project) send(path string) {
	s := p.server
	diagnostics := []protocol.Diagnostic{}
	s.mu.Lock()
	all := p.shown[path]
	for _, other := range s.projects {
		// The editor keeps one list for a file, so clearing ours must not wipe another project's.
		if len(all) == 0 {
			all = other.shown[path]
		}
	}
	for _, sh := range all {
		// The user's own language server has already marked this line.
		if !slices.ContainsFunc(s.foreign[path], func(d diagnostic) bool { return d.isError() && d.Range.Start.Line == sh.at.Start.Line }) {
			diagnostics = append(diagnostics, sh.diagnostic())
		}
	}
	s.mu.Unlock()
	_ = s.client.PublishDiagnostics(s.ctx, &protocol.PublishDiagnosticsParams{URI: s.uriOf(path, s.docs.All()), Diagnostics: diagnostics})
}

// place gives each problem a range. One with no place of its own goes on the
// first line of the document that the user last touched, or of the manifest.
func (p *project) place(problems []problem.Problem, texts map[string]string) map[string][]shown {
	s := p.server
	now := s.docs.Texts()
	s.mu.Lock()
	home, project := p.latest, p.agent
	s.mu.Unlock()
	if _, open := now[home]; !open {
		home = project.Manifest()
	}
	byFile := map[string][]problem.Problem{}
	for _, one := range problems {
		path := filepath.Join(p.root, one.Path)
		if one.Path == "" {
			path = home
		}
		if len(byFile[path]) < maxPerFile {
			byFile[path] = append(byFile[path], one)
		}
	}
	placed := map[string][]shown{}
	for path, all := range byFile {
		text, onDisk := textOf(path, texts)
		mapper := documents.NewMapper(text, onDisk)
		// The user may have typed on while the check ran.
		var shift patch.Shift
		if current, open := now[path]; open && !onDisk && current != text {
			shift = lineShift(text, current)
		}
		for _, one := range all {
			start, end := one.Start, one.End
			if one.Path == "" {
				start, end = lines.Span(text, 1)
			}
			at := shifted(mapper.Range(start, end), shift)
			placed[path] = append(placed[path], shown{problem: one, at: at, asked: project.OnDemand(one.Check)})
		}
	}
	return placed
}

// editorLines ends lines wherever LSP does, which is also at a lone "\r".
var editorLines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func lineShift(before, after string) patch.Shift {
	return patch.Change{Before: editorLines.Replace(before), After: editorLines.Replace(after)}.Shift()
}

func shifted(at protocol.Range, shift patch.Shift) protocol.Range {
	line, _ := shift.Follow(int(at.Start.Line) + 1)
	at.Start.Line, at.End.Line = uint32(line-1), uint32(line-1)+at.End.Line-at.Start.Line
	return at
}

// follow moves a file's problems with their lines, as the editor does with its
// marks, so that they still meet other tools' diagnostics and the cursor. The
// caller holds publishing.
func (s *server) follow(path, before, after string) {
	for _, p := range s.allProjects() {
		s.mu.Lock()
		all := slices.Clone(p.shown[path])
		s.mu.Unlock()
		if len(all) == 0 {
			continue
		}
		shift := lineShift(before, after)
		for i := range all {
			all[i].at = shifted(all[i].at, shift)
		}
		s.mu.Lock()
		p.shown[path] = all
		s.mu.Unlock()
	}
}

// ranAllAt notes when a command began whose failing tests are now on show.
func (p *project) ranAllAt(began time.Time) {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	p.ranAll = began
}
