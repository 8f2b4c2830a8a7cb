package server

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"selfrepair/internal/ignore"
	"selfrepair/internal/safefile"
)

// midOperation reports whether git is in the middle of a rebase, merge or the like, when the files
// may not hold still. Once it has stopped at a conflict, they are the user's again.
func midOperation(root string) bool {
	dir, ok := ignore.GitDir(root)
	message, _ := safefile.Read(filepath.Join(dir, "MERGE_MSG")) // there is none unless git has stopped
	signs := []string{"MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD"}
	return ok && !bytes.Contains(message, []byte(" Conflicts:\n")) && slices.ContainsFunc(signs, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}
