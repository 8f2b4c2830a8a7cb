package c

import "selfrepair/agent/internal/toolchain"

var idioms = toolchain.Idioms{
	Fails: toolchain.Idiom(`\bthrow\b`, `\b(abort|terminate|__builtin_(trap|unreachable)) \(`,
		`\bexit \( ([1-9]|EXIT_FAILURE)`, `\bassert \( (0|false|!)`),
	SetsAside:  toolchain.Idiom(`\( void \) WORD ;`),
	DropsError: toolchain.Idiom(`\( void \) (! )?WORD \(`, `\bignore = `),
	Untyped:    toolchain.Idiom(`\breinterpret_cast\b`),
	Widens: toolchain.Idiom(`\bvoid \* [\w)]`, `\bconst_cast\b`, `\.\.\. \)`,
		`(^|(=|\(|,|\*|\breturn) )\( (WORD )+(\* )+\) [\w&(]`),
	Gate:         toolchain.Idiom(`^# if\w*`),
	Impersonates: toolchain.Idiom(`\boperator [=!]=`, `^# define [a-z]\w* `),
}
