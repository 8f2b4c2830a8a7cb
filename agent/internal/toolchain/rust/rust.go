// Package rust is the Rust toolchain: cargo check, cargo clippy and cargo test.
package rust

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

var syntax = lex.Syntax{LineComment: "//", Quotes: `'`, LongQuotes: []string{`"`}, Lifetimes: true}

// Toolchain describes Rust.
var Toolchain = &toolchain.Toolchain{
	Name:        "cargo",
	Manifests:   []string{"Cargo.toml"},
	Workspace:   workspace,
	Members:     memberGraph,
	Checks:      checks,
	Requires:    pathDependencies,
	Environment: func(s *check.Session) []string { return buildFolder(s, ".") },
	Folders:     folders,
	Rules:       grammar,
	Follows:     follows,
	Manager:     packageManager,
	Libraries:   libraries,
	Formatter:   formatter,
	Scaffold:    scaffold,
	Language: toolchain.Language{
		Extensions:  []string{".rs"},
		Syntax:      syntax,
		Idioms:      idioms,
		Declares:    declarationForms,
		Definition:  regexp.MustCompile(`^\s*(?:pub(?:\([^)]*\))?\s+)?(?:(?:default|const|async|unsafe|extern(?:\s+"[^"]*")?)\s+)*(?:fn|struct|enum|union|trait|type|const|static(?:\s+mut)?|macro_rules!)\s+([\pL_][\pL\d_]*)`),
		Import:      regexp.MustCompile(`^\s*(pub(\([^)]*\))?\s+)?(use\s|extern\s+crate\s)`),
		Submodule:   regexp.MustCompile(`^\s*(pub(\([^)]*\))?\s+)?mod\s`),
		TestFile:    regexp.MustCompile(`(^|/|_)tests?\.rs$|(^|/)benches/`),
		InlineTests: inlineTests,
		Settings:    regexp.MustCompile(`(^|/)(Cargo\.(toml|lock)|\.?(clippy|rustfmt)\.toml|rust-toolchain(\.toml)?|\.cargo/config(\.toml)?)$`),
		Suppression: regexp.MustCompile(`#!?\[\s*(cfg_attr\(.*\b)?(allow|expect|warn)\s*\(|#!?\[\s*cfg\(\s*(any\(\s*\)|false|FALSE|not\(\s*(all\(\s*\)|clippy))`),
		Escape:      regexp.MustCompile(`\bexit\(0\)|\bcfg!\([^;{]*\btest\b|\bnot\(\s*(doc)?test\s*\)`),
		Module:      module,
		Conditional: conditional,
		Wordings:    wordings,
	},
}

func checks(root, dir string) []check.Check {
	all := []check.Check{{Name: "cargo check", Stage: problem.Build, Command: "cargo check --workspace --tests --examples", Dir: dir, Run: runCheck}}
	if usesClippy(filepath.Join(root, dir)) {
		all = append(all, check.Check{Name: "cargo clippy", Stage: problem.Lint, Command: "cargo clippy --workspace", Dir: dir, Run: runClippy})
	}
	return append(all, check.Check{Name: "cargo test", Stage: problem.Test, Command: "cargo test --workspace", Dir: dir, OnDemand: true, Selective: true, Run: runTests})
}

// buildFolder keeps cargo out of any folder that the user's variables or
// settings name. Builds go to the copy's own target folder, where scripts look
// for them, unless the project has something there, such as a link to a shared one.
func buildFolder(s *check.Session, dir string) []string {
	target := s.Path(path.Join(dir, "target"))
	if !s.Tree.Has(path.Join(dir, "Cargo.toml")) || s.Tree.Has(path.Join(dir, "target")) {
		target = filepath.Join(s.Copy.Scratch, "cargo", dir)
	}
	return []string{"CARGO_TARGET_DIR=" + target, "CARGO_BUILD_TARGET_DIR=" + target, "CARGO_BUILD_BUILD_DIR=" + target}
}

// folders names the parts of cargo's home one by one, which leaves out its credentials.
func folders(string) toolchain.Folders {
	home, _ := os.UserHomeDir()
	cargo := cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo"))
	in := func(names ...string) (paths []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(cargo, name))
		}
		return paths
	}
	// Before cargo's first download there would be nothing to mount. Without cargo's home, this makes nothing.
	for _, dir := range in("registry", "git") {
		_ = os.Mkdir(dir, 0o777)
	}
	cache, _ := os.UserCacheDir()
	return toolchain.Folders{
		Tools:        append(in("bin", "config.toml", "config"), cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup"))),
		Dependencies: in("registry", "git", ".package-cache", ".package-cache-mutate"),
		Caches:       []string{cmp.Or(os.Getenv("SCCACHE_DIR"), filepath.Join(cache, "sccache"))},
	}
}
