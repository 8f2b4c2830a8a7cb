package shadow

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"selfrepair/agent/internal/git"
	"selfrepair/internal/patch"
	"selfrepair/internal/safefile"
)

// history is what the shadow remembers of the user's own versions. A file's
// content is set aside only when a sync is about to replace it.
type history struct {
	mu      sync.Mutex // guards folders
	folders *ledger[passedFolder]
}

// A passedFolder has the last version of a folder that passed the background
// checks, and the last that passed the tests too.
type passedFolder struct{ Quick, All version }

type version struct {
	Key   Hash
	Files map[string]Hash
	// The root's version also has the key of the whole, by which a record with a page missing is known, and the heads.
	Whole Hash
	Heads map[string]git.Head
}

func (v version) equal(other version) bool {
	sameHeads := maps.Equal(v.Heads, other.Heads) && (v.Heads == nil) == (other.Heads == nil)
	return v.Key == other.Key && v.Whole == other.Whole && sameHeads
}

func (p passedFolder) has(base string, hash Hash) bool {
	return p.Quick.Files[base] == hash || p.All.Files[base] == hash
}

func (s *Shadow) blob(name string, hash Hash) string {
	sum := sha256.Sum256(append(hash[:], name...))
	return filepath.Join(s.home, "blobs", fmt.Sprintf("%x", sum[:16]))
}

func (h *history) refresh() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.folders.refresh()
}

func (h *history) passed(name string, hash Hash) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	dir, base := split(name)
	return h.folders.get(dir).has(base, hash)
}

// MarkPassed notes that the copy's tree passed, with its tests or without.
func (c *Copy) MarkPassed(withTests bool) {
	s, h := c.shadow, &c.shadow.history
	h.mu.Lock()
	defer h.mu.Unlock()
	// History only sharpens a repair, so failing to keep it is no error.
	if os.MkdirAll(filepath.Join(s.home, "blobs"), 0o700) != nil {
		return
	}
	record := func(dir string, passed version) {
		was := h.folders.get(dir)
		now := passedFolder{passed, was.All}
		if withTests {
			now.All = passed
		}
		if now.Quick.equal(was.Quick) && now.All.equal(was.All) {
			return
		}
		for _, old := range []version{was.Quick, was.All} {
			for base, hash := range old.Files {
				if !now.has(base, hash) {
					_ = os.Remove(s.blob(join(dir, base), hash))
				}
			}
		}
		if now.Quick.Key == (Hash{}) && now.All.Key == (Hash{}) {
			h.folders.delete(dir)
		} else {
			h.folders.set(dir, now)
		}
	}
	for dir, f := range c.want {
		passed := h.folders.get(dir).Quick
		if passed.Key != f.key {
			passed = version{Key: f.key, Files: f.sources()}
		}
		if dir == "." {
			passed.Whole, passed.Heads = c.want.key(), c.tree.Snapshot.Heads
		}
		record(dir, passed)
	}
	for dir := range h.folders.all() {
		if c.want[dir] == nil {
			record(dir, version{})
		}
	}
	_ = h.folders.save()
}

// ForgetPassed has LastPassed find no version until another passes.
func (s *Shadow) ForgetPassed() {
	h := &s.history
	h.mu.Lock()
	defer h.mu.Unlock()
	h.folders.refresh()
	if root := h.folders.get("."); root.Quick.Heads != nil {
		root.Quick.Heads, root.All.Heads = nil, nil
		h.folders.set(".", root)
		_ = h.folders.save() // history only sharpens a repair
	}
}

// A Passed is a version of the project that passed, as seen from a later snapshot.
type Passed struct {
	// Heads are those of the snapshot that passed.
	Heads map[string]git.Head

	snap    *Snapshot
	folders map[string]version
}

// LastPassed returns the last version that passed, with the tests or without, if all of it is remembered.
func (s *Snapshot) LastPassed(withTests bool) (Passed, bool) {
	h := &s.shadow.history
	h.mu.Lock()
	defer h.mu.Unlock()
	h.folders.refresh()
	folders := map[string]version{}
	var whole Hash
	for dir, was := range h.folders.all() {
		folders[dir] = was.Quick
		if withTests {
			folders[dir] = was.All
		}
		whole.mix(folders[dir].Key)
	}
	root := folders["."]
	return Passed{root.Heads, s, folders}, root.Heads != nil && root.Whole == whole
}

// Changes returns what leads from the version to the snapshot, in no order, until ctx ends.
// It leaves out a file whose earlier content is lost, as when a check wrote over it.
func (p Passed) Changes(ctx context.Context) (changes []patch.Change) {
	for dir, was := range p.folders {
		for base, hash := range was.Files {
			name := join(dir, base)
			if now, _ := p.snap.folders.file(name); now.Hash == hash || ctx.Err() != nil {
				continue
			}
			before, kept := p.snap.shadow.recall(name, hash)
			if c, ok := p.snap.ChangeTo(name); ok && kept {
				c.Before = before
				changes = append(changes, c)
			}
		}
	}
	for dir, now := range p.snap.folders {
		for base := range now.files {
			if _, existed := p.folders[dir].Files[base]; existed || ctx.Err() != nil {
				continue
			}
			if c, ok := p.snap.ChangeTo(join(dir, base)); ok {
				c.Created = true
				changes = append(changes, c)
			}
		}
	}
	return changes
}

// recall returns a content that passed. It is in the copy until a sync sets it aside.
func (s *Shadow) recall(name string, hash Hash) (string, bool) {
	for _, file := range []string{filepath.Join(s.inCopy(s.root), name), s.blob(name, hash)} {
		if data, err := safefile.Read(file); err == nil && sha256.Sum256(data) == hash {
			return string(data), true
		}
	}
	return "", false
}
