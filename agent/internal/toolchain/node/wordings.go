package node

import (
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

// wordings are those of TypeScript, ESLint, the bundlers and Node itself.
var wordings = toolchain.Wordings{
	toolchain.Says(problem.UnknownModule,
		`(?:Cannot find (?:module|package|type definition file for)|[Ff]ailed to resolve import) '{path}'`,
		`(?:Could not|Can't) resolve '{path}'`,
		`for side-effect import of '{path}'`,
		`An import path can only end with`),
	toolchain.Says(problem.MissingAwait, `^Property '{symbol}' does not exist on type 'Promise(?:Like)?<`),
	toolchain.Says(problem.UnknownMember,
		`Property '{symbol}' does not exist on type '(?:{owner}'\.)?`,
		`'+{symbol}'+ does not exist in type '(?:{owner}'\.)?`,
		`'+{owner}'+ has no exported member (?:named )?'{symbol}'`,
		`module '{owner}' does not provide an export named '{symbol}'`,
		`No matching export in '{owner}' for import '{symbol}'`,
		`Named export '{symbol}' not found`,
		`'{symbol}' is not exported by '{owner}'`,
		`Export {symbol} doesn't exist in target module`,
		`\.{symbol}\)? is not a (?:function|constructor)`),
	toolchain.Says(problem.UndefinedName,
		`Cannot find (?:name|namespace) '{symbol}'`,
		`No value exists in scope for the shorthand property '{symbol}'`,
		`{symbol}'? is not defined`),
	toolchain.Says(problem.WrongKind,
		`{symbol}\)? is not a (?:function|constructor)`,
		`^'{symbol}' (?:only refers to a type|refers to a value)`),
	toolchain.Says(problem.ArgumentCount, `^Expected (?:at least |\d+-)?{want} arguments?, but got {got}\.`),
	toolchain.Says(problem.MissingAwait, `'[^'\n]*Promise(?:Like)?<|forget to use 'await'`),
	toolchain.Says(problem.TypeMismatch,
		`[Tt]ype '{got}' is not assignable to (?:parameter of )?type '{want}'`,
		`is not assignable to|has no properties in common with`),
	toolchain.Says(problem.UnusedImport,
		`All imports in import declaration are unused`,
		`'{symbol}' is imported but never used`),
	toolchain.Says(problem.Unused,
		`'{symbol}' is (?:declared|defined|assigned a value) but (?:its value is )?never (?:used|read)`,
		`(?i:never (?:used|read)|are unused|^unused)`),
	toolchain.Says(problem.Duplicate,
		`(?:Duplicate identifier|Cannot redeclare [\w -]+) '{symbol}'`,
		`(?i:duplicate|already (?:been )?(?:declared|defined)|cannot redeclare)`),
	toolchain.Says(problem.Redundant,
		`(?i:unreachable|^unnecessary|useless|^unexpected (?:'debugger'|console))`),
	toolchain.Says(problem.BadSyntax, `^'.{1,8}' expected\.|^Parsing error`, parserWords.String()),
}
