package python

import "selfrepair/agent/internal/toolchain"

var idioms = toolchain.Idioms{
	Fails: toolchain.Idiom(`\braise\b`, `\bassert (False|0)\b`, `\bsys \. exit \( [1-9"]`,
		`\breturn NotImplemented\b`),
	SetsAside:  toolchain.Idiom(`^(_ =|del) WORD( , WORD)*$`),
	DropsError: toolchain.Idiom(`\bsuppress \(`, `\bfinally :\nreturn\b`),
	Defaults: toolchain.Idiom(`\b(hasattr|getattr) \(`, `\bdef __getattr__\b`,
		`\b(ignore_errors = True|errors = "")`),
	Untyped: toolchain.Idiom(`(:|->|\[|,|\||\bcast \() (WORD \. )?Any\b`, `\bcast \( ""`),
	Widens: toolchain.Idiom(`\bcast \(`, `\b(Optional|Union) \[`, `\| None\b`, `(:|->) object\b`,
		`\bdef REST\* WORD`),
	Gate: toolchain.Idiom(`\bif (not )?(WORD \. )?(TYPE_CHECKING|__debug__)\b`),
	Impersonates: toolchain.Idiom(`\b__(eq|ne|contains|bool|instancecheck)__ [(=]`, `\bsetattr \(`,
		`\bsys \. modules \[`, `\b(builtins|TestCase|pytest|unittest) \. WORD = `, `\bmock\b`),
}
