package java

import (
	"regexp"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

// Kotlin has no projects and no rules of its own. It describes the language for the guard and for the prompt.
var Kotlin = &toolchain.Toolchain{
	Name: "kotlin",
	Language: toolchain.Language{
		Extensions: []string{".kt"},
		Syntax:     lex.Syntax{LineComment: "//", Quotes: `"'`, LongQuotes: []string{`"""`}, RawQuotes: `"""`},
		Idioms:     toolchain.Idioms{Fails: toolchain.Idiom(`\bthrow\b`, `\b(TODO|error) \(`), Widens: toolchain.Idiom(`! !`, `\bas\b`)},
		Definition: regexp.MustCompile(`^\s*(?:@?\w+\s+)*(?:(?:class|interface|object)\s+([\pL_][\pL\d_]*)` +
			"|fun\\s+(?:<.*?>\\s*)?(?:[\\w.<>?]+\\.)?([\\pL_][\\pL\\d_]*|`[^`]+`)\\s*\\()"),
		Import:      language.Import,
		Product:     language.Product,
		TestCode:    regexp.MustCompile(language.TestCode.String() + `|\b(kotlin\.test|io\.kotest|io\.mockk)\b`),
		TestFile:    regexp.MustCompile(`(^|/)src/(test|\w+Test)/|[a-z\d]Tests?\.kt$`),
		Suppression: regexp.MustCompile(`@(file:)?Suppress(Warnings)?\b|ktlint-disable`),
		Escape:      regexp.MustCompile(`\b(exitProcess|exit|halt)\(0\)|"org\.gradle\.test|"org\.junit`),
		Wordings: toolchain.Wordings{
			toolchain.Says(problem.BadSyntax, kotlinUnparsed.String()),
			toolchain.Says(problem.UndefinedName, `^Unresolved reference:? '?{symbol}`),
			toolchain.Says(problem.ArgumentCount, `^(?:No value passed for parameter|Too many arguments)`),
			toolchain.Says(problem.TypeMismatch, `^(?:\w+ t|T)ype mismatch`),
			toolchain.Says(problem.Duplicate, `^(?:Redeclaration|Conflicting (?:overloads|declarations|import))`),
		},
	},
}
