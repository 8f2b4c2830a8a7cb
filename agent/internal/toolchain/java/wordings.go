package java

import (
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

// wordings are those of javac and of Eclipse's compiler, which editors use.
var wordings = toolchain.Wordings{
	toolchain.Says(problem.Misnamed,
		`{symbol} is public, should be declared in a file named`,
		`^invalid method declaration`),
	toolchain.Says(problem.BadSyntax, unparsed.String(), `^Syntax error`),
	toolchain.Says(problem.UnknownMember,
		`^cannot find symbol:?\s+(?:symbol:\s+)?\w+ (?:<.*>)?{symbol}.*`+
			`\s+location: variable \S+ of type (?P<owner>[\w.$]+)`,
		`^cannot find symbol:?\s+(?:symbol:\s+)?\w+ {symbol}.*\s+location: package (?P<owner>\S+)`,
		`^The method {symbol}\(.*\) is undefined for the type (?P<owner>[\w.$]+)`,
		`^{symbol} cannot be resolved or is not a field`),
	toolchain.Says(problem.UndefinedName,
		`^cannot find symbol(?::?\s+(?:symbol:\s+)?\w+ (?:<.*>)?{symbol})?`,
		`^{symbol} cannot be resolved`,
		`^undefined label: {symbol}`),
	toolchain.Says(problem.UnknownModule,
		`^package {path} does not exist`,
		`^The import {path} cannot be resolved`),
	toolchain.Says(problem.Unimplemented, `does not override abstract method (?:<[^>]*>)?{symbol}`),
	toolchain.Says(problem.OverridesNothing, `does not override or implement|must override or implement`),
	toolchain.Says(problem.ArgumentCount,
		`^(?:method|constructor) {symbol} in .* cannot be applied(?s:.*)differ in length`),
	toolchain.Says(problem.BadAssignment,
		`^(?:unexpected type|incompatible types: .* cannot be converted to boolean|bad operand type)`),
	toolchain.Says(problem.TypeMismatch,
		`^incompatible types: (?P<got>\S+) cannot be converted to (?P<want>\S+)`,
		`^incompatible types|cannot be applied to given types|^Type mismatch`),
	toolchain.Says(problem.UnusedImport, `^The import {path} is never used`),
	toolchain.Says(problem.Duplicate,
		`already defined|^(?:[Dd]uplicate|repeated modifier)|has already been caught`),
	toolchain.Says(problem.Redundant,
		`^(?:unreachable statement|Unreachable code|redundant cast)|is never thrown`),
}
