package run

import "fmt"

// A BaselineKind says where a baseline came from.
type BaselineKind string

// The kinds of baseline.
const (
	BaselinePassed BaselineKind = "passed"
	BaselineHead   BaselineKind = "head"
	BaselineParent BaselineKind = "parent"
	BaselineSince  BaselineKind = "since"
	BaselineMerge  BaselineKind = "merge"
	BaselineNone   BaselineKind = "none"
)

// A Baseline is the version that the user's change is measured from.
type Baseline struct {
	Kind BaselineKind `json:"kind"`
	// Revision is the commit, for a baseline from git. Ref is what the user called it.
	Revision string `json:"revision,omitempty"`
	Ref      string `json:"ref,omitempty"`
}

// Guessed reports whether the last commit is only presumed to be what broke the project.
func (b Baseline) Guessed() bool { return b.Kind == BaselineParent }

func (b Baseline) String() string {
	switch b.Kind {
	case BaselinePassed:
		return "the last version that passed"
	case BaselineHead:
		return fmt.Sprintf("the last commit (%.7s)", b.Revision)
	case BaselineParent:
		return fmt.Sprintf("the commit before the last (%.7s)", b.Revision)
	case BaselineMerge:
		return fmt.Sprintf("one side of the merge (%.7s)", b.Revision)
	case BaselineSince:
		return fmt.Sprintf("%s (%.7s)", b.Ref, b.Revision)
	default:
		return "no earlier version"
	}
}
