package golang

import "selfrepair/agent/internal/toolchain"

var idioms = toolchain.Idioms{
	Fails: toolchain.Idiom(`\b(panic|log \. (Fatal|Panic)\w*) \(`, `\bos \. Exit \( [1-9]`,
		`\breturn (REST , )?(errors \. (New|Err\w+)|fmt \. Errorf|WORD \. Err[A-Z]\w*|[eE]rr[A-Z]\w*)\b`),
	SetsAside:    toolchain.Idiom(`(^|[{;] )(var )?_ (, _ )*= WORD( [.,] WORD)*( [;}]|$)`),
	DropsError:   toolchain.Idiom(`(^|[,{;] |\bif )_ :?= WORD( \. WORD)* \(`),
	Widens:       toolchain.Idiom(`[^.] any\b`, `\binterface \{ \}`, `\bunsafe \. Pointer\b`),
	Impersonates: toolchain.Idiom(`^func \(REST\) Equals? \(`, `^func \(REST\) Is \(`),
}
