package problem

// An ID tells a problem from the others of its report.
type ID struct {
	check, path, test, message string
	line, column               int
}

// ID returns p's ID.
func (p Problem) ID() ID { return ID{p.Check, p.Path, p.Test, p.Message, p.Line, p.Column} }

// A Cause is equal for the problems that one thing explains, such as every use of a name that nothing declares.
type Cause struct {
	Category      Category
	Symbol, Owner string
}

// Cause returns what p shares with other sites of the same fault. It reports false for a problem that stands alone.
func (p Problem) Cause() (Cause, bool) {
	switch p.Category {
	case UndefinedName, UnknownMember, UnknownModule, ArgumentCount:
		return Cause{p.Category, p.Symbol, p.Owner}, p.Symbol != ""
	}
	return Cause{}, false
}

// IDs returns the ID of each problem.
func IDs(problems []Problem) []ID {
	ids := make([]ID, len(problems))
	for i, p := range problems {
		ids[i] = p.ID()
	}
	return ids
}

// TestUnit returns the test that p is a failure of.
func (p Problem) TestUnit() Unit {
	return Unit{Check: p.Check, Stage: p.Stage, Name: p.Unit, Test: p.Test}
}

// ByCause groups problems by their causes, each in the order of its first site.
func ByCause(problems []Problem) (groups [][]Problem) {
	index := map[Cause]int{}
	for _, p := range problems {
		cause, shared := p.Cause()
		if i, seen := index[cause]; seen && shared {
			groups[i] = append(groups[i], p)
			continue
		}
		index[cause] = len(groups)
		groups = append(groups, []Problem{p})
	}
	return groups
}
