package node

import (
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
