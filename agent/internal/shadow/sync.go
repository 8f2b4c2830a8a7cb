package shadow

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
)

// A placed file is one that a sync wrote. It still holds that content as long
// as its size and times are the same, so a manifest that a crash left behind
// costs a few copies and never a wrong check.
type placed struct {
	Hash              Hash
	Mode, Actual      fs.FileMode // as wanted, and as the file system gave it
	Size, Time, Stamp int64
}

func (p placed) matches(info fs.FileInfo) bool {
	return p.Actual == info.Mode() && p.Size == info.Size() && p.Time == info.ModTime().UnixNano() && p.Stamp == stamp(info)
}

// A placedFolder is what syncs wrote in one folder of the copy.
type placedFolder struct {
	// Key is that of the folder which the copy equalled when the last sync ended, if it ended.
	Key   Hash
	Files map[string]placed
}

// synced is what one sync hands on to the next.
type synced struct {
	mu       sync.Mutex // guards all; the shadow's lock does too, but the race detector cannot know
	manifest *ledger[placedFolder]
	follower *follower
}

type syncer struct {
	*Copy
	*synced
	ctx context.Context
	// trusting takes the manifest's word for every folder.
	trusting bool
	// visited are the folders that were looked at, and count is the number of files in all so far.
	visited map[string]bool
	count   int
	// differs has the folders with an ignored file that is not as the snapshot had it.
	differs map[string]bool
	// missing has the files to write, each with the hash of what a sync had put there before.
	missing map[string]Hash
}

// sync makes the copy equal to the tree, and undoes what earlier checks did to it. It returns the files
// that were not right. With trusting, it looks only at the folders in which the tree differs from the last one.
func (c *Copy) sync(ctx context.Context, trusting bool) (wrong []string, err error) {
	sy := syncer{Copy: c, synced: &c.shadow.synced, ctx: ctx, visited: map[string]bool{}, differs: map[string]bool{}, missing: map[string]Hash{}}
	for _, name := range c.tree.Patch.Paths() {
		for dir := path.Dir(name); c.tree.Snapshot.folders[dir] == nil; dir = path.Dir(dir) {
			if f, _ := c.want.file(dir); f.Link != "" {
				return nil, fmt.Errorf("%s lies behind the link %s, which may lead out of the copy", name, dir)
			}
		}
	}
	sy.mu.Lock()
	defer sy.mu.Unlock()
	sy.manifest.refresh()
	c.shadow.history.refresh()
	sy.follower.poll()
	sy.trusting = trusting && !sy.follower.works()
	err = sy.visit(".")
	wrong = slices.Collect(maps.Keys(sy.missing))
	if err == nil {
		err = sy.fill()
	}
	if err == nil {
		sy.finish()
	}
	return wrong, errors.Join(err, sy.manifest.save())
}

// visit prunes a folder and those under it, unless they are known to be right.
func (sy *syncer) visit(dir string) error {
	want := sy.want[dir]
	sy.count += len(want.files)
	if clean := sy.trusting || sy.follower.clean(dir); !clean || sy.manifest.get(dir).Key != want.key {
		if err := sy.prune(dir); err != nil {
			return err
		}
	}
	for _, sub := range want.subfolders {
		if err := sy.visit(sub); err != nil {
			return err
		}
	}
	return nil
}

// finish records that the copy is right. What happened in the folders that it visited was the sync's own doing.
func (sy *syncer) finish() {
	if sy.follower == nil && sy.count >= followFrom {
		sy.follower = newFollower(sy.Dir)
	}
	sy.follower.poll()
	for dir := range sy.visited {
		if now := sy.manifest.get(dir); now.Key != sy.want[dir].key && !sy.differs[dir] {
			sy.manifest.set(dir, placedFolder{sy.want[dir].key, now.Files})
		}
		sy.follower.follow(dir)
	}
	sy.follower.settle(sy.visited)
	sy.manifest.keep(sy.want)
}

// prune reads one folder of the copy, keeps what is right and removes the rest.
// Build outputs, which are the ignored files that a check made, stay.
func (sy *syncer) prune(dir string) error {
	if err := errors.Join(sy.ctx.Err(), realFolder(filepath.Join(sy.Dir, dir))); err != nil {
		return err
	}
	entries, err := os.ReadDir(filepath.Join(sy.Dir, dir))
	if err != nil {
		return err
	}
	folder, before, kept := sy.want[dir], sy.manifest.get(dir).Files, map[string]placed{}
	for _, e := range entries {
		name := join(dir, e.Name())
		if e.IsDir() && sy.want[name] != nil {
			continue
		}
		abs := filepath.Join(sy.Dir, name)
		want, wanted := folder.files[e.Name()]
		had, ours := before[e.Name()]
		switch {
		case e.IsDir() && !wanted && (folder.ignores(e.Name(), true) || sy.lasts(name)):
			err = sy.removePlaced(name)
		case e.IsDir():
			err = errors.Join(sy.removePlaced(name), remove(abs))
		case ours:
			info, statErr := e.Info()
			intact := statErr == nil && had.matches(info)
			if intact && wanted && had.Hash == want.Hash && had.Mode == want.Mode {
				kept[e.Name()] = had
			} else {
				err = sy.retire(name, had.Hash, intact)
			}
		case wanted || sy.want[name] != nil || !folder.ignores(e.Name(), false):
			err = remove(abs)
		}
		if err != nil {
			return err
		}
	}
	for base := range folder.files {
		if _, right := kept[base]; !right {
			sy.missing[join(dir, base)] = before[base].Hash
		}
	}
	if sy.visited[dir] = true; len(kept) != len(before) {
		sy.manifest.set(dir, placedFolder{Files: kept})
	}
	return nil
}

// lasts reports whether a folder that the snapshot lacks is a tool's own, or one that later steps keep up.
func (sy *syncer) lasts(dir string) bool {
	snap := sy.tree.Snapshot
	if path.Base(dir) == ".git" {
		return slices.Contains(snap.repositories, path.Dir(dir))
	}
	return slices.Contains(snap.dependencies, dir) || ignore.Classify(filepath.Join(sy.Dir, dir)) == ignore.Private
}

// removePlaced takes what earlier syncs wrote out of a folder that the project no longer has.
func (sy *syncer) removePlaced(top string) error {
	if was := sy.manifest.get(top); was.Key == (Hash{}) && was.Files == nil {
		return nil
	}
	for dir, was := range sy.manifest.all() {
		// Past a link that a check left, the same name is somebody else's file.
		if dir != top && !strings.HasPrefix(dir, top+"/") || !config.Within(config.Canonical(sy.Dir), config.Canonical(filepath.Join(sy.Dir, dir))) {
			continue
		}
		for base, had := range was.Files {
			if info, err := os.Lstat(filepath.Join(sy.Dir, dir, base)); err == nil {
				if err := sy.retire(join(dir, base), had.Hash, had.matches(info)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// retire removes a file from the copy, and keeps its content if that once passed.
func (sy *syncer) retire(name string, hash Hash, intact bool) error {
	abs := filepath.Join(sy.Dir, name)
	if want, _ := sy.want.file(name); intact && want.Link == "" && sy.shadow.history.passed(name, hash) && os.Rename(abs, sy.shadow.blob(name, hash)) == nil {
		return nil
	}
	return remove(abs)
}
