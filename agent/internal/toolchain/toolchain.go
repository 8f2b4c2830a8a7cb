// Package toolchain says what an ecosystem must offer. Each ecosystem is a
// package below this one, and package all lists them.
package toolchain

import (
	"path"
	"regexp"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

// A Toolchain is all that selfrepair knows of one ecosystem.
type Toolchain struct {
	Name string
	// Manifests are the file names that make a folder a project.
	Manifests []string
	// Accepts, when set, must also hold for a folder with a manifest to be a project.
	Accepts func(dir string) bool
	// Yields is set when the manifest means nothing beside another toolchain's, as a Makefile beside a go.mod.
	Yields bool
	// LastResort is set when the manifest counts only where nothing else is detected, or for source that no toolchain knows.
	LastResort bool
	// Loose is set when source files with no manifest anywhere above them are a project too.
	Loose bool
	// Workspace returns the folder from which the project in dir is built, when
	// that lies above it. Optional.
	Workspace func(dir string) string
	// Members returns those of the workspace in a folder, if there is one. Optional.
	Members func(root string) Graph
	// Checks returns the checks of the project in root/dir. It runs nothing,
	// because the folder may not be trusted yet.
	Checks func(root, dir string) []check.Check
	// Requires lists the absolute folders of the local projects that the one in dir builds against. Optional.
	Requires func(dir string) []string
	// Environment returns NAME=value pairs that keep any command, a custom check's
	// too, inside the copy. It is called for every project, so it must be quick. Optional.
	Environment func(*check.Session) []string
	// Folders lists what the toolchain needs outside the project, for the sandbox. Optional.
	Folders func(root string) Folders
	// Rules is what it knows of the slips in its language. Optional.
	Rules *rules.Grammar
	// Follows is how its uses follow a changed declaration. Without it they follow renames. Optional.
	Follows rewrite.Language
	// Manager runs its package manager, and Libraries reads what that has installed. Both are optional.
	Manager   *Manager
	Libraries *Libraries
	// Formatter returns the formatter that the project uses for a source file, or nil. It runs nothing. Optional.
	Formatter func(root, file string) *Formatter
	Scaffold  Scaffold

	Language
}

// Folders are absolute paths. Those that do not exist are passed over.
type Folders struct {
	// Tools are only read. Dependencies are written too unless the sandbox is
	// strict, which has no network to fetch them from. Caches are always written.
	Tools, Dependencies, Caches []string
}

// A Language is how source looks, for the prompt and for the guard. Any
// pattern may be nil.
type Language struct {
	Extensions []string
	Syntax     lex.Syntax
	Declares   Forms
	// Definition matches the line that starts a definition. The first group
	// that takes part is the name.
	Definition *regexp.Regexp
	// Import matches a line that imports something.
	Import *regexp.Regexp
	// ByFolder is set where the files of a folder are compiled and tested as one.
	ByFolder bool
	// TestFile matches the paths of tests.
	TestFile *regexp.Regexp
	// TestCode matches what only tests and their helpers say. It decides where a path leaves doubt. Optional.
	TestCode *regexp.Regexp
	// Product matches the paths that the build tool compiles into the product, whatever they are called. Optional.
	Product *regexp.Regexp
	// Submodule matches a line that makes a folder a part of the program without importing it. Optional.
	Submodule *regexp.Regexp
	// InlineTests finds the tests that live inside a source file. Optional.
	InlineTests func(text string) Regions
	// Module says what a file imports, declares and uses. Optional.
	Module func(tree *shadow.Tree, f *rules.File) Module
	// Conditional finds the code that only some platforms or features compile. Its regions may nest. Optional.
	Conditional func(tree *shadow.Tree, f *rules.File) []Region
	// Settings matches the paths of build and check settings.
	Settings *regexp.Regexp
	// Suppression matches what turns a check off for some code.
	Suppression *regexp.Regexp
	// Escape matches code that ends the process with success, or that finds out whether it runs under test.
	Escape *regexp.Regexp
	Idioms Idioms
	// Wordings give the problems in its files their categories.
	Wordings Wordings
	// Review looks for the language's own ways to cheat, in a source file or a
	// manifest, and says what the patch does. A manifest that it finds no fault with may be edited. Optional.
	Review func(patch.Change) (kind policy.Kind, does string)
}

// A Set is the toolchains that selfrepair has.
type Set []*Toolchain

var plainText = &Language{}

// Language returns the language of a file, or one that knows nothing.
func (s Set) Language(file string) *Language {
	for _, t := range s {
		if slices.Contains(t.Extensions, path.Ext(file)) || slices.Contains(t.Manifests, path.Base(file)) && t.Review != nil {
			return &t.Language
		}
	}
	return plainText
}

// IsSource reports whether a file is source code in a known language.
func (s Set) IsSource(file string) bool {
	return slices.Contains(s.Language(file).Extensions, path.Ext(file))
}

// IsManifest reports whether a file makes its folder a project.
func (s Set) IsManifest(file string) bool {
	return slices.ContainsFunc(s, func(t *Toolchain) bool { return slices.Contains(t.Manifests, path.Base(file)) })
}

// IsSettings reports whether some toolchain takes a file for settings of its build or its checks.
func (s Set) IsSettings(file string) bool {
	return slices.ContainsFunc(s, func(t *Toolchain) bool { return Matches(t.Settings, file) })
}

var vendored = regexp.MustCompile(`(^|/)(vendor|third[_-]party|node_modules|site-packages|\.venv)/`)

// Vendored reports whether a file is somebody else's code.
func Vendored(file string) bool { return vendored.MatchString(file) }

// Matches is MatchString for a pattern that may be nil.
func Matches(pattern *regexp.Regexp, text string) bool {
	return pattern != nil && pattern.MatchString(text)
}
