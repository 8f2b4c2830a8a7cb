package shadow

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"selfrepair/internal/ignore"
	"selfrepair/internal/safefile"
)

const (
	// maxFileSize is the largest file that is hashed and copied, unless the limit on ignored files is higher.
	maxFileSize = 2 << 30
	maxWarnings = 10
	// Many small files cost as much to keep in step as a few large ones.
	bytesPerIgnoredFile = 10 << 10
	// A file this young may be written again without its times changing, so its hash is not reused.
	settleTime = 2 * time.Second
	// Before a scan hashes more than this, it measures the project, so that a refusal is quick.
	measureFrom = 32 << 20
)

// maxFiles is the most files that a project may have.
var maxFiles = 500_000

// followFrom is the number of files from which a follower is worth what it takes from the user's allowance.
var followFrom = 500

// scanned is what one scan of the project hands on to the next.
type scanned struct {
	mu       sync.Mutex // guards all, for the length of a scan
	folders  folders
	follower *follower
	// hashes has the same files as folders, for the next process.
	hashes *ledger[map[string]File]
	// slow is set while the project is large, and every scan has to read all of it.
	slow atomic.Bool
}

type scanner struct {
	*scanned
	shadow *Shadow
	ctx    context.Context
	// witness is the follower, or for a glance the hints.
	witness witness
	found   folders
	count   int
	now     time.Time
	// newLink is set on meeting a new hard link, whose other name may be in a folder that is taken for clean.
	newLink bool
	// size is that of the folders so far, and hashed counts the bytes that were read for them.
	size, hashed int64
	// measuring is set for a scan that reads no file, and measured once such a one has run.
	measuring, measured bool
	refusal             error
}

func (s *Shadow) scan(ctx context.Context, glance bool) (folders, error) {
	sc := scanner{scanned: &s.scanned, shadow: s, ctx: ctx, now: time.Now()}
	sc.mu.Lock()
	defer sc.mu.Unlock()
	if sc.found = make(folders, len(sc.folders)); sc.folders == nil {
		sc.hashes.refresh()
	}
	sc.follower.poll()
	hinted := hints{}
	s.suspects.Range(func(name, _ any) bool {
		s.suspects.Delete(name)
		hinted.add(name.(string))
		sc.follower.suspect(name.(string))
		return true
	})
	sc.witness = sc.follower
	if glance && !sc.follower.works() {
		sc.witness = hinted
	}
	if err := sc.visitRoot(); err != nil {
		return nil, err
	}
	if sc.follower.settle(nil); sc.newLink {
		sc.follower.distrust()
	}
	sc.folders = sc.found
	sc.slow.Store(sc.count >= glanceFrom && !sc.follower.works())
	sc.hashes.keep(sc.found)
	_ = sc.hashes.save() // only a cache
	return sc.found, nil
}

func (sc *scanner) visitRoot() error {
	rules := ignore.At(sc.shadow.root, sc.shadow.root)
	return sc.visit(".", place{rules: rules, inherited: rules.Sum()})
}

// mayHash reports whether the scan goes on to read a file of some size.
func (sc *scanner) mayHash(size int64) bool {
	if sc.hashed += size; sc.hashed > measureFrom && !sc.measured {
		dry := scanner{shadow: sc.shadow, ctx: sc.ctx, found: folders{}, measuring: true, measured: true}
		dry.scanned, dry.witness = &scanned{hashes: &ledger[map[string]File]{}}, (*follower)(nil)
		sc.measured, sc.refusal = true, dry.visitRoot()
	}
	return !sc.measuring && sc.refusal == nil
}

// visit scans a folder and those under it. at has the rules of the folder above, or for the root its own.
func (sc *scanner) visit(dir string, at place) (err error) {
	f := sc.folders[dir]
	if f == nil || f.unsure || f.inherited != at.inherited || f.ignored != at.ignored || !sc.witness.clean(dir) || sc.reclassified(f) {
		if f, err = sc.read(dir, at); err != nil {
			return err
		}
	}
	sc.found[dir] = f
	if sc.count += len(f.files); sc.count > maxFiles {
		return sc.tooMany()
	}
	sc.size += f.size
	if err := sc.shadow.checkSize(sc.size); err != nil {
		return err
	}
	for _, sub := range f.subfolders {
		below := place{rules: f.rules, inherited: f.rules.Sum()}
		if was := sc.folders[sub]; was != nil && was.inherited == below.inherited && f == sc.folders[dir] {
			below.ignored = was.ignored
		} else {
			below.ignored = f.ignores(path.Base(sub), true)
		}
		if err := sc.visit(sub, below); err != nil {
			return err
		}
	}
	return nil
}

func (sc *scanner) tooMany() error {
	return fmt.Errorf("%s has more than %d files; name a smaller folder, or have git ignore what is not source", sc.shadow.root, maxFiles)
}

// reclassified reports whether what happened under a folder may keep one of its subfolders out from now on.
func (sc *scanner) reclassified(f *folder) bool {
	return slices.ContainsFunc(f.subfolders, func(sub string) bool {
		return sc.witness.under(sub) && (sc.folders[sub].ignored || ignore.Classify(filepath.Join(sc.shadow.root, sub)) != ignore.Ordinary)
	})
}

func (sc *scanner) read(dir string, at place) (*folder, error) {
	if err := sc.ctx.Err(); err != nil {
		return nil, err
	}
	if sc.follower == nil && sc.count >= followFrom && !sc.measuring {
		sc.follower = newFollower(sc.shadow.root)
	}
	sc.follower.follow(dir)
	abs := filepath.Join(sc.shadow.root, dir)
	if dir != "." {
		at.rules = at.rules.Enter(abs)
	}
	entries, err := os.ReadDir(abs)
	if err != nil && dir == "." {
		return nil, err
	}
	f := &folder{files: map[string]File{}, place: at}
	f.leaveOut(dir, err)
	for _, e := range entries {
		// One folder can hold any number of files, so neither the limit nor a cancellation waits for its end.
		if sc.entry(f, dir, e); sc.count+len(f.files) > maxFiles {
			return nil, sc.tooMany()
		} else if err := cmp.Or(sc.ctx.Err(), sc.refusal); err != nil {
			return nil, err
		}
	}
	if known := sc.hashes.get(dir); known != nil && maps.Equal(f.files, known) {
		f.files = known
	} else {
		sc.hashes.set(dir, f.files)
	}
	if was := sc.folders[dir]; f.linked > 0 && sc.folders != nil && (was == nil || was.linked < f.linked) {
		sc.newLink = true
	}
	return f.seal(dir), nil
}

func (sc *scanner) entry(f *folder, dir string, e fs.DirEntry) {
	name, was := join(dir, e.Name()), sc.folders[dir]
	// What the folder was taken for still holds, unless it is one whose neighbours decide that.
	settled := was != nil && was.rules.Sum() == f.rules.Sum() && was.ignored == f.ignored && e.Name() != "target"
	if settled && e.IsDir() && sc.folders[name] != nil && sc.witness.clean(name) && !sc.witness.under(name) {
		f.subfolders = append(f.subfolders, name)
		return
	}
	abs := filepath.Join(sc.shadow.root, name)
	kind := ignore.Ordinary
	if e.IsDir() || e.Name() == ".git" || e.Name() == "node_modules" {
		kind = ignore.Classify(abs)
	}
	if f.repository = f.repository || e.Name() == ".git"; kind == ignore.Dependencies {
		f.dependencies = append(f.dependencies, name)
	}
	if kind != ignore.Ordinary || slices.Contains(sc.shadow.options.Skip, abs) {
		// Nothing follows what is left out, so nothing would tell when the mark that keeps it out has gone.
		f.unsure = f.unsure || !ignore.ByName(e.Name())
		return
	}
	ignored, limit := f.ignores(e.Name(), e.IsDir()), sc.shadow.options.IgnoredLimit
	switch {
	case ignored && !f.ignored && tooLarge(abs, limit):
		f.unsure, f.warnings = true, append(f.warnings, fmt.Sprintf(
			"%s is ignored by git and has more than %d MB or %d files, so checks do not see it; raise repair.max_ignored_mb if they need it",
			name, limit>>20, limit/bytesPerIgnoredFile))
	case e.IsDir():
		f.subfolders = append(f.subfolders, name)
	default:
		f.leaveOut(name, sc.file(f, abs, e, sc.hashes.get(dir), ignored))
	}
}

// leaveOut notes an unreadable entry. One that vanished meanwhile is simply not there.
func (f *folder) leaveOut(name string, err error) {
	if f.unsure = f.unsure || err != nil; err != nil && !errors.Is(err, fs.ErrNotExist) && len(f.warnings) < maxWarnings {
		f.warnings = append(f.warnings, fmt.Sprintf("checks do not see %s: %v", name, err))
	}
}

func (sc *scanner) file(in *folder, abs string, e fs.DirEntry, known map[string]File, ignored bool) error {
	info, err := e.Info()
	if err != nil {
		return err
	}
	f := File{Size: info.Size(), Time: info.ModTime().UnixNano(), Stamp: stamp(info), Mode: info.Mode().Perm(), Ignored: ignored}
	old, isKnown := known[e.Name()]
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		if f.Link, err = os.Readlink(abs); err != nil {
			return err
		}
		f.Hash = hashOf("link to " + f.Link)
	case !info.Mode().IsRegular():
		return nil
	case f.Size > max(maxFileSize, sc.shadow.options.IgnoredLimit):
		return fmt.Errorf("it is larger than %d GB", maxFileSize>>30)
	case isKnown && old.Size == f.Size && old.Time == f.Time && old.Stamp == f.Stamp:
		f.Hash = old.Hash
	case sc.mayHash(f.Size):
		if f.Hash, err = hashFile(abs, io.Discard); err != nil {
			return err
		}
		if sc.now.UnixNano()-f.Stamp < int64(settleTime) {
			f.Stamp = 0
		}
	}
	in.files[e.Name()] = f
	if hasOtherNames(info) {
		in.linked++
	}
	in.unsure = in.unsure || in.linked > 0 || f.Link != "" && e.Name() == ".gitignore"
	return nil
}

// hashFile hashes a file while it copies it to w. It does not chase a file that keeps growing.
func hashFile(path string, w io.Writer) (Hash, error) {
	f, size, err := safefile.Open(path)
	if err != nil {
		return Hash{}, err
	}
	defer func() { _ = f.Close() }()
	h := sha256.New()
	buffer := copyBuffers.Get().(*[64 << 10]byte)
	defer copyBuffers.Put(buffer)
	_, err = io.CopyBuffer(io.MultiWriter(h, w), io.LimitReader(f, size), buffer[:])
	return Hash(h.Sum(nil)), err
}

var copyBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// tooLarge measures an ignored file or folder, and stops at the limit. It counts
// before it asks for sizes, since that is quicker and settles most.
func tooLarge(root string, limit int64) bool {
	var files []fs.DirEntry
	_ = filepath.WalkDir(root, func(path string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case e.IsDir() && ignore.Classify(path) != ignore.Ordinary:
			return fs.SkipDir
		case !e.IsDir():
			if files = append(files, e); int64(len(files))*bytesPerIgnoredFile > limit {
				return fs.SkipAll
			}
		}
		return nil
	})
	total := int64(len(files)) * bytesPerIgnoredFile
	for i := 0; i < len(files) && total <= limit; i++ {
		if info, err := files[i].Info(); err == nil {
			total += max(info.Size()-bytesPerIgnoredFile, 0)
		}
	}
	return total > limit
}
