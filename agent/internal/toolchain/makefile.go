package toolchain

import "regexp"

// Makefiles are the names of a Makefile, in the order in which make looks for them.
var Makefiles = []string{"GNUmakefile", "makefile", "Makefile"}

// FreshMake is the environment that keeps from a make the flags of one that started selfrepair, such as -n or -i.
var FreshMake = []string{"MAKEFLAGS=", "MAKELEVEL="}

// HasTarget reports whether the text of a Makefile has a rule for a target.
func HasTarget(text, name string) bool {
	return regexp.MustCompile(`(?m)^([\w-]+ +)*` + name + `( +[\w-]+)* *::?([^:=]|$)`).MatchString(text)
}
