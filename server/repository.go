package server

import (
	"os"
	"path/filepath"
	"slices"

	"selfrepair/internal/ignore"
)

// midOperation reports whether git is in the middle of a rebase, merge or the
// like, when the files are full of conflict markers that nobody wants repaired.
func midOperation(root string) bool {
	dir, ok := ignore.GitDir(root)
	return ok && slices.ContainsFunc([]string{"MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD"}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}
