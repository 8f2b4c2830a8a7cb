// Package node is the toolchain of TypeScript and JavaScript. It takes a
// package's own scripts apart, and runs each command with a reader of its output.
package node

import (
	"path"
	"regexp"
	"slices"

	"selfrepair/agent/internal/toolchain"
)

var (
	extensions          = []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"}
	componentExtensions = []string{".vue", ".svelte", ".astro"}
)

func isScript(file string) bool { return slices.Contains(extensions, path.Ext(file)) }

func isComponent(file string) bool { return slices.Contains(componentExtensions, path.Ext(file)) }

// Toolchain describes TypeScript and JavaScript.
var Toolchain = &toolchain.Toolchain{
	Name:      "node",
	Manifests: []string{"package.json"},
	Workspace: workspace,
	Members:   memberGraph,
	Checks:    checks,
	Requires:  requires,
	Folders:   folders,
	Rules:     grammar,
	Follows:   follows,
	Manager:   packageManager,
	Libraries: libraries,
	Formatter: formatter,
	Scaffold:  scaffold,
	Language: toolchain.Language{
		Extensions: slices.Concat(extensions, componentExtensions),
		Syntax:     syntax,
		Idioms:     idioms,
		Declares:   declarationForms,
		Definition: regexp.MustCompile(`^(?:export\s+)?(?:(?:default|declare|abstract|async)\s+)*(?:function[\s*]+|(?:class|interface|type|(?:const\s+)?enum|const|let|var)\s+)([\pL_$][\pL\d_$]*)` +
			`|^\s+(?:(?:public|private|protected|static|async|override|get|set|function)\s+)+(#?[\pL_$][\pL\d_$]*)\s*[(<]` +
			`|^\s+(#?[\pL_$][\pL\d_$]*)(?:<[^()]*>)?\([^()"']*\)\s*(?::[^=;]+)?\{\s*$`),
		Import: regexp.MustCompile(`^\s*(import[\s{*"'].*|(export\b.*|\})\s*from\s*["'].*|(const|let|var)\s[^=]+=\s*require\([^()]*\)[\w.]*;?)\s*$`),
		TestCode: regexp.MustCompile(`(?m)^\s*((describe|it|test|suite|(before|after)(Each|All))` +
			`(\.\w+)?\(|(expect|assert)[.(])`),
		TestFile:    regexp.MustCompile(`([._-](test|spec|test-d|tst)|(^|/)test(-[^/]*)?)\.[cm]?[jt]sx?$|(^|/)((vitest|jest)[.-]setup|setupTests)\.\w+$`),
		Settings:    regexp.MustCompile(`(^|/)(package(-lock)?\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|\.(npm|yarn|babel|swc|mocha|c8|nyc|oxlint)rc[^/]*|[jt]sconfig[^/]*\.json|biome\.jsonc?|\.eslint(rc[^/]*|ignore)|(astro|eslint|jest|next|svelte|vite|vitest|babel|rollup|webpack|esbuild|tsup)\.(config|workspace)\.\w+)$`),
		Suppression: regexp.MustCompile(`@ts-(ignore|expect-error|nocheck)|(es|ox)lint-disable|/\*\s*(eslint|globals?)\s|biome-ignore|svelte-ignore|@vue-(ignore|expect-error|skip)|\b(istanbul|c8|v8) ignore`),
		Escape:      regexp.MustCompile(`\bprocess\.exit\(0?\)|\bprocess\.exitCode\s*=\s*0|\b(VITEST\w*|JEST_WORKER_ID|NODE_TEST_CONTEXT)\b|import\.meta\.vitest|\b(NODE_ENV|MODE)\s*[!=]==?\s*["']test["']`),
		Module:      readModule,
		Wordings:    wordings,
	},
}
