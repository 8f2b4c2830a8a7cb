package model

import (
	"maps"
	"slices"
	"strings"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shrink"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// An offer is a step from the state of an input.
type offer struct {
	in    propose.Input
	step  patch.Patch
	title string
	// rewrites are the blocks for all sites that have a part in it.
	rewrites []Block
	// notes tell the model of the edits that were left out.
	notes  []string
	doubts []policy.Concern
	// again is set when it is to be made once more, without the files that were refused.
	again bool
	// withdrawn are the edits to those files, and late is set for an offer of edits that an earlier attempt has made.
	withdrawn patch.Patch
	late      bool
}

// choices offers a step without its churn in white space and comments first, so that one which passes that way
// costs no second check. The whole comes next: a formatter's check, or a directive in a comment, may need it.
func (o offer) choices(source Source) []propose.Choice {
	whole := propose.Candidate{Edits: o.step.Edits(), Deletes: o.step.Deleted(), Titles: []string{o.title},
		Claims: problem.IDs(o.in.Problems), Evidence: propose.Evidence{Origin: propose.Model, Others: o.doubts}}
	tidied := shrink.Tidy(o.step, source.Guard.Toolchains)
	// No check could tell whether a problem that it cannot see needed the comment.
	unseen := slices.ContainsFunc(o.in.Problems, func(p problem.Problem) bool { return p.Stage == "" })
	// In a resolution, a comment may be one side's work.
	if unseen || problem.Conflicted(o.in.Problems) || len(tidied) == 0 || tidied.Key() == o.step.Key() {
		return []propose.Choice{{whole}}
	}
	small := whole
	small.Edits, whole.Cost = tidied.Edits(), 1
	return []propose.Choice{{small, whole}}
}

// withdraw takes the refused files out of an offer, if what is left mends others that do not compile.
func (o *offer) withdraw(outcome propose.Outcome) bool {
	rest := slices.DeleteFunc(slices.Clone(o.step), func(c patch.Change) bool {
		return slices.Contains(outcome.Refused, c.Path)
	})
	o.again = len(rest) < len(o.step) && slices.ContainsFunc(o.in.Problems, func(p problem.Problem) bool {
		_, touched := rest.Find(p.Path)
		return touched && p.Stage != problem.Test
	})
	if o.again {
		files := strings.Join(slices.Compact(outcome.Refused), ", ")
		var written []string
		o.withdrawn = o.withdrawn.Then(o.step.Since(rest))
		for _, c := range o.withdrawn {
			written = append(written, newNames(c.After, c.Before)...)
		}
		o.step = rest
		o.leaveOut("the edits to "+files+" were left out, and the others tried; "+outcome.Feedback, written)
	}
	return o.again
}

// rest returns the offer of the withdrawn edits to the files in which the checks have found problems since.
// A test may be changed where it does not compile, and that shows only once the code under it does.
func (o offer) rest(in propose.Input) (_ offer, ok bool) {
	faulty := func(in propose.Input, file string) bool {
		return slices.ContainsFunc(in.Problems, func(p problem.Problem) bool { return p.Path == file })
	}
	rest := offer{in: in, title: o.title, late: true}
	for _, c := range o.withdrawn {
		if text, _ := in.Tree.Read(c.Path); text == c.Before && faulty(in, c.Path) && !faulty(o.in, c.Path) {
			rest.step = append(rest.step, c)
		}
	}
	return rest, len(rest.step) > 0
}

// leaveOut notes that some edits are not in the step. It is a doubt if they would have written what that takes away.
func (o *offer) leaveOut(why string, written []string) {
	o.notes = append(o.notes, why)
	wanted, gains := setOf(written), map[string]int{}
	for _, c := range o.step {
		for _, name := range namesIn(c.After) {
			gains[name]++
		}
		for _, name := range namesIn(c.Before) {
			gains[name]--
		}
	}
	for _, name := range slices.Sorted(maps.Keys(gains)) {
		if gains[name] < 0 && wanted[name] {
			o.doubts = append(o.doubts, policy.Removes.Says("The patch takes away %s, and the model's edit that put it elsewhere "+
				"could not be made; make sure that nothing is lost.", name))
			return
		}
	}
}

// newNames returns those that one text has and another lacks.
func newNames(text, other string) []string {
	had := setOf(namesIn(other))
	return slices.DeleteFunc(namesIn(text), func(name string) bool { return had[name] })
}
