package guard

import (
	"slices"

	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// mixed reviews a change to a file that holds both code and its tests, each part by its own rules.
func (r *review) mixed() {
	inTests, inCode := r.splitHunks()
	if len(inTests) == 0 {
		r.source()
		return
	}
	part := func(hunks []patch.Edit) *review {
		only := *r
		only.After, _ = patch.Apply(r.Before, hunks) // the hunks of one change never overlap
		only.diff = newDiff(only.Change, r.language)
		return &only
	}
	tests := part(inTests)
	// An error in the code opens no test to edits. A parser may report one far from its cause.
	regions := r.before.tests()
	tests.here = slices.DeleteFunc(slices.Clone(r.here), func(p problem.Problem) bool {
		return p.Stage != problem.Syntax && !regions.Touch(lines.Span(r.Before, p.Line))
	})
	tests.test()
	part(inCode).source()
}

// splitHunks sorts a change's hunks by whether they alter, add or remove a test inside the file.
func (d diff) splitHunks() (inTests, inCode []patch.Edit) {
	before, after, moved := d.before.tests(), d.after.tests(), 0
	for _, h := range d.hunks() {
		if before.Touch(h.Start, h.End) || after.Touch(h.Start+moved, h.Start+moved+len(h.New)) {
			inTests = append(inTests, h)
		} else {
			inCode = append(inCode, h)
		}
		moved += len(h.New) - (h.End - h.Start)
	}
	return inTests, inCode
}
