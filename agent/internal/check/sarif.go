package check

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

type sarifArtifact struct {
	URI       string
	URIBaseID string
	Index     *int
}

type sarifRegion struct {
	StartLine, StartColumn, EndLine, EndColumn int
	CharOffset, ByteOffset                     *int
	CharLength, ByteLength                     int
}

type sarifRun struct {
	Tool               sarifTool
	Invocations        []struct{ ExecutionSuccessful *bool }
	ColumnKind         string
	OriginalURIBaseIDs map[string]sarifArtifact
	Artifacts          []struct{ Location sarifArtifact }
	Results            []sarifResult
}

type sarifResult struct {
	RuleID, Level, Kind string
	BaselineState       string
	RuleIndex           *int
	Rule                struct {
		ID            string
		Index         *int
		ToolComponent struct{ Index *int }
	}
	Message      sarifMessage
	Suppressions []sarifSuppression
	Locations    []struct {
		PhysicalLocation struct {
			ArtifactLocation sarifArtifact
			Region           sarifRegion
		}
	}
	Fixes []struct {
		Description     struct{ Text string }
		ArtifactChanges []struct {
			ArtifactLocation sarifArtifact
			Replacements     []struct {
				DeletedRegion   sarifRegion
				InsertedContent struct{ Text string }
			}
		}
	}
}

// ReadSARIF adds the results of a SARIF 2.1 log, with their fixes. Many tools
// exit with 0 once they have written one, so a result of level "error" fails the check.
func ReadSARIF(s *Session, report string, found *Findings) error {
	var log struct{ Runs []sarifRun }
	if err := json.NewDecoder(strings.NewReader(report[max(strings.IndexByte(report, '{'), 0):])).Decode(&log); err != nil {
		return fmt.Errorf("its report is not SARIF (%w)", err)
	} else if log.Runs == nil {
		return errors.New("its report is JSON with no SARIF runs")
	}
	for _, run := range log.Runs {
		for _, call := range run.Invocations {
			found.Failed = found.Failed || call.ExecutionSuccessful != nil && !*call.ExecutionSuccessful
		}
		for _, r := range run.Results {
			if r = run.Tool.complete(r); r.stands() {
				found.Failed = found.Failed || r.Level == "error"
				found.Add(run.problem(s, r))
			}
		}
	}
	return nil
}

func (run sarifRun) problem(s *Session, r sarifResult) problem.Problem {
	p := problem.Problem{Code: r.RuleID, Message: s.ToUserPaths(cmp.Or(r.Message.Text, r.RuleID)), Severity: problem.Warning}
	if r.Level == "error" {
		p.Severity = problem.Error
	}
	if len(r.Locations) > 0 {
		at := r.Locations[0].PhysicalLocation
		if p.Path = run.file(s, at.ArtifactLocation); p.Path != "" {
			start, end := run.span(s.Text(p.Path), at.Region)
			p.SetRange(s.Text(p.Path), start, end)
		}
	}
	for _, suggested := range r.Fixes {
		fix := problem.Fix{Title: cmp.Or(suggested.Description.Text, "fix "+r.RuleID), Edits: map[string][]patch.Edit{}}
		for _, change := range suggested.ArtifactChanges {
			file := run.file(s, change.ArtifactLocation)
			for _, replacement := range change.Replacements {
				start, end := run.span(s.Text(file), replacement.DeletedRegion)
				fix.Edits[file] = append(fix.Edits[file], patch.Edit{Start: start, End: end, New: replacement.InsertedContent.Text})
			}
		}
		p.Fixes = append(p.Fixes, fix)
	}
	return p
}

// file returns the project's name for an artifact, or "".
func (run sarifRun) file(s *Session, a sarifArtifact) string {
	if a.URI == "" && a.Index != nil && 0 <= *a.Index && *a.Index < len(run.Artifacts) {
		a = run.Artifacts[*a.Index].Location
	}
	name := a.URI
	// A base may rest on another. The bound is for a circle of them.
	for depth := 0; depth < 8 && !strings.Contains(name, "://") && !strings.HasPrefix(name, "/"); depth++ {
		a = run.OriginalURIBaseIDs[a.URIBaseID]
		name = a.URI + name
	}
	if u, err := url.Parse(name); err == nil && u.Path != "" {
		if name = u.Path; len(name) > 2 && name[2] == ':' {
			name = name[1:] // "/C:/…"
		}
	}
	file, _ := s.Find(name)
	return file
}

func (run sarifRun) span(text string, r sarifRegion) (start, end int) {
	unit := lines.UTF16
	if run.ColumnKind == "unicodeCodePoints" {
		unit = lines.CodePoints
	}
	switch {
	case r.StartLine == 0 && r.CharOffset != nil:
		return lines.Index(text, *r.CharOffset, unit), lines.Index(text, *r.CharOffset+r.CharLength, unit)
	case r.StartLine == 0 && r.ByteOffset != nil:
		return *r.ByteOffset, *r.ByteOffset + r.ByteLength
	}
	return lines.Offset(text, r.StartLine, r.StartColumn, unit), lines.Offset(text, cmp.Or(r.EndLine, r.StartLine), cmp.Or(r.EndColumn, len(text)+1), unit)
}
