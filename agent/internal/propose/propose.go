// Package propose holds the words between the loop and those who offer it fixes.
// A proposer may be wrong, because every candidate meets the guard and a real check.
package propose

import (
	"context"
	"errors"

	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// A Proposer offers choices for the open problems. One is built for each run,
// with what it needs of the project: the change, the checks' tools, a model.
type Proposer interface {
	// Propose returns an error only to end the run. To pass, it returns no choice.
	Propose(context.Context, Input) ([]Choice, error)
}

// A Learner is a proposer that may do better once it hears how its offer fared.
// Any other is asked only once about a state.
type Learner interface {
	Proposer
	Learn(Outcome)
}

// ErrGuessed is a Learner's answer to an input that is Guessed, if it would rather start from before the guess.
var ErrGuessed = errors.New("the state rests on a guess")

// Input is the state that candidates start from.
type Input struct {
	Tree *shadow.Tree
	// Problems are those to fix. Others are left alone.
	Problems []problem.Problem
	// Everything is set when the problems that a fix uncovers are to be fixed too.
	Everything bool
	// Done says what the run has written in Tree. Guessed is set if that is the work of rules alone, and has a doubt.
	Done    []string
	Guessed bool
	// Draft is set when Tree has a model's patch that is not kept yet, since some of the problems are of its making.
	Draft bool
	// Report is all that the checks found in Tree.
	Report *problem.Report
}

// A Choice is alternatives for one cause, likeliest first.
type Choice []Candidate

// An Outcome is what became of an offer.
type Outcome struct {
	Verdict run.Verdict
	// Feedback says what it did, or why it was not tried.
	Feedback string
	// Report is nil if it met no check.
	Report *problem.Report
	// Refused are the files for whose sake the policy refused it, where that can be told.
	Refused []string
}

// Uses are those of a changed declaration that have not followed it yet.
type Uses struct {
	// Name and Was are the declaration's, now and at the baseline.
	Name, Was string
	Places    []problem.Place
}

// An Excerpt is somebody else's text that bears on a problem, such as a dependency's declaration or its changelog.
type Excerpt struct{ Title, Text string }
