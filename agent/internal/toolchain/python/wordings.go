package python

import (
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

// wordings are those of Python itself, ruff, mypy and pyright.
var wordings = toolchain.Wordings{
	toolchain.Says(problem.UnknownModule,
		`(?:No module named|for module named) '{path}'`,
		`Import '{path}' could not be resolved`),
	toolchain.Says(problem.MissingAwait,
		`'(?:Coroutine|CoroutineType|Awaitable)\[|Result of async function call is not used`,
		`'coroutine'|\bcoroutine object\b|forget to use 'await'`),
	toolchain.Says(problem.UnknownMember,
		`(?P<owner>future) feature {symbol} is not defined`,
		`(?:'{owner}' (?:object )?)?has no attribute '{symbol}'`,
		`cannot import name '{symbol}'(?: from '{owner}')?`,
		`Cannot access (?:attribute|member) '{symbol}'(?: for \w+ '{owner}')?`,
		`'{symbol}' is (?:not a known attribute of (?:module )?'{owner}'|unknown import symbol)`,
		`(?:(?P<owner>\w+)\(\) got an u|U)nexpected keyword argument '{symbol}'(?: for '{owner}')?`,
		`No parameter named '{symbol}'`),
	toolchain.Says(problem.UndefinedName,
		`Undefined name '{symbol}'`,
		`'{path}' is not defined`,
		`'{symbol}' (?:may be undefined|is unbound)`),
	toolchain.Says(problem.ArgumentCount,
		`Too {many} (?:positional )?arguments(?: for '{symbol}')?`,
		`Missing (?:positional|named) arguments? .*(?:in call to|for) '{symbol}'`,
		`{symbol}\(\) takes (?:from \d+ to )?{want} positional arguments? but {got} w`,
		`{symbol}\(\) missing \d+ required`,
		`^Arguments? missing for param|^Expected \d+ (?:more )?positional argument`),
	toolchain.Says(problem.BadAnnotation, `(?i:invalid type|type (?:annotation|expression))`),
	toolchain.Says(problem.TypeMismatch,
		`has incompatible type '{got}'; expected '{want}'`,
		`\(got '{got}', expected '{want}'\)`,
		`^(?:Incompatible|Argument|No overload)|is not assignable to`),
	toolchain.Says(problem.UnusedImport, `'{path}' imported but unused`, `Import '{path}' is not accessed`),
	toolchain.Says(problem.Duplicate,
		`Redefinition of unused '{symbol}'`,
		`'{symbol}' already defined`,
		`(?i:redefinition|already defined|duplicate|repeated)`),
	toolchain.Says(problem.Redundant,
		`(?i:unreachable|unnecessary|useless|redundant)|^Expression value is unused`),
	toolchain.Says(problem.Unused,
		`'{symbol}' is (?:assigned to but never used|not accessed)`,
		`(?i:unused|never used|not accessed)`),
	toolchain.Says(problem.BadSyntax, `\b(?:Syntax|Indentation|Tab)Error\b|(?i:^invalid[ -]syntax)|  \[syntax\]$`),
}
