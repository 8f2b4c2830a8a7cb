package node

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/ignore"
	"selfrepair/internal/problem"
)

// frameworks have components that tsc cannot read, with their name for an extension. Astro may host the others.
var frameworks = []struct {
	name string
	// checker is the command that can, and from is its package.
	checker []string
	from    string
}{
	{"astro", []string{"astro", "check"}, "@astrojs/check"},
	{"svelte", []string{"svelte-check"}, "svelte-check"},
	{"vue", []string{"vue-tsc"}, "vue-tsc"},
}

var (
	typeChecker  = regexp.MustCompile(`(^|[^\w-]|vue-)tsc\b|\b(tsgo|svelte-check|astro[ -]check|nux[ti] typecheck)\b`)
	ignoresTypes = regexp.MustCompile(`(?m)^[^/\n]*\bignoreBuildErrors["']?\s*:\s*true`)
)

func (s step) checksTypes() bool { return typeChecker.MatchString(s.String()) }

// withTypes adds a type check where TypeScript is set up and no step is one, and the
// command that generates the types which a framework's type check needs.
func (p pkg) withTypes(steps []step) []step {
	at := slices.IndexFunc(steps, step.checksTypes)
	implied := at < 0
	if implied {
		words := p.typeCheck()
		if words == nil {
			return steps
		}
		s := recognise(step{words: words})
		// Next's build would only find the same errors, and more slowly.
		if at = slices.IndexFunc(steps, func(s step) bool { return s.has("next") && s.has("build") }); at >= 0 {
			s.script = steps[at].script
		} else {
			at = len(steps)
		}
		steps = slices.Insert(steps, at, s)
	}
	var words []string
	switch {
	case p.generatesRoutes():
		words = []string{"next", "typegen"}
	case implied && p.needs()["@sveltejs/kit"] != "":
		words = []string{"svelte-kit", "sync"}
	}
	if words == nil || slices.ContainsFunc(steps[:at+1], func(s step) bool { return strings.Contains(s.String(), strings.Join(words, " ")) }) {
		return steps
	}
	return slices.Insert(steps, at, step{words: words, script: steps[at].script, stage: problem.Build, generates: true})
}

// generatesRoutes reports whether the package is an application of a Next that has `next typegen`.
func (p pkg) generatesRoutes() bool {
	return p.needs()["next"] != "" && p.installed("next/dist/cli/next-typegen.js") &&
		slices.ContainsFunc([]string{"app", "pages", "src/app", "src/pages"}, func(dir string) bool { return toolchain.Exists(p.dir, dir) })
}

// typeCheck returns the command that would check the package's types, if it has one.
func (p pkg) typeCheck() []string {
	settings, needs := toolchain.Read(p.dir, "tsconfig.json"), p.needs()
	if settings == "" || p.hasMembers || needs["typescript"] == "" && !p.installed("typescript") {
		return nil
	}
	kinds := p.kinds()
	words := []string{"tsc"}
	for _, framework := range frameworks {
		if !kinds["."+framework.name] || needs[framework.name] == "" {
			continue
		}
		// To tsc, each import of a component would be an error.
		if needs[framework.from] == "" && !p.installed(framework.from) {
			return nil
		}
		if words = framework.checker; framework.name != "vue" {
			return words
		}
	}
	switch {
	case needs["typescript"] == "" && !kinds[".ts"] && !kinds[".tsx"] && !kinds[".mts"] && !kinds[".cts"] && words[0] == "tsc":
		return nil // the settings are there for an editor, or for other packages
	case needs["next"] != "" && strings.Contains(p.Scripts["build"], "next build") && (!p.generatesRoutes() || kinds[aTest] || p.nextIgnoresTypes()):
		return nil // tsc would find what that build lets pass
	case strings.Contains(settings, `"references"`):
		return slices.Concat(words, []string{"-b"})
	}
	return slices.Concat(words, []string{"--noEmit"})
}

// aTest is the kind of a file whose type errors Next's build may pass over.
const aTest = "test"

var testPath = regexp.MustCompile(`__(tests|mocks)__|\.(spec|test)\.[cm]?tsx?$`)

// kinds returns the extensions of the package's own files.
func (p pkg) kinds() map[string]bool {
	kinds := map[string]bool{}
	ignore.Walk(p.dir, ignore.At(p.dir, p.dir), func(dir string, files []string) bool {
		if dir != p.dir && slices.Contains(files, "package.json") {
			return false
		}
		for _, file := range files {
			kinds[path.Ext(file)] = true
			kinds[aTest] = kinds[aTest] || testPath.MatchString(strings.TrimPrefix(dir, p.dir)+"/"+file)
		}
		return true
	})
	return kinds
}

func (p pkg) nextIgnoresTypes() bool {
	return slices.ContainsFunc(extensions, func(ext string) bool { return ignoresTypes.MatchString(toolchain.Read(p.dir, "next.config"+ext)) })
}
