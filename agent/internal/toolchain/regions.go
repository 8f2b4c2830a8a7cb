package toolchain

import "sort"

// A Region is a range of bytes.
type Region struct{ Start, End int }

// Regions are parts of one file, in order. None overlaps another.
type Regions []Region

// Touch reports whether a range overlaps a region. An empty one must lie inside it.
func (all Regions) Touch(start, end int) bool {
	i := sort.Search(len(all), func(i int) bool { return start < all[i].End })
	return i < len(all) && all[i].Start < end
}

// TestsIn returns the tests inside a source file, in a language that has them there.
func (l *Language) TestsIn(text string) Regions {
	if l.InlineTests == nil {
		return nil
	}
	return l.InlineTests(text)
}
