package java

import "selfrepair/agent/internal/toolchain"

var idioms = toolchain.Idioms{
	Fails:    toolchain.Idiom(`\bthrow\b`, `\bassert false\b`, `\bSystem \. exit \( [1-9]`),
	Defaults: toolchain.Idiom(`@ SneakyThrows\b`, `\bfinally \{ return\b`),
	Widens: toolchain.Idiom(`[^.] Object (\.\.\. |\[ \] )?(WORD|\))`, `< \? >`, `\bsetAccessible \(`,
		`(=|\(|,|\breturn) \( [A-Z]\w* (< REST> )?\) [\w(]`),
	Impersonates: toolchain.Idiom(`\bboolean equals \(`),
}
