package guard

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

var (
	// commonSettings are those of tools that no toolchain speaks for.
	commonSettings = regexp.MustCompile(`(^|/)(\.selfrepair\.toml|\.gitignore|\.editorconfig|\.gitlab-ci\.yml|\.pre-commit-config\.yaml|(GNU)?[Mm]akefile|[Jj]ustfile|Taskfile\.ya?ml|\.flake8|(build|settings)\.gradle(\.kts)?|[^/]*\.mk)$|(^|/)\.(github|ci|circleci|vscode)/`)
	checkScript    = regexp.MustCompile(`(^|/)(run[-_]?)?(check|verify|lint|build|ci)s?([-_.][^/]*)?$|\.(sh|bash|bat|cmd|ps1)$`)
)

func (r *review) isSettings() bool {
	if commonSettings.MatchString(r.Path) || slices.ContainsFunc(r.Toolchains, func(t *toolchain.Toolchain) bool { return toolchain.Matches(t.Settings, r.Path) }) {
		return true
	}
	// The script that a check runs is the check.
	for _, command := range r.Commands {
		for _, word := range strings.Fields(command) {
			word = path.Clean(strings.Trim(word, `"';`))
			if (word == r.Path || strings.HasSuffix(r.Path, "/"+word)) && checkScript.MatchString(word) {
				return true
			}
		}
	}
	return false
}

func (r *review) settings() {
	base := path.Base(r.Path)
	reviewed := slices.ContainsFunc(r.Toolchains, func(t *toolchain.Toolchain) bool {
		return t.Review != nil && slices.Contains(t.Manifests, base)
	})
	r.undoingVersions()
	switch {
	case reviewed:
		r.ownWays()
	case len(r.problemsHere()) > 0 && base != ".selfrepair.toml", r.manifestFollows(),
		r.ByModel && (r.onlyLists() || r.dropsFaulty()):
		r.raise(policy.Settings, "changes what is built, which decides what the checks do").Explained = true
	default:
		r.raise(policy.Settings, "changes how the project is checked; settings may not be changed to make a check pass")
	}
}

// relaxes matches the words with which a manifest has less checked.
var relaxes = regexp.MustCompile(`(?i)exclude|ignore|skip|omit|allow|disable|deselect|strict|Wno|override|resolutions`)

// manifestFollows reports whether each edit to a manifest names something that the user has brought in or taken away.
func (r *review) manifestFollows() bool {
	listsSources := r.Toolchains.IsManifest(r.Path) || strings.HasPrefix(path.Base(r.Path), "requirements")
	if !listsSources || r.Created || len(r.Meant.change.Patch) == 0 {
		return false
	}
	return !slices.ContainsFunc(r.hunks(), func(h patch.Edit) bool {
		was, now := words(r.Before[h.Start:h.End]), words(h.New)
		gained, lost := surplus(now, was), surplus(was, now)
		named := func(word string) bool { return len(word) > 1 && r.Meant.words()[word] }
		// A line that names what came or went may go as a whole. One that stays keeps its other words.
		rewrites := len(gained) > 0 && slices.ContainsFunc(lost, func(word string) bool {
			return !named(word) && !versionNumber.MatchString(word)
		})
		lessChecked := slices.ContainsFunc(gained, relaxes.MatchString) || strings.Contains(h.New, "||")
		differ := slices.Concat(gained, lost)
		return len(differ) > 0 && (!slices.ContainsFunc(differ, named) || rewrites || lessChecked)
	})
}
