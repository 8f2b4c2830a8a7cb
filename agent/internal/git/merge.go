package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Incoming returns the commit that a merge, a cherry-pick or a rebase is bringing into the work tree around dir, or "".
func Incoming(dir string) string {
	own, _, ok := Dirs(dir)
	if !ok {
		return ""
	}
	commits := read(own, "MERGE_HEAD") + " " + read(own, "CHERRY_PICK_HEAD")
	// This one outlasts its rebase.
	if has(own, "rebase-merge", "rebase-apply") {
		commits += " " + read(own, "REBASE_HEAD")
	}
	return append(strings.Fields(commits), "")[0]
}

func has(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// Unmerged returns the files under dir that git could not merge, each with the blob of its base, if it has one.
// It starts no process unless git has left a sign of some merge.
func Unmerged(ctx context.Context, dir string) map[string]string {
	own, _, ok := Dirs(dir)
	if !ok || !has(own, "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "AUTO_MERGE", "MERGE_MSG",
		"rebase-merge", "rebase-apply") {
		return nil
	}
	return unmerged(ctx, dir)
}

func unmerged(ctx context.Context, dir string) map[string]string {
	listed, _ := ask(ctx, dir, "", "ls-files", "--unmerged", "-z") // without git, only the checks show a conflict
	files := map[string]string{}
	for entry := range strings.SplitSeq(listed, "\x00") {
		// MODE BLOB STAGE\tPATH
		about, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && fields[2] == "1" {
			files[name] = fields[1]
		} else if name != "" {
			files[name] += ""
		}
	}
	return files
}

// Bases returns what some unmerged files were before both sides changed them. One that both have made was empty.
func Bases(ctx context.Context, dir string, paths []string) map[string]string {
	stages, blobs := unmerged(ctx, dir), []string(nil)
	for _, path := range paths {
		if blob := stages[path]; blob != "" {
			blobs = append(blobs, blob)
		}
	}
	contents, _ := Contents(ctx, dir, blobs) // a base that cannot be read is not known
	bases := map[string]string{}
	for _, path := range paths {
		blob, listed := stages[path]
		if text, read := contents[blob]; read || listed && blob == "" {
			bases[path] = text
		}
	}
	return bases
}
