package propose

import (
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// An Origin is where a candidate came from. It keeps that all the way to the user.
type Origin int

// The origins.
const (
	Rule Origin = iota
	Tool
	Model
)

// A Candidate is one way to cure some problems.
//
// Two that claim one problem, or touch the same bytes, are rivals. The loop
// joins all others into one patch, in which an edit that several share stands once.
type Candidate struct {
	// Edits are against the input's tree.
	Edits patch.Edits
	// Deletes are the files that go. Their edits leave them empty.
	Deletes []string
	// Titles say what it does, one for each slip.
	Titles []string
	// Claims are the input's problems that it sets out to cure. There is at least one.
	Claims []problem.ID
	// Finishes are the lines of the user's change that call for it.
	Finishes []problem.Place
	Evidence
}

// Evidence is what speaks for a candidate, and against it.
type Evidence struct {
	Origin Origin
	// Cost is lower for a likelier fix. It is compared between rivals, whoever proposed them.
	Cost int
	// Margin is how much more a rival may cost and still be as likely.
	Margin int
	// Waits is set for a cure of what may only follow from another problem, as an unused
	// import does from a misspelt name. It is tried once nothing else is left.
	Waits bool
	// FromChange is set when it would not have been offered, or not first, without the user's change.
	FromChange bool
	// Derived is set when it follows from the changed declarations alone, and so only adapts their uses.
	Derived bool
	// Concern is the worst that speaks against it, and Others are any more.
	Concern policy.Concern
	Others  []policy.Concern
}

// Outranks reports whether a candidate is clearly likelier than its rival.
func (e Evidence) Outranks(rival Evidence) bool { return rival.Cost > e.Cost+e.Margin }
