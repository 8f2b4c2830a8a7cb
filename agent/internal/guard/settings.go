package guard

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/toolchain"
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

func (r *review) settings() (refusal string) {
	base := path.Base(r.Path)
	reviewed := slices.ContainsFunc(r.Toolchains, func(t *toolchain.Toolchain) bool {
		return t.Review != nil && slices.Contains(t.Manifests, base)
	})
	switch {
	case reviewed:
		refusal, _ = r.language.Review(r.Change)
	case len(r.problemsHere()) > 0 && base != ".selfrepair.toml":
		r.doubt("", "The patch changes %s, which decides what the checks do.", r.Path)
	default:
		refusal = "build and check settings may not be changed to make a check pass; fix the code"
	}
	return refusal
}
