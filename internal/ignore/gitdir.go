package ignore

import (
	"path/filepath"
	"strings"

	"selfrepair/internal/safefile"
)

// GitDir returns git's own folder for the work tree around dir. In a linked
// work tree or a submodule, ".git" is a file that names it.
func GitDir(dir string) (string, bool) {
	top, ok := Repository(dir)
	if !ok {
		return "", false
	}
	gitDir := filepath.Join(top, ".git")
	if data, err := safefile.Read(gitDir); err == nil {
		gitDir = filepath.FromSlash(strings.TrimSpace(strings.TrimPrefix(string(data), "gitdir:")))
		if !filepath.IsAbs(gitDir) {
			gitDir = filepath.Join(top, gitDir)
		}
	}
	return gitDir, true
}
