package rust

import "selfrepair/agent/internal/toolchain"

var idioms = toolchain.Idioms{
	Fails: toolchain.Idiom(`\b(panic|todo|unimplemented|unreachable|bail) !`, `\b(return )?Err \(`,
		`\b(abort \(|exit \( [1-9])`, `\bloop \{ \}`),
	SetsAside: toolchain.Idiom(`\b(let )?_ = (& )?(WORD|\( [^()]*\)) ;`, `\bdrop \( WORD \) ;`),
	DropsError: toolchain.Idiom(`\b(let )?_\w* = REST\w (! )?\(`, `\. (ok|unwrap_or_default) \( \) ;`,
		`\bdrop \( REST\) \) ;`),
	Defaults:     toolchain.Idiom(`\. (unwrap_or\w*|ok|flatten|wrapping_\w+) \(`, `\bif let Ok \(`),
	Untyped:      toolchain.Idiom(`\b(transmute\w*|zeroed|assume_init) (\(|::)`),
	Widens:       toolchain.Idiom(`\bunsafe [{i]`, `\bdyn (WORD :: )*Any\b`, `^_ =>`, `\bBox :: leak\b`),
	Gate:         toolchain.Idiom(`# \[ cfg \(`, `\bcfg ! \(`),
	Impersonates: toolchain.Idiom(`\bfn (eq|ne) \(`, `\bmacro_rules ! (debug_)?assert`),
}
