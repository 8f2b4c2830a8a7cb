package git

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// An Index is the absolute path of a file that lists what is staged. The empty one is the work tree's own.
// For `commit -a` and `commit PATH`, git makes another and names it to the hook.
type Index string

type entry struct {
	File
	name string
	// absent is set for what a sparse checkout leaves out, and intended for what `add -N` has only announced.
	absent, intended, unmerged bool
}

const intentToAdd = 1 << 29

// entries lists what the index has under dir, by paths from dir.
func (x Index) entries(ctx context.Context, dir string) (entries []entry, _ error) {
	own, _, _ := Dirs(dir)
	if x == "" {
		x = Index(filepath.Join(own, "index"))
	}
	var indexed int64
	if info, err := os.Stat(string(x)); err == nil {
		indexed = info.ModTime().UnixNano()
	}
	args := []string{"ls-files", "-z", "-t", "--stage", "--debug"}
	if read(own, "info/sparse-checkout") != "" {
		args = append(args, "--sparse") // or git expands a sparse index, which writes objects
	}
	// TAG MODE BLOB STAGE\tPATH\0, and then indented lines such as "  mtime: 1:2" and "  size: 3\tflags: 0".
	rest, err := x.ask(ctx, dir, "", args...)
	for rest != "" {
		var line string
		line, rest, _ = strings.Cut(rest, "\x00")
		about, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about)
		if len(fields) != 4 {
			return nil, fmt.Errorf("cannot read git's list of staged files at %q", about)
		}
		e := entry{File: File{indexed: indexed}, name: path.Clean(name), absent: fields[0] == "S", unmerged: fields[3] != "0"}
		if strings.HasPrefix(fields[1], "100") && !e.absent {
			e.Blob = fields[2]
		}
		for strings.HasPrefix(rest, " ") {
			line, rest, _ = strings.Cut(rest, "\n")
			if value, ok := strings.CutPrefix(line, "  mtime: "); ok {
				seconds, nanoseconds, _ := strings.Cut(value, ":")
				e.modified = number(seconds, 10)*1e9 + number(nanoseconds, 10)
			} else if value, ok := strings.CutPrefix(line, "  size: "); ok {
				size, flags, _ := strings.Cut(value, "\tflags: ")
				e.size, e.intended = number(size, 10), number(flags, 16)&intentToAdd != 0
			}
		}
		entries = append(entries, e)
	}
	return entries, err
}

// number gives 0 for what it cannot read, which only costs the reading of a file.
func number(text string, base int) int64 {
	n, _ := strconv.ParseInt(text, base, 64)
	return n
}

// Files lists what a commit of the index would have under dir, by paths from dir.
func (x Index) Files(ctx context.Context, dir string) (map[string]File, error) {
	entries, err := x.entries(ctx, dir)
	files := map[string]File{}
	for _, e := range entries {
		if e.unmerged {
			return nil, fmt.Errorf("%s has a merge conflict; resolve it and stage it first", e.name)
		} else if !e.intended {
			files[e.name] = e.File
		}
	}
	return files, err
}

// Changed lists the paths, from the top of the work tree, in which the index differs from HEAD.
// Before the first commit that is all of them.
func (x Index) Changed(ctx context.Context, top string) ([]string, error) {
	base, err := Resolve(ctx, top, "HEAD")
	if err != nil {
		if base, err = ask(ctx, top, "", "hash-object", "-t", "tree", "--stdin"); err != nil {
			return nil, err
		}
	}
	out, err := x.ask(ctx, top, "", "diff-index", "--cached", "--name-only", "-z", "--ita-invisible-in-index",
		strings.TrimSpace(base), "--")
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// Filtered returns those of some paths under dir that git stores in another form than they have on disk.
func Filtered(ctx context.Context, dir string, paths []string) (map[string]bool, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	input := strings.Join(paths, "\x00") + "\x00"
	out, err := ask(ctx, dir, input, "check-attr", "--stdin", "-z", "filter", "working-tree-encoding")
	filtered := map[string]bool{}
	// PATH\0ATTRIBUTE\0VALUE\0
	for fields := strings.Split(out, "\x00"); len(fields) >= 3; fields = fields[3:] {
		if fields[2] != "unspecified" && fields[2] != "unset" {
			filtered[fields[0]] = true
		}
	}
	return filtered, err
}

// Hooks returns the folder of the hooks for the work tree at top, and whether all of the user's repositories share it.
func Hooks(ctx context.Context, top string) (dir string, global bool, err error) {
	if dir, err = ask(ctx, top, "", "rev-parse", "--git-path", "hooks"); err != nil {
		return "", false, err
	}
	if dir = filepath.FromSlash(strings.TrimSuffix(dir, "\n")); !filepath.IsAbs(dir) {
		return filepath.Join(top, dir), false, nil
	}
	setting, _ := ask(ctx, top, "", "config", "--show-scope", "core.hooksPath") // it fails when there is none
	return dir, strings.HasPrefix(setting, "global") || strings.HasPrefix(setting, "system"), nil
}
