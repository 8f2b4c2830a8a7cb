package rust

import (
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

// wordings are those of rustc and clippy.
var wordings = toolchain.Wordings{
	toolchain.Says(problem.UnknownMember,
		`^cannot find [\w ,]+ '{symbol}' in (?:module|crate|enum|trait) '{owner}'`,
		`^no field '{symbol}' on type '(?:&(?:mut )?)?{owner}'`,
		`^no [\w ,]+ named '{symbol}' found(?: for [\w ]+ '(?:&(?:mut )?)?{owner}')?`,
		`^(?:struct|variant|union) '(?P<owner>.*)' (?:has no|does not have a) field named '{symbol}'`,
		`^(?:method|type|const) '{symbol}' is not a member of trait '{owner}'`,
		`^(?:failed to resolve: could not|cannot) find '{symbol}' in '{owner}'`,
		`^associated type '{symbol}' not found for '{owner}'`),
	toolchain.Says(problem.UnknownModule,
		`^unresolved imports? '{path}'`,
		`^(?:file not found for module|can't find crate for) '{symbol}'`),
	toolchain.Says(problem.UndefinedName,
		`^(?:cannot find|failed to resolve|use of undeclared)[^']*(?:''?{symbol}')?`,
		`^unknown (?:\w+ )+'{symbol}'`),
	toolchain.Says(problem.WrongKind,
		`^expected [\w ,/]+, found (?:[a-jl-z][\w-]* )+'(?:[\w:]*::)?{symbol}'`,
		`^attempted to take value of method '{symbol}'`,
		`^the '(?P<symbol>Self)' constructor`),
	toolchain.Says(problem.BadSyntax,
		`^.*found keyword '(?P<got>mut)'$`,
		`^expected '(?P<want>mut)' or 'const' keyword in raw pointer type`,
		unparsed.String()),
	toolchain.Says(problem.ArgumentCount,
		`^this (?:function|method|struct|enum variant) takes {want} arguments? but {got} argument`),
	toolchain.Says(problem.Mutability, `differ in mutability`),
	toolchain.Says(problem.TypeMismatch, `^mismatched types(?:: expected '{want}', found '{got}')?`),
	toolchain.Says(problem.Unimplemented, `^not all trait items implemented, missing: '{symbol}'`),
	toolchain.Says(problem.UnusedImport, `^unused import: '{path}'`, `^unused imports`),
	toolchain.Says(problem.Unused,
		`^unused [\w ]+: '{symbol}'`,
		`'{symbol}' is never (?:used|read|constructed)`,
		`^unused\b|never (?:used|read|constructed)|^variable does not need to be mutable`),
	toolchain.Says(problem.Duplicate,
		`'{symbol}' is defined multiple times`,
		`^(?:duplicate|conflicting implementations)\b|more than once|already declared`),
	toolchain.Says(problem.Redundant, `^(?:unreachable|unnecessary|unneeded|redundant|useless)\b`),
	// Any other error without a code is mostly the parser's or a macro's.
	toolchain.Says(problem.Other, `^(?:cannot|lifetime)\s`),
	toolchain.Says(problem.Misplaced).WithCode("compile"),
}
