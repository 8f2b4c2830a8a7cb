package toolchain

import (
	"path"
	"strings"
)

// languageNames has the languages that programs are written in, by extension, whether or not they have a toolchain.
// Shell scripts, markup and data are none: few projects expect a check of them.
var languageNames = func() map[string]string {
	names := map[string]string{}
	for name, extensions := range map[string]string{
		"Astro": ".astro", "C": ".c", "C#": ".cs", "C++": ".cc .cpp .cxx", "Clojure": ".clj .cljs .cljc", "Crystal": ".cr",
		"Dart": ".dart", "Elixir": ".ex .exs", "Elm": ".elm", "Erlang": ".erl", "F#": ".fs", "Fortran": ".f90",
		"Gleam": ".gleam", "Go": ".go", "Groovy": ".groovy", "Haskell": ".hs", "Java": ".java",
		"JavaScript": ".js .jsx .mjs .cjs", "Julia": ".jl", "Kotlin": ".kt", "Lisp": ".lisp .el", "Lua": ".lua",
		"Nim": ".nim", "OCaml": ".ml", "Perl": ".pl .pm", "PHP": ".php", "Python": ".py", "R": ".R .r", "Ruby": ".rb",
		"Rust": ".rs", "Scala": ".scala", "Scheme": ".scm .rkt", "Solidity": ".sol", "Svelte": ".svelte", "Swift": ".swift",
		"TypeScript": ".ts .tsx .mts .cts", "Vue": ".vue", "Zig": ".zig",
	} {
		for extension := range strings.FieldsSeq(extensions) {
			names[extension] = name
		}
	}
	return names
}()

// LanguageName returns that of the programming language that a file is in, or "".
func LanguageName(file string) string { return languageNames[path.Ext(file)] }
