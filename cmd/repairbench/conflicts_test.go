package main

import "testing"

func TestConflictsAreScoredByMergeAndByRegion(t *testing.T) {
	region := func(ours, theirs string) string {
		return "<<<<<<< HEAD\n" + ours + "=======\n" + theirs + ">>>>>>> side\n"
	}
	file := func(imports, first, last string) tree {
		return tree{"a.go": "package p\n\nimport (\n" + imports + ")\n\nfunc F() {\n" + first +
			"}\n\nfunc G() {\n" + last + "}\n"}
	}
	const io, os, a, b, block = "\t\"io\"\n", "\t\"os\"\n", "\ta()\n", "\tb()\n", "\tif ok {\n\t\tc()\n\t}\n"
	v := versions{broken: file(region(io, os), region(a, b), region(block, b)), author: file(io+os, a+b, block+b)}
	for name, c := range map[string]struct {
		now     tree
		score   replayScore
		regions regionCounts
	}{
		"untouched":            {v.broken, notFixed, regionCounts{0, 0, 3}},
		"other layout":         {file(os+io, a+"\n\t// And.\n"+b, block+b), authors, regionCounts{3, 0, 0}},
		"other order":          {file(os+io, b+a, block+b), greenOtherwise, regionCounts{2, 1, 0}},
		"differs past a brace": {file(io+os, a+b, block), greenOtherwise, regionCounts{2, 1, 0}},
		"an import dropped":    {file(io, a+b, block+b), greenOtherwise, regionCounts{2, 1, 0}},
		"partly resolved":      {file(io+os, region(a, b), b), notFixed, regionCounts{1, 1, 1}},
		"emptied":              {tree{"a.go": ""}, greenOtherwise, regionCounts{0, 3, 0}},
	} {
		if score, regions := v.compareResolutions(c.now); score != c.score || regions != c.regions {
			t.Errorf("%s: %s with %s, want %s with %s", name, score, regions, c.score, c.regions)
		}
	}
}

func TestGoingBackToAnOldVersionUndoesAnUpgrade(t *testing.T) {
	const old, moved = "require a.test/x v1.0.0\n", "require a.test/x/v2 v2.0.0\n"
	for now, want := range map[string]bool{
		old: true, moved: false,
		moved + "require (\n\ta.test/x v1.0.0\n)\n": true,
		moved + "require a.test/y v1.0.0\n":         false,
	} {
		if goesBack(old, moved, now) != want {
			t.Errorf("%q: want %t", now, want)
		}
	}
}
