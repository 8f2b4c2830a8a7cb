package server

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/run"
)

// fewLines is the largest patch of a model's that is applied without a preview.
const fewLines = 6

func needsPreview(result run.Result, apply string) bool {
	small := len(result.Patch) == 1 && !result.Patch[0].Created && result.Patch.Size() <= fewLines
	return apply == "preview" || !result.Sure() || !result.ByRules && !small
}

// A review is what the user has accepted in one run.
type review struct {
	project *project
	// apply is the setting repair.apply.
	apply string
	// shown is the result that they last accepted, and accepted the files of its patch that they chose.
	shown    run.Result
	accepted patch.Patch
}

// approve shows a result's patch first if it needs that.
func (r *review) approve(ctx context.Context, result run.Result) bool {
	accepted := result.Patch
	if !r.covers(result) && needsPreview(result, r.apply) {
		if accepted = r.project.preview(ctx, result); len(accepted) == 0 {
			return false
		}
	}
	r.shown, r.accepted = result, accepted
	return true
}

func (r *review) wanted() []string { return r.accepted.Paths() }

// covers reports whether a result has the edits that were accepted, in text that may have moved on,
// and nothing new speaks against it. Whoever chose a part knows that it may not fix everything.
func (r *review) covers(result run.Result) bool {
	sameEdits := slices.EqualFunc(r.accepted, result.Patch, func(was, now patch.Change) bool {
		carried, fits := was.Carry(now.Before)
		return was.Path == now.Path && fits && carried.After == now.After
	})
	expected := result.Outcome == r.shown.Outcome || result.Outcome == run.Partial && len(r.accepted) < len(r.shown.Patch)
	newDoubt := slices.ContainsFunc(result.Doubts, func(doubt string) bool { return !slices.Contains(r.shown.Doubts, doubt) })
	return sameEdits && expected && !newDoubt
}

// preview asks the user, with the editor's own diff view or else with a message, and returns what they accept.
func (p *project) preview(ctx context.Context, result run.Result) patch.Patch {
	s := p.server
	if !s.editor.Preview {
		question := strings.Join(append([]string{"Self-repair: apply this? " + result.Line()}, result.Doubts...), "\n")
		if s.confirm(ctx, question+"\n\n"+lines.Clip(result.Diff, 3000), "Apply", "Reject") {
			return result.Patch
		}
		return nil
	}
	var answer struct {
		Accepted bool
		Paths    []string
	}
	params := previewParams{result.RunID, escapeLinks(result.Line()), result.Outcome, escapeAll(result.Doubts),
		result.Diff, p.filesOf(result.Patch, true)}
	if protocol.Call(ctx, s.conn, "selfrepair/preview", params, &answer) != nil || !answer.Accepted {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(result.Patch), func(c patch.Change) bool {
		return answer.Paths != nil && !slices.Contains(answer.Paths, c.Path)
	})
}
