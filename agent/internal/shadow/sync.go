package shadow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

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

type syncer struct {
	*Copy
	ctx     context.Context
	want    map[string]File
	folders map[string]bool
	// before is the manifest that the last sync left, and now the one being built.
	before, now map[string]placed
	passed      map[Hash]bool
}

// sync makes the copy equal to the tree, and undoes what earlier checks did to it.
func (c *Copy) sync(ctx context.Context) error {
	sy := syncer{Copy: c, ctx: ctx, want: c.tree.entries(), folders: maps.Clone(c.tree.Snapshot.folders), now: map[string]placed{}}
	for _, name := range c.tree.Patch.Paths() {
		for dir := path.Dir(name); !sy.folders[dir]; dir = path.Dir(dir) {
			if sy.want[dir].Link != "" {
				return fmt.Errorf("%s lies behind the link %s, which may lead out of the copy", name, dir)
			}
			sy.folders[dir] = true
		}
	}
	c.shadow.load("manifest", &sy.before)
	if err := sy.prune(".", ignore.At(c.shadow.root, c.shadow.root), false); err != nil {
		return err
	}
	kept := len(sy.now)
	err := sy.fill()
	if kept != len(sy.before) || kept != len(sy.now) {
		err = errors.Join(err, c.shadow.store("manifest", sy.now))
	}
	return err
}

// prune walks a folder of the copy, keeps what is right and removes the rest.
// Build outputs, which are the ignored files that a check made, stay.
func (sy *syncer) prune(dir string, rules ignore.Rules, ignored bool) error {
	if err := errors.Join(sy.ctx.Err(), realFolder(filepath.Join(sy.Dir, dir))); err != nil {
		return err
	}
	entries, err := os.ReadDir(filepath.Join(sy.Dir, dir))
	if err != nil {
		return err
	}
	for _, e := range entries {
		name := path.Join(dir, e.Name())
		abs := filepath.Join(sy.Dir, name)
		isIgnored := func() bool { return ignored || rules.Ignores(e.Name(), e.IsDir()) }
		want, wanted := sy.want[name]
		had, ours := sy.before[name]
		switch {
		case e.IsDir() && sy.folders[name]:
			err = sy.prune(name, rules.Enter(filepath.Join(sy.shadow.root, name)), isIgnored())
		case e.IsDir() && !wanted && (isIgnored() || sy.lasts(name)):
			err = sy.removePlaced(name)
		case e.IsDir():
			err = errors.Join(sy.removePlaced(name), remove(abs))
		case ours:
			info, statErr := e.Info()
			intact := statErr == nil && had.matches(info)
			if intact && wanted && had.Hash == want.Hash && had.Mode == want.Mode {
				sy.now[name] = had
			} else {
				err = sy.retire(name, had.Hash, intact)
			}
		case wanted || sy.folders[name] || !isIgnored():
			err = remove(abs)
		}
		if err != nil {
			return err
		}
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
func (sy *syncer) removePlaced(dir string) error {
	for name, had := range sy.before {
		if len(name) > len(dir) && name[len(dir)] == '/' && name[:len(dir)] == dir {
			abs := filepath.Join(sy.Dir, name)
			// Past a link that a check left, the same name is somebody else's file.
			if info, err := os.Lstat(abs); err == nil && config.Within(config.Canonical(sy.Dir), config.Canonical(filepath.Dir(abs))) {
				if err := sy.retire(name, had.Hash, had.matches(info)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// retire removes a file from the copy, and keeps its content if that once passed.
func (sy *syncer) retire(name string, hash Hash, intact bool) error {
	if sy.passed == nil {
		sy.passed = sy.shadow.passedHashes()
	}
	abs := filepath.Join(sy.Dir, name)
	if intact && sy.passed[hash] && sy.want[name].Link == "" && os.Rename(abs, sy.shadow.blob(hash)) == nil {
		return nil
	}
	return remove(abs)
}

// fill writes what is missing. Every written file gets a fresh time, so that no
// build output looks newer than a changed source. Among themselves the files
// keep the order of their times in the project, with buffers and patches last.
func (sy *syncer) fill() error {
	for _, dir := range slices.Sorted(maps.Keys(sy.folders)) {
		if err := os.Mkdir(filepath.Join(sy.Dir, dir), 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	texts := sy.tree.written()
	var copied, written []string
	oldest, outputs := sy.oldestOutput(texts)
	for name, f := range sy.want {
		// What is newer than an output in the project must be so in the copy, or the output would pass for current.
		_, right := sy.now[name]
		if _, isText := texts[name]; !isText && (!right || f.Time > oldest) {
			copied = append(copied, name)
		}
	}
	slices.SortFunc(copied, func(a, b string) int { return cmp.Compare(sy.want[a].Time, sy.want[b].Time) })
	for name := range texts {
		// An output that the user built knows nothing of unsaved text, which must stay the newer.
		if _, right := sy.now[name]; !right || outputs {
			written = append(written, name)
		}
	}
	when := time.Now()
	for _, name := range append(copied, written...) {
		when = when.Add(100 * time.Nanosecond)
		if err := errors.Join(sy.ctx.Err(), sy.place(name, texts, when)); err != nil {
			return err
		}
	}
	return nil
}

// oldestOutput returns the time, in the project, of the oldest file that is about
// to be copied and may be a build's output. One that a check rewrote surely is.
func (sy *syncer) oldestOutput(texts map[string]string) (oldest int64, found bool) {
	oldest = math.MaxInt64
	for name, f := range sy.want {
		_, right := sy.now[name]
		if _, isText := texts[name]; isText || right {
			continue
		}
		if sy.before[name].Hash == f.Hash || f.Ignored || f.Mode&0o100 != 0 || path.Ext(name) == ".o" {
			oldest, found = min(oldest, f.Time), true
		}
	}
	return oldest, found
}

func (sy *syncer) place(name string, texts map[string]string, when time.Time) error {
	f, abs := sy.want[name], filepath.Join(sy.Dir, name)
	delete(sy.now, name)
	if err := remove(abs); err != nil {
		return err
	}
	var err error
	if f.Link != "" {
		err = os.Symlink(sy.linkTarget(name, f.Link), abs)
	} else if err = sy.write(name, texts); err == nil {
		err = errors.Join(os.Chmod(abs, f.Mode), os.Chtimes(abs, when, when))
	}
	if err != nil {
		return err
	}
	info, err := os.Lstat(abs)
	if err == nil {
		sy.now[name] = placed{Hash: f.Hash, Mode: f.Mode, Actual: info.Mode(), Size: info.Size(), Time: info.ModTime().UnixNano(), Stamp: stamp(info)}
	}
	return err
}

// write copies and never hard-links: a test that writes in place would reach the original.
func (sy *syncer) write(name string, texts map[string]string) (err error) {
	out, err := os.OpenFile(filepath.Join(sy.Dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	if text, ok := texts[name]; ok {
		_, err = out.WriteString(text)
		return err
	}
	hash, err := hashFile(filepath.Join(sy.shadow.root, name), out)
	if errors.Is(err, fs.ErrNotExist) || err == nil && hash != sy.want[name].Hash {
		// A log that never rests must not hold up every check.
		if sy.want[name].Ignored {
			return nil
		}
		return fmt.Errorf("%s: %w", name, ErrStale)
	}
	return err
}

// linkTarget keeps a link that leads into the project inside the copy, and one
// that leads out of it at its real target.
func (sy *syncer) linkTarget(name, target string) string {
	root := sy.shadow.root
	from := filepath.Dir(filepath.Join(root, name))
	if !filepath.IsAbs(target) {
		if config.Within(root, filepath.Join(from, target)) {
			return target
		}
		target = filepath.Join(from, target)
	}
	if resolved := config.Canonical(target); config.Within(root, resolved) {
		target, _ = filepath.Rel(from, resolved)
	}
	return target
}
