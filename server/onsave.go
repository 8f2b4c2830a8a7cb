package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"selfrepair/agent"
	"selfrepair/internal/journal"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// saves is a project's state for repair on save. server.mu guards it.
type saves struct {
	// unanswered holds the files saved since the last repair on save.
	unanswered map[string]save
	// ownEdits holds the wording of each file as our last edit left it.
	ownEdits map[string]wording
	applied  []appliedFix
	prepared *prepared
}

// A save is the text that a file was saved with, and whether the editor did it by itself.
type save struct {
	text      string
	automatic bool
}

// checked is a background check: its report, and the buffers that it saw.
type checked struct {
	report *problem.Report
	texts  map[string]string
}

// prepared is a verified fix that waits for the lightbulb.
type prepared struct {
	*agent.Prepared
	checked
	// cures are the report's problems that it makes go away.
	cures []problem.Problem
}

// outlasts reports whether the fix is still worth offering after a check. Typing leaves it so while its problems remain.
func (f *prepared) outlasts(c checked, why cause) bool {
	remain := map[problem.ID]bool{}
	for _, one := range c.report.Problems {
		remain[one.ID()] = true
	}
	gone := slices.ContainsFunc(f.cures, func(one problem.Problem) bool { return !remain[one.ID()] })
	return f.report == c.report || why == edited && !gone
}

// A wording is a text's words in any order, which a formatter does not change.
type wording [sha256.Size]byte

func wordingOf(text string) wording {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slices.Sort(words)
	return sha256.Sum256(fmt.Append(nil, words))
}

// noteSave records a save. The caller holds mu.
func (p *project) noteSave(path string, one save) {
	if p.unanswered == nil {
		p.unanswered = map[string]save{}
	}
	// Under the same lock, so that an older check cannot strike this save off as answered.
	if p.interrupt != nil {
		p.interrupt()
	}
	if p.unanswered[path] = one; !one.automatic {
		p.typed = time.Time{} // whoever saves has paused
	}
}

func (p *project) noteApplied(change patch.Patch) {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	p.prepared, p.ownEdits = nil, map[string]wording{}
	for _, c := range change {
		p.ownEdits[filepath.Join(p.root, c.Path)] = wordingOf(c.After)
	}
	p.applied = append(p.applied[max(len(p.applied)-4, 0):], appliedFix{patch: change, at: time.Now()})
}

// afterCheck answers the saves behind a background check: it prepares a fix, and
// applies it where the settings and the fix allow.
func (p *project) afterCheck(ctx context.Context, project *agent.Project, c checked, why cause) {
	s, settings := p.server, project.Settings().Repair
	s.mu.Lock()
	saved := maps.Clone(p.unanswered)
	if p.prepared != nil && !p.prepared.outlasts(c, why) || settings.OnSave == "off" {
		p.prepared = nil
	}
	if c.report.Green() {
		p.ownEdits = nil
	}
	own := maps.Clone(p.ownEdits)
	s.mu.Unlock()

	theirs := slices.ContainsFunc(slices.Collect(maps.Keys(saved)), func(path string) bool { return own[path] != wordingOf(c.texts[path]) })
	undone := p.standsUndone(c.texts)
	var fix *prepared
	if theirs && !c.report.Green() && settings.OnSave != "off" {
		fix = p.prepare(ctx, project, c, undone)
	}
	s.mu.Lock()
	// A newer save has superseded this one, and gets its own answer.
	superseded := ctx.Err() != nil
	if !superseded {
		p.unanswered, p.prepared = nil, cmp.Or(fix, p.prepared)
	}
	s.mu.Unlock()
	automatic := slices.ContainsFunc(slices.Collect(maps.Values(saved)), func(one save) bool { return one.automatic })
	if fix != nil && !superseded && settings.OnSave == "apply" && !automatic && !undone && fix.Unobtrusive() {
		p.applyUnasked(ctx, project, fix, saved)
	}
}

// prepare looks for a fix for all that a check found, or else for the part that can be fixed.
func (p *project) prepare(ctx context.Context, project *agent.Project, c checked, noModel bool) *prepared {
	buffers := func() map[string]string { return c.texts }
	request := agent.Request{EditorModel: p.server.editorModel(project), QuickFixes: p.server.lender(project)}
	request.MaxTokens = p.server.tokensLeftForSaves(project)
	request.NoModel = noModel || request.MaxTokens <= 0
	fix := project.Prepare(ctx, request, buffers)
	cured := func() (problems []problem.Problem) {
		for i, at := range problem.Follow(c.report.Problems, fix.Result.Remaining, fix.Result.Patch.Shifts(), nil) {
			if at < 0 {
				problems = append(problems, c.report.Problems[i])
			}
		}
		return problems
	}
	// A fix that leaves only old problems is offered as it is.
	if fix.Result.Sound() {
		return &prepared{fix, c, cured()}
	}
	request.Goal.Problems = cured()
	if fix.Result.Outcome == run.Partial && len(request.Goal.Problems) > 0 {
		request.NoModel = true
		fix = project.Prepare(ctx, request, buffers)
	}
	if fix.Result.Outcome == run.Error {
		p.server.logOnce("repair on save: " + fix.Result.Headline())
	}
	if fix.Result.Outcome != run.Fixed {
		return nil
	}
	return &prepared{fix, c, cured()}
}

// tokensLeftForSaves goes by the run records, so the cap holds across editors and restarts.
func (s *server) tokensLeftForSaves(project *agent.Project) int {
	settings := project.Settings()
	if !settings.Repair.OnSaveModel || settings.Model.Name == "" {
		return 0
	}
	left := settings.Repair.OnSaveTokensPerHour
	records, _ := journal.In(s.dirs.State).List(-1, func(r *journal.Record) bool { return r.Background && time.Since(r.Started) < time.Hour })
	for _, r := range records {
		left -= r.Result.Tokens.Total()
	}
	return left
}

// applyUnasked delivers a fix to files that were just saved, if nothing has been typed since.
func (p *project) applyUnasked(ctx context.Context, project *agent.Project, fix *prepared, saved map[string]save) {
	for _, c := range fix.Result.Patch {
		path := filepath.Join(p.root, c.Path)
		checked, _ := textOf(path, fix.texts)
		if one, ok := saved[path]; !ok || one.text != checked {
			return
		}
	}
	untyped := func() bool { return maps.Equal(p.server.docs.Texts(), fix.texts) }
	if project.Settings().Repair.Apply == "preview" || !untyped() || !p.claim(fix) {
		return
	}
	result := fix.Deliver(ctx, agent.Host{
		Buffers: func() map[string]string { return fix.texts },
		// Text that changes now is the user's to finish, so there is no second try.
		Approve: func(_ context.Context, result run.Result) bool {
			return result.CheckRuns == fix.Result.CheckRuns && result.Diff == fix.Result.Diff && result.Sure() && untyped()
		},
		Apply: func(ctx context.Context, result run.Result) error { return p.deliver(ctx, project, result) },
	})
	if result.Applied {
		p.showResult(result, maps.Clone(fix.texts), time.Now())
		p.report(result)
	}
}

// claim takes a prepared fix, so that it is delivered only once.
func (p *project) claim(fix *prepared) bool {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	ours := fix != nil && p.prepared == fix
	if ours {
		p.prepared = nil
	}
	return ours
}

// preparedFor returns the prepared fix if it cures all of the diagnostics. The caller holds mu.
func (p *project) preparedFor(path string, diagnostics []diagnostic) *prepared {
	if p.prepared == nil || len(diagnostics) == 0 {
		return nil
	}
	for _, d := range diagnostics {
		if !slices.ContainsFunc(p.shown[path], func(sh shown) bool {
			same := sh.message() == d.Message || d.Source != source && sh.at.Start.Line == d.Range.Start.Line
			return same && slices.ContainsFunc(p.prepared.cures, func(cured problem.Problem) bool { return cured.ID() == sh.problem.ID() })
		}) {
			return nil
		}
	}
	return p.prepared
}

// takePrepared claims the fix that a command asks for, or returns nil.
func (p *project) takePrepared(path string, arg argument) *prepared {
	p.server.mu.Lock()
	fix := p.preparedFor(path, arg.Diagnostics)
	if arg.Scope == changeScope {
		fix = p.prepared
	}
	p.server.mu.Unlock()
	if !p.claim(fix) {
		return nil
	}
	return fix
}
