// Package c is the C and C++ toolchain: CMake with CTest, Make and
// compile_commands.json, each with gcc or clang.
package c

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"selfrepair/agent/internal/toolchain"
)

// CMake describes projects with a CMakeLists.txt.
var CMake = &toolchain.Toolchain{
	Name:      "cmake",
	Manifests: []string{"CMakeLists.txt"},
	Workspace: cmakeRoot,
	Checks:    cmakeChecks,
	Folders:   folders,
	Rules:     grammar,
	Scaffold:  scaffold,
	Language:  language,
}

// Make describes projects with a Makefile, or else with a compilation database.
// Projects in any language have those, so they count only where nothing else does.
var Make = &toolchain.Toolchain{
	Name:      "make",
	Manifests: slices.Concat(makefiles, databases),
	Accepts:   hasSources,
	Yields:    true,
	Workspace: makeRoot,
	Checks:    makeChecks,
	Rules:     grammar,
	Language:  language,
}

var (
	makefiles = []string{"GNUmakefile", "makefile", "Makefile"}
	databases = []string{"compile_commands.json", "build/compile_commands.json"}
	sources   = []string{".c", ".cc", ".cpp", ".cxx", ".c++"}
	headers   = []string{".h", ".hh", ".hpp", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tpp"}
)

var language = toolchain.Language{
	Extensions: slices.Concat(sources, headers),
	Idioms:     idioms,
	Syntax:     syntax,
	Declares:   declarationForms,
	Definition: regexp.MustCompile(`^(?:#\s*define\s+(\w+)|(?:typedef\s+)?(?:struct|class|union|enum(?:\s+class)?)\s+(\w+)\s*(?:[:{]|final\b|$)|typedef\s[^(]*\b(\w+);` +
		`|(?:[A-Za-z_][\w:<>,*& \t]*[\s*&:])?(~?[A-Za-z_]\w*)\s*\((?:[^;]*$|.*\{))`),
	Import:      regexp.MustCompile(`^\s*#\s*include\b`),
	TestCode:    regexp.MustCompile(`\b(TEST\w*|(ASSERT|EXPECT)_\w+)\(|(?s:\bassert\(.*\bmain\(|\bmain\(.*\bassert\()`),
	TestFile:    regexp.MustCompile(`(^|/|[-_])(unit_?)?tests?\.(c|cc|cpp|cxx|h|hpp)$|(^|/)(test|check)[-_][^/]*\.(c|cc|cpp|cxx)$|[a-z\d]Tests?\.(cc|cpp|cxx)$`),
	Settings:    regexp.MustCompile(`(^|/)(CMakeLists\.txt|CMake(User)?Presets\.json|[^/]*\.cmake|compile_commands\.json|compile_flags\.txt|\.clang-tidy|meson\.build|configure(\.ac)?|Makefile\.(am|in))$`),
	Suppression: regexp.MustCompile(`[pP]ragma\b.*(diagnostic\s+(ignored|warning)|warning\s*\(\s*disable|system_header)|\bNOLINT|#\s*define\s+(NDEBUG|assert)\b|#\s*undef\s+assert\b|\[\[maybe_unused\]\]|__attribute__\s*\(\(\s*(unused|no_sanitize)`),
	Escape:      regexp.MustCompile(`\b(_|quick_)?[eE]xit\s*\(\s*(0|EXIT_SUCCESS)\s*\)`),
	Conditional: conditional,
	Wordings:    wordings,
}

func folders(string) toolchain.Folders {
	home, _ := os.UserHomeDir()
	cache, _ := os.UserCacheDir()
	return toolchain.Folders{
		Tools:  append(filepath.SplitList(os.Getenv("CMAKE_PREFIX_PATH")), os.Getenv("VCPKG_ROOT"), filepath.Join(home, ".conan2", "p")),
		Caches: []string{os.Getenv("CCACHE_DIR"), filepath.Join(home, ".ccache"), filepath.Join(cache, "ccache")},
	}
}
