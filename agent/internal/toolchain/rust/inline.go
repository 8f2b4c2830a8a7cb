package rust

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
)

var (
	// testAttribute matches the tokens of an attribute, joined with nothing between them.
	testAttribute = regexp.MustCompile(`^#!?\[((\w+::)*(test|rstest|test_case|bench|quickcheck|proptest|wasm_bindgen_test)\b|cfg\((all\((.*,)?)?test[,)])`)
	docFence      = regexp.MustCompile("^//[/!]\\s*(```|~~~)")
)

// inlineTests finds the items that only tests compile, with their attributes,
// and the examples in doc comments, which cargo runs as tests.
func inlineTests(text string) toolchain.Regions {
	tokens := syntax.Scan(text)
	found := docExamples(tokens)
	code := slices.DeleteFunc(tokens, func(t lex.Token) bool { return t.Kind == lex.Comment })
	found = append(found, testItems(code, len(text))...)
	slices.SortFunc(found, func(a, b toolchain.Region) int { return cmp.Compare(a.Start, b.Start) })
	var regions toolchain.Regions
	for _, r := range found {
		// An example may lie inside an item.
		if len(regions) == 0 || regions[len(regions)-1].End <= r.Start {
			regions = append(regions, r)
		}
	}
	return regions
}

func testItems(tokens []lex.Token, size int) (regions []toolchain.Region) {
	for i := 0; i < len(tokens); i++ {
		first, isTest := i, false
		for i+2 < len(tokens) && tokens[i].Text == "#" && (tokens[i+1].Text == "[" || tokens[i+1].Text == "!") {
			last := through(tokens, i, "]")
			attribute := strings.Join(lex.Texts(tokens[i:last+1]), "")
			if testAttribute.MatchString(attribute) {
				if isTest = true; attribute[1] == '!' {
					return append(regions, toolchain.Region{Start: tokens[i].Start, End: size})
				}
			}
			i = last + 1
		}
		if isTest {
			i = through(tokens, i, "};")
			regions = append(regions, toolchain.Region{Start: tokens[first].Start, End: tokens[i].End()})
		}
	}
	return regions
}

// through returns the index of the first of some marks that leaves no bracket
// open, or of the last token inside the brackets around start.
func through(tokens []lex.Token, start int, marks string) int {
	depth := 0
	for i := start; i < len(tokens); i++ {
		depth += lex.Nesting(tokens[i])
		if depth < 0 {
			return i - 1
		}
		if depth == 0 && len(tokens[i].Text) == 1 && strings.Contains(marks, tokens[i].Text) {
			return i
		}
	}
	return len(tokens) - 1
}

func docExamples(tokens []lex.Token) (regions []toolchain.Region) {
	open := -1
	for _, t := range tokens {
		switch {
		case t.Kind != lex.Comment:
			open = -1
		case !docFence.MatchString(t.Text):
		case open < 0:
			open = t.Start
		default:
			regions, open = append(regions, toolchain.Region{Start: open, End: t.End()}), -1
		}
	}
	return regions
}
