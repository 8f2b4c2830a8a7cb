package shadow

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"selfrepair/internal/ignore"
	"selfrepair/internal/safefile"
	"selfrepair/internal/secret"
)

// smallFile is the size up to which a file of an opened folder is copied unasked.
const smallFile = 1 << 20

// toolCaches are what tools keep inside node_modules. The copy has its own, which outlast a state.
var toolCaches = []string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".astro"}

// A mirror makes the copies of some places equal to the user's. No patch applies to those, so
// it hashes nothing and keeps no manifest: a copy has its original's time, and the two are compared.
type mirror struct {
	*Copy
	ctx    context.Context
	places places
	// lazy is set where tripwires work.
	lazy bool
	// skipInstalled leaves the dependency folders as they are, and auditing only compares them.
	skipInstalled, auditing bool
	changedInstalled        atomic.Bool

	group errgroup.Group
	size  atomic.Int64
	// The copy's mutex guards these.
	missing, tripwires, leftOut, repositories []string
	skipped                                   []stop
}

// A stop is one folder on the mirror's way.
type stop struct {
	dir   string
	depth depth
	// within is the outermost folder around it that is copied whole.
	within    string
	installed bool
	rules     ignore.Rules
}

// run measures all before it copies any file, so that a refusal is quick.
func (m *mirror) run(installed []string) error {
	s := m.shadow
	m.size.Store(m.tree.Snapshot.size)
	m.group.SetLimit(runtime.GOMAXPROCS(0))
	for dir, depth := range m.places {
		if filepath.Dir(dir) == dir {
			m.group.Go(func() error {
				if err := s.realFolders(s.inCopy(dir)); err != nil {
					return err
				}
				return m.visit(stop{dir: dir, depth: depth})
			})
		}
	}
	for _, dir := range installed {
		m.group.Go(func() error { return m.visit(stop{dir: dir, depth: whole, within: s.root, installed: true}) })
	}
	if err := m.group.Wait(); err != nil {
		return err
	}
	for _, path := range m.missing {
		m.group.Go(func() error { return m.copyFile(path) })
	}
	return m.group.Wait()
}

func (m *mirror) visit(at stop) error {
	if at.dir == m.shadow.root {
		return nil
	}
	if at.installed && m.skipInstalled {
		m.noting.Lock()
		defer m.noting.Unlock()
		m.skipped = append(m.skipped, at)
		return nil
	}
	if err := errors.Join(m.ctx.Err(), m.shadow.checkSize(m.size.Load())); err != nil {
		return err
	}
	copied := m.shadow.inCopy(at.dir)
	present := map[string]fs.FileInfo{}
	for _, info := range list(copied) {
		present[info.Name()] = info
	}
	for _, e := range m.entries(at) {
		path := filepath.Join(at.dir, e.Name())
		next := m.next(at, path, e)
		if next.depth == wired && !m.lazy {
			next.depth = absent
			if at.depth < whole {
				m.note(&m.leftOut, path)
			}
		}
		if next.depth == absent {
			continue
		}
		have := present[e.Name()]
		delete(present, e.Name())
		if err := m.entry(next, e, filepath.Join(copied, e.Name()), have); err != nil {
			return err
		}
	}
	for name := range present {
		if !m.staysPut(at, name) {
			if err := m.change(at, func() error { return remove(filepath.Join(copied, name)) }); err != nil {
				return err
			}
		}
	}
	return m.shadow.checkSize(m.size.Load())
}

// entries lists what may be wanted of a folder. One on the way to a place may be huge, or closed to reading.
func (m *mirror) entries(at stop) (entries []fs.DirEntry) {
	if at.depth == whole {
		for _, info := range list(at.dir) {
			entries = append(entries, fs.FileInfoToDirEntry(info))
		}
		return entries
	}
	if at.depth > passage {
		entries, _ = os.ReadDir(at.dir)
	}
	if len(entries) > 0 {
		return entries
	}
	for path := range m.places {
		if path == at.dir || filepath.Dir(path) != at.dir {
			continue
		}
		if info, err := os.Lstat(path); err == nil {
			entries = append(entries, fs.FileInfoToDirEntry(info))
		}
	}
	return entries
}

// staysPut reports whether an entry of the copy is a tool's own, or one that later steps keep up.
func (m *mirror) staysPut(at stop, name string) bool {
	if at.installed {
		return filepath.Base(at.dir) == "node_modules" && slices.Contains(toolCaches, name)
	}
	if name != ".git" || at.depth < opened && !under(at.dir, m.shadow.root) {
		return false
	}
	_, err := os.Lstat(filepath.Join(at.dir, name))
	return err == nil
}

// next decides how much is copied of a folder's entry.
func (m *mirror) next(at stop, path string, e fs.DirEntry) stop {
	next := at
	next.dir = path
	if m.staysPut(at, e.Name()) {
		if !at.installed && (at.depth >= opened || at.dir == m.repository) {
			m.note(&m.repositories, at.dir)
		}
		return stop{}
	}
	if at.installed {
		return next
	}
	unasked := m.unasked(at, path, e)
	next.depth = max(m.places[path], unasked)
	if next.depth == passage && unasked == wired {
		next.depth = listed
	}
	if !e.IsDir() || next.depth < opened {
		return next
	}
	if at.depth >= opened {
		next.rules = at.rules.Enter(path)
	} else {
		next.rules = ignore.At(path, path)
	}
	if next.depth == whole && at.depth != whole {
		next.within = path
	}
	next.installed = next.depth == whole && ignore.Classify(path) == ignore.Dependencies
	return next
}

// unasked is the depth of an entry that nothing has reached for.
func (m *mirror) unasked(at stop, path string, e fs.DirEntry) depth {
	s := m.shadow
	switch {
	case at.depth == passage || e.Name() == ".git" || slices.Contains(s.options.Skip, path):
		return absent
	case at.depth == listed:
		return wired
	case at.depth == opened && m.lazy && !under(m.Top, path) && secret.File(e.Name()):
		return wired // such as the credentials beside ~/.cargo/config.toml
	case !e.IsDir():
		info, err := e.Info()
		if err != nil || at.depth == opened && info.Size() > smallFile ||
			info.Size() > s.options.IgnoredLimit && at.rules.Ignores(e.Name(), false) {
			return wired
		}
		return whole
	case at.depth == opened && !ignore.ByName(e.Name()):
		return wired
	}
	switch kind := ignore.Classify(path); {
	case kind == ignore.Private:
		return absent
	case kind == ignore.Dependencies && !m.lazy && (e.Name() == "node_modules" || under(at.dir, s.root)):
		return whole
	case kind == ignore.Dependencies, at.rules.Ignores(e.Name(), true) && tooLarge(path, s.options.IgnoredLimit):
		return wired
	}
	return whole
}

// entry brings one entry to its depth. have is what is in its place, or nil.
func (m *mirror) entry(at stop, e fs.DirEntry, copied string, have fs.FileInfo) error {
	switch {
	case at.depth == wired:
		m.note(&m.tripwires, at.dir)
		if untripped(have) {
			return nil
		}
		return setTripwire(copied)
	case e.IsDir():
		if have == nil || !have.IsDir() || have.Mode()&0o700 != 0o700 {
			if err := m.change(at, func() error { return realFolder(copied) }); err != nil {
				return err
			}
		}
		if m.group.TryGo(func() error { return m.visit(at) }) {
			return nil
		}
		return m.visit(at)
	case e.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0:
		if target, err := os.Readlink(at.dir); err == nil {
			link := m.linkFor(at.dir, target, cmp.Or(at.within, at.dir))
			if link.isThere() {
				return nil
			}
			return m.change(at, link.put)
		}
	}
	want, err := e.Info()
	if err != nil || !want.Mode().IsRegular() {
		if have == nil {
			return nil
		}
		return m.change(at, func() error { return remove(copied) })
	}
	m.size.Add(want.Size())
	if have == nil || have.Mode() != want.Mode() || !have.ModTime().Equal(want.ModTime()) ||
		stamp(have) < stamp(want) || have.Size() != want.Size() && !m.rewrites(at.dir, want.Size()) {
		return m.change(at, func() error {
			m.note(&m.missing, at.dir)
			return nil
		})
	}
	return nil
}

// change makes a change to the copy, unless this is an audit.
func (m *mirror) change(at stop, apply func() error) error {
	if m.auditing {
		return errDiffers
	}
	if at.installed {
		m.changedInstalled.Store(true)
	}
	return apply()
}

func (m *mirror) note(list *[]string, path string) {
	m.noting.Lock()
	defer m.noting.Unlock()
	*list = append(*list, path)
}

// rewrites reports whether the copy of a file names the copy's paths in place of the user's.
func (c *Copy) rewrites(path string, size int64) bool {
	launcher := strings.TrimPrefix(filepath.Base(filepath.Dir(path)), ".") == "bin" && !c.inSnapshot(path)
	return !c.shadow.options.Mounted && size <= smallFile && (launcher || namesPaths.MatchString(filepath.Base(path)))
}

func (c *Copy) inSnapshot(path string) bool {
	rel, _ := filepath.Rel(c.shadow.root, path)
	_, ok := c.want.file(filepath.ToSlash(rel))
	return ok
}

// copyFile copies and never hard-links: a check that writes in place would reach the original.
func (m *mirror) copyFile(path string) error {
	copied := m.shadow.inCopy(path)
	if err := errors.Join(m.ctx.Err(), remove(copied)); err != nil {
		return err
	}
	in, size, err := safefile.Open(path)
	if err != nil {
		return nil //nolint:nilerr // a check could not read it either
	}
	defer func() { _ = in.Close() }()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(copied, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	switch from := io.LimitReader(in, size); {
	case m.rewrites(path, size):
		var text strings.Builder
		_, err = io.Copy(&text, from)
		err = errors.Join(err, m.writeRewritten(out, text.String()))
	case sparse(info):
		_, err = io.Copy(holes{out}, from)
	default:
		_, err = io.Copy(out, from) // a clone, where the file system has them
	}
	return errors.Join(err, out.Chmod(info.Mode()), out.Close(), os.Chtimes(copied, info.ModTime(), info.ModTime()))
}

func (c *Copy) writeRewritten(out *os.File, text string) error {
	if !strings.Contains(text, "\x00") {
		text = c.ToCopyPaths(text)
	}
	_, err := out.WriteString(text)
	return err
}
