package spell

import (
	"slices"
	"strings"
)

// Common reports whether code is often written with a word, in small letters.
// That tells it from a slip for it, where a project has neither anywhere else.
func Common(word string) bool {
	_, found := slices.BinarySearch(common, word)
	return found
}

var common = strings.Fields(`
	acc action add addr address after all amount append apply arg args array attr base before begin best bit bits
	block body bound buf buffer build builder byte bytes cache call capacity cell chain change channel char chars
	check child chunk clear client close code col color column command config content context convert copy cost
	count counter create ctx curr current cursor data date day decode default delete delta depth dest diff digit
	dir distance done dst edge elem element empty encode end entry err error event expected expr field file filter
	find first flag flags format found frame from func get group handle handler hash head header height high idx
	index info init inner input insert item items iter key keys kind label last left len length level lhs limit
	line lines link list load lock low make map mask max message meta method mid min mode msg name names new next
	node num number offset old open option options order other out outer output pair param params parent parse
	parser part parts path pattern point pos position prefix prev previous price ptr push query queue range rate
	raw read reader record remaining remove request res reset response rest result rhs right root row run scale
	score second seen send server set shift sign size skip slice source span split src stack start state status
	step stream string suffix sum table tag tail target task temp text time tmp token tokens total tree unit
	update upper user val valid value values vec version weight width word words write writer
`)
