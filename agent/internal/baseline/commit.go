package baseline

import (
	"context"
	"errors"
	"path"
	"path/filepath"

	"selfrepair/agent/internal/git"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
)

// compare returns how the snapshot differs from a commit. A repository inside the
// project, such as a submodule, is compared with its own HEAD: whoever moved that
// did not write what it brought.
func compare(ctx context.Context, snap *shadow.Snapshot, commit string) ([]patch.Change, error) {
	owned := map[string]map[string]shadow.File{}
	for name, f := range snap.With(nil).Files() {
		top := path.Dir(name)
		for _, ok := snap.Heads[top]; !ok; _, ok = snap.Heads[top] {
			top = path.Dir(top)
		}
		if owned[top] == nil {
			owned[top] = map[string]shadow.File{}
		}
		owned[top][name] = f
	}
	changes, err := compareRepository(ctx, snap, ".", commit, owned["."])
	for top, files := range owned {
		if top != "." && err == nil {
			inner, _ := compareRepository(ctx, snap, top, "HEAD", files) // without a commit, nothing is known of it
			changes = append(changes, inner...)
		}
	}
	return changes, err
}

// compareRepository compares the files that belong to the repository at top with one of its commits.
func compareRepository(
	ctx context.Context, snap *shadow.Snapshot, top, commit string, files map[string]shadow.File,
) ([]patch.Change, error) {
	dir := filepath.Join(snap.Root, top)
	stored, err := git.Files(ctx, dir, commit)
	if err != nil {
		return nil, err
	}
	if len(stored) == 0 {
		return nil, errors.New("that commit has no file of this project")
	}
	var changes, edited []patch.Change
	var blobs []string
	for name, was := range stored {
		name = path.Join(top, name)
		now := files[name]
		delete(files, name)
		// A file without a stamp is unsaved, or too young for its times to be trusted.
		if was.Blob == "" || now.Stamp != 0 && was.Untouched(now.Size, now.Time, now.Stamp) || ctx.Err() != nil {
			continue
		}
		if c, ok := snap.ChangeTo(name); ok && (c.Deleted || !was.Is(c.After) && !was.Is(withLF(c.After))) {
			edited, blobs = append(edited, c), append(blobs, was.Blob)
		}
	}
	contents, err := git.Contents(ctx, dir, blobs)
	for i, c := range edited {
		if before, ok := contents[blobs[i]]; ok {
			c.Before = before
			changes = append(changes, c)
		}
	}
	for name := range files {
		if ctx.Err() != nil {
			break
		}
		if c, ok := snap.ChangeTo(name); ok {
			c.Created = true
			changes = append(changes, c)
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return changes, err
}
