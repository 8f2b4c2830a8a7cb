// Package staged turns a snapshot into what a commit would hold. It is a patch for
// the private copy, so nothing is stashed and the user's files are only read.
package staged

import (
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/git"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/config"
	"selfrepair/internal/patch"
)

// An Overlay leads from the files on disk to those that are staged.
type Overlay struct {
	// Patch has only what each file becomes, and not what it was.
	Patch patch.Patch
	// Left are the files that differ and stay as they are: git filters them, or they are too large.
	Left []string
}

// Of compares a snapshot with the index of the work tree at top. What git ignores stays, since builds need it.
func Of(ctx context.Context, snap *shadow.Snapshot, top string, index git.Index) (Overlay, error) {
	// A workspace may be wider than the repository.
	dir, prefix := snap.Root, ""
	if rel, _ := filepath.Rel(dir, top); rel != "." && config.Within(dir, top) {
		dir, prefix = top, filepath.ToSlash(rel)+"/"
	}
	files, err := index.Files(ctx, dir)
	if err != nil {
		return Overlay{}, err
	}
	var differing, blobs []string
	for name, f := range files {
		if differs, err := differs(snap, prefix+name, f); err != nil {
			return Overlay{}, err
		} else if differs {
			differing = append(differing, name)
		}
	}
	filtered, err := git.Filtered(ctx, dir, differing)
	if err != nil {
		return Overlay{}, err
	}
	for _, name := range differing {
		blobs = append(blobs, files[name].Blob)
	}
	contents, err := git.Contents(ctx, dir, blobs)
	if err != nil {
		return Overlay{}, err
	}
	var o Overlay
	for _, name := range differing {
		now, exists := snap.With(nil).Stat(prefix + name)
		if text, ok := contents[files[name].Blob]; ok && !filtered[name] {
			o.Patch = append(o.Patch, patch.Change{Path: prefix + name, After: text, Created: !exists})
		} else if !files[name].Resembles(now.Size, now.Time) {
			o.Left = append(o.Left, prefix+name)
		}
	}
	for _, name := range untracked(ctx, snap, dir, prefix, files) {
		o.Patch = append(o.Patch, patch.Change{Path: prefix + name, Deleted: true})
	}
	slices.Sort(o.Left)
	slices.SortFunc(o.Patch, func(a, b patch.Change) int { return strings.Compare(a.Path, b.Path) })
	return o, ctx.Err()
}

// differs reports whether the snapshot has a staged file in another form, or lacks it. Line ends are git's to convert.
func differs(snap *shadow.Snapshot, name string, f git.File) (bool, error) {
	now, exists := snap.With(nil).Stat(name)
	switch {
	case f.Blob == "", now.Stamp != 0 && f.Untouched(now.Size, now.Time, now.Stamp):
		return false, nil
	case !exists:
		return snap.With(nil).Creatable(name), nil
	case now.Link != "":
		return false, nil
	}
	text, err := snap.Read(name)
	if errors.Is(err, shadow.ErrStale) {
		return false, err
	}
	return err != nil || !f.Is(text) && !f.Is(strings.ReplaceAll(text, "\r\n", "\n")), nil
}

// untracked lists the files under dir that the commit would lack, but for those that are ignored or in a submodule.
func untracked(ctx context.Context, snap *shadow.Snapshot, dir, prefix string, files map[string]git.File) []string {
	lacking := map[string]bool{}
	for name, f := range snap.With(nil).Files() {
		name, inside := strings.CutPrefix(name, prefix)
		held := f.Ignored || !inside
		for above := name; above != "." && !held; above = path.Dir(above) {
			entry, listed := files[above]
			held = listed && (above == name || entry.Blob == "")
		}
		if !held {
			lacking[name] = true
		}
	}
	names := slices.Sorted(maps.Keys(lacking))
	ignored := git.Ignored(ctx, dir, names)
	return slices.DeleteFunc(names, func(name string) bool { return ignored[name] })
}
