// Package till books a shop's sales.
package till

// An Entry is one booking.
type Entry struct {
	Memo  string
	Cents int
}

// Sum adds up some entries.
func Sum(entries []Entry) int {
	total := 0
	for _, e := range entries {
		total += e.Cents
	}
	return total
}
