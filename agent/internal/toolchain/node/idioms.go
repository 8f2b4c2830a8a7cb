package node

import "selfrepair/agent/internal/toolchain"

var idioms = toolchain.Idioms{
	Fails:     toolchain.Idiom(`\bthrow\b`, `\b(return )?(Promise \. )?reject \(`, `\bprocess \. exit \( [1-9]`),
	SetsAside: toolchain.Idiom(`(^|[{;] )void WORD( [;}]|$)`),
	Defaults:  toolchain.Idiom(`\ballSettled \(`),
	Untyped: toolchain.Idiom(`[^.] any\b( [^:(]|$)`, `\bas (never|unknown as)\b`, `< never > [\w(]`,
		`\bObject \( WORD \)`, `\bReflect \. get \(`, `\beval \(`),
	Widens: toolchain.Idiom(`\bas ([A-Z]\w*|\{|string|number|boolean|unknown|keyof|typeof)`,
		`([\w)\]"]) ! [.,;)\[]`, `[\w)\]"] !$`, `\? :`, `\| (undefined|null)\b`, `: (unknown|object|Function)\b`,
		`\[ WORD : string \] :`, `\b(Partial|Record) <`, `^declare\b`,
		`\bparse \( JSON \. stringify\b`, `[=(,] < [A-Z]\w* > WORD`),
	Impersonates: toolchain.Idiom(`\b(equals|valueOf|toJSON|asymmetricMatch) [(:]`, `\btoPrimitive\b`,
		`\b(prototype|globalThis|global|window|Math|JSON|Object|Date|assert) \. WORD = `, `\bdefineProperty \(`),
}
