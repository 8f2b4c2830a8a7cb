package shadow

import (
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"selfrepair/internal/config"
	"selfrepair/internal/patch"
)

// With returns the snapshot as it would be after a patch.
func (s *Snapshot) With(p patch.Patch) *Tree { return &Tree{Snapshot: s, Patch: p} }

// A Tree is a snapshot with a patch over it.
type Tree struct {
	Snapshot *Snapshot
	Patch    patch.Patch
}

// Root is the project's folder.
func (t *Tree) Root() string { return t.Snapshot.Root }

// Read returns the text of a file, if the tree has one that can still be read.
func (t *Tree) Read(path string) (string, bool) {
	if c, ok := t.Patch.Find(path); ok {
		return c.After, !c.Deleted
	}
	text, err := t.Snapshot.Read(path)
	return text, err == nil
}

// Stat describes a file. Of a patched one it tells only the mode and whether it is ignored.
func (t *Tree) Stat(path string) (File, bool) {
	f, ok := t.Snapshot.folders.file(path)
	if c, patched := t.Patch.Find(path); patched {
		if !ok {
			f.Mode = 0o644
		}
		return f, !c.Deleted
	}
	return f, ok
}

// Hash identifies the content of a file, patched or not.
func (t *Tree) Hash(path string) Hash {
	if c, patched := t.Patch.Find(path); patched {
		return hashOf(c.After)
	}
	f, _ := t.Snapshot.folders.file(path)
	return f.Hash
}

// Target returns the path that a file's links lead to, which may be none of the project's.
func (t *Tree) Target(name string) string {
	rel, _ := filepath.Rel(t.Root(), config.Canonical(filepath.Join(t.Root(), name)))
	return filepath.ToSlash(rel)
}

// Files yields every file of the snapshot, in no order.
func (t *Tree) Files() iter.Seq2[string, File] { return t.Snapshot.folders.files() }

// Ignored lists, in order, the files that the copy has although git ignores them.
func (t *Tree) Ignored() (paths []string) {
	for name, f := range t.Snapshot.folders.files() {
		if f.Ignored {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return paths
}

// Has reports whether the tree has a file or a folder at path.
func (t *Tree) Has(path string) bool {
	_, ok := t.Stat(path)
	return ok || t.Snapshot.folders[path] != nil || slices.Contains(t.Snapshot.dependencies, path)
}

// Paths lists the source files in order: no links, and nothing that git ignores.
func (t *Tree) Paths() []string {
	paths := slices.Clone(t.Snapshot.sources())
	for _, c := range t.Patch {
		f, exists := t.Stat(c.Path)
		if i, listed := slices.BinarySearch(paths, c.Path); listed && !exists {
			paths = slices.Delete(paths, i, i+1)
		} else if !listed && exists && f.source() {
			paths = slices.Insert(paths, i, c.Path)
		}
	}
	return paths
}

// HasSource reports whether some source file has an extension. It is much quicker than Paths.
func (t *Tree) HasSource(extension string) bool {
	for _, f := range t.Snapshot.folders {
		if slices.Contains(f.extensions, extension) {
			return true
		}
	}
	return slices.ContainsFunc(t.Patch, func(c patch.Change) bool { return path.Ext(c.Path) == extension })
}

// Key is the Key of a snapshot that would be taken once the patch is applied.
func (t *Tree) Key() Hash { return t.folders().key() }

// Then returns the tree after one more patch.
func (t *Tree) Then(next patch.Patch) *Tree { return t.Snapshot.With(t.Patch.Then(next)) }

// written returns the files whose text is not on the user's disk.
func (t *Tree) written() map[string]string {
	texts := map[string]string{}
	maps.Copy(texts, t.Snapshot.buffers)
	for _, c := range t.Patch {
		if texts[c.Path] = c.After; c.Deleted {
			delete(texts, c.Path)
		}
	}
	return texts
}

// folders returns the tree's folders, with the hashes that the patch gives their files.
func (t *Tree) folders() folders {
	changes := map[string]*File{}
	for _, c := range t.Patch {
		f, _ := t.Stat(c.Path)
		f.Hash, f.Size = hashOf(c.After), int64(len(c.After))
		if changes[c.Path] = &f; c.Deleted {
			changes[c.Path] = nil
		}
	}
	return t.Snapshot.folders.with(changes)
}

// Creatable reports whether a new file at path would be new on disk too, and
// not lie in something that the snapshot left out.
func (t *Tree) Creatable(name string) bool {
	for t.Snapshot.folders[path.Dir(name)] == nil {
		name = path.Dir(name)
	}
	_, err := os.Lstat(filepath.Join(t.Root(), name))
	return err != nil
}
