package c

import (
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

// wordings are those of gcc, clang, clangd and the linkers.
var wordings = toolchain.Wordings{
	toolchain.Says(problem.UnknownModule, `^{path}: No such file or directory`, `^'{path}' file not found`),
	toolchain.Says(problem.Misplaced,
		`^(?:nested function|invalid storage class for function|'else' without|two or more data types)`,
		`not (?:with)?in (?:a )?(?:loop|switch)`,
		`^(?:invalid suffix|called object .*is not a function|empty character constant)`,
		// A lost comma makes a format an operand.
		`^invalid operands to binary (?:[&%] \(have 'char \*'|expression \('char ?\[)`),
	toolchain.Says(problem.Redundant, `^(?:extra|extraneous '|stray).* \[-W`),
	toolchain.Says(problem.BadSyntax, unparsed.String()),
	toolchain.Says(problem.NotValue, `is a pointer; did you mean|which is of pointer type`),
	toolchain.Says(problem.UnknownMember,
		`^'(?:const )?(?:struct |class |union )?{owner}'.* has no (?:non-static data )?member named '{symbol}'`,
		`^[Nn]o (?:member|type|template) named '{symbol}' in (?:namespace )?'(?:struct |union )?{owner}'`,
		`^'{symbol}' is not a member of '{owner}'`,
		`^'{symbol}' in (?:namespace )?'{owner}' does not name`,
		`^'(?P<owner>[^']+)::{symbol}' has not been declared`,
		`^field designator '{symbol}' does not refer to any field in type '(?:struct )?{owner}'`,
		`^(?:request for member|unknown field|[Nn]o member named) '{symbol}'`),
	toolchain.Says(problem.UndefinedName,
		`^'{symbol}' (?:undeclared|was not declared|has not been declared|does not name a type)`,
		`(?i:implicit declaration of|undeclared|implicitly declaring) (?:[\w-]+ )*'{symbol}'`,
		`^(?i:unknown type name|no template named) '{symbol}'`,
		`^label '{symbol}' used but not defined`,
		`^undefined (?:reference to|symbol:) '?(?:[\w:]*::)?{symbol}`,
		`(?:undefined|incomplete) type '(?:const )?(?:struct |union |enum |class )?{symbol}'`),
	toolchain.Says(problem.ArgumentCount,
		`^[Tt]oo {many} arguments to function '(?:[^'(]*[ :*&])?{symbol}[(']`,
		`^[Tt]oo {many} arguments (?:to|provided)`),
	toolchain.Says(problem.Conflict, `^[Cc]onflicting types for '{symbol}'`),
	toolchain.Says(problem.NotPointer,
		`^(?:invalid type argument of|subscripted value is|indirection requires pointer)`,
		`^(?:base operand of '->' has non-pointer|member reference type .* is not a pointer)`),
	toolchain.Says(problem.BadAssignment,
		`^(?:lvalue required as left|expression is not assignable|cannot assign to)`,
		`^assignment of (?:read-only|member .* in read-only)`,
		`^(?:suggest parentheses around assignment|using the result of an assignment)`),
	toolchain.Says(problem.TypeMismatch,
		`incompatible (?:\w+ )*(?:type|conversion)|makes (?:pointer from integer|integer from pointer)`,
		`between pointer and integer`,
		`^(?:invalid operands to binary|invalid conversion from|cannot convert|invalid initializer)`).WithDetails(
		`(?:expected|assign\w+ to(?: type)?|initializ\w+(?: of| type)?) `+aka("{want}")+
			` (?:but argument is of|from|using|with an expression of)[\w ]*? `+aka("{got}"),
		`(?:passing|returning(?: type)?|convert|conversion from) `+aka("{got}")+
			`[^\n]*? (?:to|to parameter of type|but|with re\w+ type|from a function with re\w+ type) `+aka("{want}")),
	toolchain.Says(problem.UnusedImport, `^Included header {path} is not used`),
	toolchain.Says(problem.Unused,
		`^[Uu]nused (?:\w+ )*'{symbol}'`,
		`'{symbol}' (?:set|defined) but not used`,
		`^unused\b|but not used`),
	toolchain.Says(problem.Duplicate,
		`^(?:[Rr]edefinition|redeclaration|multiple definition) of '{symbol}'`,
		`^(?:redefinition|redeclaration|duplicate|multiple definition)\b`),
	toolchain.Says(problem.Redundant,
		`^(?:extra|extraneous)\b|has no effect|with no effect|will never be executed`),
}

// aka matches a quoted type, and fills the hole with what it stands for if it is a typedef.
func aka(hole string) string { return `'` + hole + `'(?: [{(]aka '` + hole + `'[})])?` }
