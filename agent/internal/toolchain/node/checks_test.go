package node

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

func TestScriptsBecomeChecks(t *testing.T) {
	for scripts, want := range map[string]string{
		`"build": "tsc -b && vite build"`:                               "tsc: tsc -b; npm run build: vite build",
		`"test": "npm run unit -- -i", "unit": "jest --watch -w 2"`:     "jest: jest -w 2 -i",
		`"test": "npm run unit --silent", "unit": "npx vitest run"`:     "vitest: vitest",
		`"test": "yarn lint && c8 node --test", "lint": "eslint --fix"`: "eslint: eslint; node --test: c8 node --test",
		`"test": "A=1 node --test 'a b/*.js'", "pretest": "npm ci"`:     "node --test: A=1 node --test 'a b/*.js'",
		`"test": "cd a && jest"`:                                        "npm run test: cd a && jest",
		`"test": "mocha --watch"`:                                       "npm run test: mocha",
		`"test": "jest -t set # all"`:                                   "jest: jest -t set",
		`"test": "jest $(ls 'a b') --watch;"`:                           "jest: jest $(ls 'a b')",
		`"test": "A=1 && echo $A"`:                                      "npm run test: A=1 && echo $A",
		`"test": "unset CI && jest"`:                                    "npm run test: unset CI && jest",
		`"test": "! jest"`:                                              "npm run test: ! jest",
		`"test": "jest 'open"`:                                          "npm run test: jest 'open",
		`"test": "npm test"`:                                            "",
		`"test": "echo \"Error: no test specified\" && exit 1"`:         "",
		`"build": "tsc -p a&&tsc -p b -w"`:                              "tsc: tsc -p a; tsc 2: tsc -p b",
	} {
		var got []string
		for _, c := range checks(testkit.Folder(t, map[string]string{"package.json": `{"scripts": {` + scripts + `}}`}), ".")[1:] {
			got = append(got, c.Name+": "+c.Command)
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s gives %q, want %q", scripts, got, want)
		}
	}
}

// planned describes the checks of a package, after the parser.
func planned(t *testing.T, files map[string]string) string {
	var got []string
	for _, c := range checks(testkit.Folder(t, files), ".")[1:] {
		components := slices.DeleteFunc(slices.Clone(c.Reads), func(ext string) bool { return !isComponent(ext) })
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s: %s %s", c.Stage, c.Command, strings.Join(components, ""))))
	}
	return strings.Join(got, "; ")
}

func TestScriptsOfFrontEnds(t *testing.T) {
	for scripts, want := range map[string]string{
		`"check": "svelte-kit sync && svelte-check --watch && knip"`:                  "build: svelte-kit sync; build: svelte-check .svelte; lint: knip",
		`"check": "prettier --check . && tsc && npm test", "test": "mocha"`:           "test: mocha; lint: prettier --check .; build: tsc",
		`"check": "npm run test:unit", "test:unit": "mocha"`:                          "test: mocha",
		`"check": "prettier --write . && biome format --write && oxlint . --fix"`:     "lint: oxlint .",
		`"check": "biome check --write --unsafe src", "lint": "biome ci"`:             "lint: biome ci; lint: biome lint src",
		`"check": "npm run astro check", "astro": "astro", "build": "astro build"`:    "build: astro build .astro.svelte.vue; build: astro check .astro",
		`"lint": "eslint --plugin prettier --fix"`:                                    "lint: eslint --plugin prettier",
		`"check": "cd a; vue-tsc"`:                                                    "build: cd a; vue-tsc .vue",
		`"build": "run-p a \"b {@}\" -- -x", "a": "vue-tsc -b", "b": "make"`:          "build: vue-tsc -b .vue; build: make -x",
		`"lint": "run-s \"lint:*\"", "lint:z": "z", "lint:a": "a", "lint:a:b": "b"`:   "lint: z; lint: a",
		`"lint": "npm-run-all --max-parallel 2 -lp x:**", "x:a:b": "b"`:               "lint: b",
		`"test": "run-p -r serve e2e", "serve": "a", "e2e": "b"`:                      "test: run-p -r serve e2e",
		`"lint": "eslint --fix --fix-type layout --cache --cache-strategy=content ."`: "lint: eslint .",
		`"test": "jest --watchAll false -t run", "check": "vitest run run"`:           "test: jest -t run; test: vitest run",
	} {
		if got := planned(t, map[string]string{"package.json": `{"scripts": {` + scripts + `}}`}); got != want {
			t.Errorf("%s gives %q, want %q", scripts, got, want)
		}
	}
}

func TestTypesAreCheckedWithNoScript(t *testing.T) {
	const next = `{"scripts": {"build": "next build"}, "dependencies": {"next": "*", "typescript": "*"}}`
	for _, c := range []struct{ manifest, files, want string }{
		{`{}`, "a.ts node_modules/typescript/package.json", "build: tsc --noEmit"},
		{`{}`, "a.ts", ""},
		{`{}`, "a.js node_modules/typescript/package.json", ""},
		{`{"dependencies": {"typescript": "*", "vue": "*"}}`, "a.ts a.vue", ""},
		{`{"dependencies": {"typescript": "*", "vue": "*", "vue-tsc": "*"}}`, "a.vue", "build: vue-tsc --noEmit .vue"},
		{`{"dependencies": {"typescript": "*", "svelte": "*", "svelte-check": "*", "@sveltejs/kit": "*"}}`, "a.svelte",
			"build: svelte-kit sync; build: svelte-check .svelte"},
		{`{"dependencies": {"typescript": "*", "astro": "*", "vue": "*", "@astrojs/check": "*"}}`, "a.astro a.vue", "build: astro check .astro"},
		{next, "app/page.tsx node_modules/next/dist/cli/next-typegen.js", "build: next typegen; build: tsc --noEmit; build: next build"},
		{next, "app/page.tsx", "build: next build"},
		{next, "app/page.test.tsx node_modules/next/dist/cli/next-typegen.js", "build: next build"},
		{next, "app/page.tsx next.config.mjs node_modules/next/dist/cli/next-typegen.js", "build: next build"},
	} {
		files := map[string]string{"package.json": c.manifest, "tsconfig.json": "{}"}
		for file := range strings.FieldsSeq(c.files) {
			files[file] = "export default { typescript: { ignoreBuildErrors: true } };"
		}
		if got := planned(t, files); got != c.want {
			t.Errorf("%s with %s gives %q, want %q", c.manifest, c.files, got, c.want)
		}
	}
}

func TestMembersFollowTheirDependencies(t *testing.T) {
	root := testkit.Folder(t, map[string]string{
		"pnpm-workspace.yaml":      "packages:\n  # all of them\n  - 'libs/**'\n  - app\n  - \"!libs/old\"\ncatalog:\n  - other\n",
		"app/package.json":         `{"name": "app", "dependencies": {"z": "workspace:*"}}`,
		"libs/deep/z/package.json": `{"name": "z"}`,
		"libs/old/package.json":    `{}`,
		"other/package.json":       `{}`,
	})
	want := []string{filepath.Join(root, "libs/deep/z"), filepath.Join(root, "app")}
	if got := members(root); !slices.Equal(got, want) {
		t.Errorf("members = %q, want %q", got, want)
	}
	if other := filepath.Join(root, "other"); workspace(want[0]) != root || workspace(other) != other {
		t.Errorf("the workspace of a member is %s, and of an outsider %s", workspace(want[0]), workspace(other))
	}
}

func TestWorkspacePatterns(t *testing.T) {
	for list, members := range map[string]map[string]bool{
		"packages:\n  - my apps/*\n":                    {"my apps/a": true, "my": false},
		"\"packages\": ['{apps,libs}/*']\n":             {"apps/a": true, "libs/a": true, "docs/a": false},
		"all: &all\n  - v[12]/?\npackages: *all\n":      {"v1/a": true, "v3/a": false, "v1/ab": false},
		"packages:\n  - ./libs/**\n  - '!**/test/**'\n": {"libs/a/b": true, "libs/a/test/b": false},
	} {
		globs := patterns(testkit.Folder(t, map[string]string{"pnpm-workspace.yaml": list}))
		for dir, want := range members {
			if got := isMember(globs, dir); got != want {
				t.Errorf("with %q, %s is a member: %v", list, dir, got)
			}
		}
	}
}
