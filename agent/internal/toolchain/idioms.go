package toolchain

import (
	"regexp"
	"strings"
)

// Idioms are a language's ways to have the effects that the guard looks for. Any may be nil.
type Idioms struct {
	// Fails is a statement that ends its function with a failure.
	Fails *regexp.Regexp
	// SetsAside is a statement that only makes a name count as used.
	SetsAside *regexp.Regexp
	// DropsError throws a failure away, and Defaults puts a value in its place.
	DropsError, Defaults *regexp.Regexp
	// Untyped switches the checking of a type off. Widens lets a type take more, or asserts what it is.
	Untyped, Widens *regexp.Regexp
	// Gate leaves code out of some builds.
	Gate *regexp.Regexp
	// Impersonates defines when values are equal, or replaces other code at run time.
	Impersonates *regexp.Regexp
}

var idiomShorthands = strings.NewReplacer(" ", `\s`, "WORD", `[\pL_$][\pL\d_$]*`, "REST", `[^\n;]*`)

// Idiom compiles patterns for tokens that have white space between them, with "" for each string.
// ^ and $ hold at lines, WORD stands for a name, and REST for more of the statement's line.
func Idiom(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)` + idiomShorthands.Replace(strings.Join(patterns, "|")))
}
