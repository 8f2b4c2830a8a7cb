package git

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"selfrepair/internal/ignore"
	"selfrepair/internal/safefile"
)

// A Head is what a work tree has checked out. The zero Head is that of a folder without git.
type Head struct {
	// Branch is empty when the head is detached, and Commit before the first commit.
	Branch, Commit string
}

// inTables is the branch that HEAD's file names when the references are kept in tables, which only git can read.
const inTables = ".invalid"

// Dirs returns git's own folder for the work tree around dir, and the one that it
// shares with linked work trees, which has all but HEAD and the index.
func Dirs(dir string) (own, common string, ok bool) {
	if own, ok = ignore.GitDir(dir); !ok {
		return "", "", false
	}
	if common = read(own, "commondir"); !filepath.IsAbs(common) {
		common = filepath.Join(own, common)
	}
	return own, common, true
}

func read(dir, name string) string {
	data, _ := safefile.Read(filepath.Join(dir, name)) // git takes a missing file for an empty one too
	return strings.TrimSpace(string(data))
}

// ReadHead reads the head of the work tree around dir, and starts no process.
func ReadHead(dir string) Head {
	own, common, ok := Dirs(dir)
	if !ok {
		return Head{}
	}
	head := read(own, "HEAD")
	ref, attached := strings.CutPrefix(head, "ref: ")
	if !attached {
		return Head{Commit: head}
	}
	h := Head{Branch: strings.TrimPrefix(ref, "refs/heads/"), Commit: read(common, ref)}
	if h.Branch == inTables {
		// The lists of tables stand in for the commit: they change whenever it does.
		h.Commit = read(own, "reftable/tables.list") + read(common, "reftable/tables.list")
	} else if h.Commit == "" {
		if before, _, packed := strings.Cut(read(common, "packed-refs")+"\n", " "+ref+"\n"); packed {
			h.Commit = strings.Clone(before[strings.LastIndexByte(before, '\n')+1:])
		}
	}
	return h
}

// Branch identifies what is checked out around dir: the branch's name, or the
// commit when the head is detached. It is empty without git.
func Branch(dir string) string {
	h := ReadHead(dir)
	if h.Branch != inTables {
		return cmp.Or(h.Branch, h.Commit)
	}
	name, err := ask(context.Background(), dir, "", "symbolic-ref", "--quiet", "HEAD")
	if err != nil {
		name, _ = Resolve(context.Background(), dir, "HEAD")
	}
	return strings.TrimPrefix(strings.TrimSpace(name), "refs/heads/")
}

// Follows reports whether nothing lies between an earlier head and h but commits
// that were made in this repository, on this branch. History cannot tell those
// from the ones that a pull brought, so it asks the branch's log of its moves.
func (h Head) Follows(ctx context.Context, dir string, earlier Head) bool {
	if h.Commit == earlier.Commit {
		return true
	}
	if h.Branch == "" || h.Branch != earlier.Branch {
		return false
	}
	moves, _ := ask(ctx, dir, "", "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs",
		"refs/heads/"+h.Branch, "--") // without the log, nothing is known to be the user's
	for move := range strings.Lines(moves) {
		commit, message, _ := strings.Cut(move, " ")
		action, _, _ := strings.Cut(message, ":")
		switch {
		case commit == earlier.Commit:
			return true
		case action == "commit (initial)":
			return earlier.Commit == ""
		case action != "commit" && action != "commit (amend)":
			return false
		}
	}
	return false
}
