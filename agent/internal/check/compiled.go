package check

import (
	"selfrepair/internal/problem"
)

// RecordCompiled notes how far a compiler got with each unit, from the problems
// found so far. A unit with a parse error has not reached its stage, so what
// shows once it parses is not held against a patch. Units without a problem get
// the status clean: Passed, or NotRun where the tool does not say what it reached.
func (f *Findings) RecordCompiled(stage problem.Stage, units []string, clean problem.Status) {
	failed, unparsed := map[string]bool{}, map[string]bool{}
	for _, p := range f.Problems {
		failed[p.Unit] = failed[p.Unit] || p.Stage != problem.Test
		unparsed[p.Unit] = unparsed[p.Unit] || p.Stage == problem.Syntax
	}
	for _, unit := range units {
		switch {
		case unparsed[unit]:
			f.Record(problem.Syntax, unit, "", problem.Failed)
		case failed[unit]:
			f.Record(problem.Syntax, unit, "", problem.Passed)
			f.Record(stage, unit, "", problem.Failed)
		default:
			f.Record(problem.Syntax, unit, "", clean)
			f.Record(stage, unit, "", clean)
		}
	}
}

// Conclude takes a command's exit as the check's result. The check as a whole
// becomes a unit, so that a run which named no others can be compared with one that does.
func (f *Findings) Conclude(stage problem.Stage, exit Exit) {
	f.Failed, f.Cut, f.Log = exit.Code != 0, f.Cut || exit.Cut, exit.Log
	if f.Record(stage, "", "", problem.Passed); f.Failed {
		f.Record(stage, "", "", problem.Failed)
	}
}

// An identity is the same for a problem that a tool has reported twice.
type identity struct {
	path, message string
	start         int
}

// AddOnce is Add for tools that repeat themselves, as when one file is compiled twice.
func (f *Findings) AddOnce(p problem.Problem) {
	if f.added == nil {
		f.added = map[identity]bool{}
	}
	if id := (identity{p.Path, p.Message, p.Start}); len(f.Problems) < MaxProblems && !f.added[id] {
		f.added[id] = true
		f.Add(p)
	}
}
