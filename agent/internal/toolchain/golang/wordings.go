package golang

import (
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

// wordings are those of the compiler, go/types and vet.
var wordings = toolchain.Wordings{
	toolchain.Says(problem.BadSyntax, syntaxError.String()),
	toolchain.Says(problem.UnknownMember,
		`^undefined: (?P<owner>[^\s.]+)\.{symbol}`,
		`\.{symbol} undefined \(type \*?{owner} (?:has no|is pointer to)`,
		`\.{symbol} undefined \(`,
		`^unknown field {symbol} in struct literal(?: of type (?P<owner>[^\s,]+))?`,
		`^name {symbol} not exported by package (?P<owner>\S+)`),
	toolchain.Says(problem.UndefinedName,
		`^(?:undefined|undeclared name): {symbol}`,
		`^undefined array length {symbol}`,
		`^label {symbol} not (?:declared|defined)`),
	toolchain.Says(problem.UnknownModule,
		`^could not import {path}`,
		`^package {path} is not in (?:std|GOROOT)`,
		`module (?:provides|providing) package '?(?P<symbol>[^\s;:']+)`),
	toolchain.Says(problem.Misnamed, `^found packages\s`, `^package {symbol}; expected package (?P<want>\S+)`),
	toolchain.Says(problem.ArgumentCount, `^(?:too {many}|not enough) arguments in call to (?:.*\.)?{symbol}`),
	toolchain.Says(problem.ValueCount,
		`^(?:too {many}|not enough) (?:return values|values|arguments)`,
		`^assignment mismatch: {want} variables? but (?:.* returns )?{got} values?`),
	toolchain.Says(problem.UnusedImport, `^'{path}' imported (?:as \S+ )?and not used`),
	toolchain.Says(problem.Unused,
		`^declared and not used: {symbol}`,
		`{symbol} (?:declared|defined) and not used`),
	toolchain.Says(problem.Duplicate,
		`^{symbol} redeclared`,
		`already declared|redeclared`,
		`^(?:duplicate|no new variables|multiple defaults)\b`),
	toolchain.Says(problem.Redundant, `is not used`, `^(?:unreachable|self-assignment|redundant)\b`),
	toolchain.Says(problem.Unimplemented, `does not implement .*\(missing method {symbol}\)`),
	toolchain.Says(problem.WrongKind,
		`{symbol}(?: \(.*\))? (?:is not a type|is not an expression|must be called)`,
		`^use of package {symbol} without selector`,
		`cannot call |\(value of type func`),
	toolchain.Says(problem.NotPointer, `cannot indirect`),
	toolchain.Says(problem.TypeMismatch,
		`^cannot use .* \((?:.*? of (?:\w+ )?type )?{got}\) as {want} value`,
		`mismatched types|^cannot (?:use|convert) |does not implement`),
}
