package shadow

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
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
	forget := func(dir string, was, now passedFolder) {
		for _, old := range []version{was.Quick, was.All} {
			for base, hash := range old.Files {
				if !now.has(base, hash) {
					_ = os.Remove(s.blob(join(dir, base), hash))
				}
			}
		}
	}
	for dir, f := range c.want {
		was := h.folders.get(dir)
		if was.Quick.Key == f.key && (!withTests || was.All.Key == f.key) {
			continue
		}
		now := passedFolder{version{f.key, map[string]Hash{}}, was.All}
		for base, file := range f.files {
			if file.source() && file.Size <= MaxTextSize {
				now.Quick.Files[base] = file.Hash
			}
		}
		if withTests {
			now.All = now.Quick
		}
		forget(dir, was, now)
		h.folders.set(dir, now)
	}
	for dir, was := range h.folders.keep(c.want) {
		forget(dir, was, passedFolder{})
	}
	_ = h.folders.save()
}

// maxRecent is the most files that SincePassed tells of.
const maxRecent = 100

// SincePassed returns what the user changed in existing files since the checks
// last passed, with the tests or without. It is empty where that is not known.
func (s *Shadow) SincePassed(snap *Snapshot, withTests bool) patch.Patch {
	h := &s.history
	h.mu.Lock()
	defer h.mu.Unlock()
	h.folders.refresh()
	withTests = withTests && h.folders.get(".").All.Key != Hash{}
	var changes []patch.Change
	for dir, f := range snap.folders {
		was := h.folders.get(dir).Quick
		if withTests {
			was = h.folders.get(dir).All
		}
		if was.Key == f.key {
			continue
		}
		for base, hash := range was.Files {
			if now, ok := f.files[base]; ok && now.Hash != hash && len(changes) < maxRecent {
				if c, ok := s.changeFrom(hash, snap, join(dir, base)); ok {
					changes = append(changes, c)
				}
			}
		}
	}
	return patch.Of(changes...)
}

func (s *Shadow) changeFrom(hash Hash, snap *Snapshot, name string) (patch.Change, bool) {
	if info, err := os.Lstat(s.blob(name, hash)); err != nil || !info.Mode().IsRegular() {
		return patch.Change{}, false
	}
	before, err := os.ReadFile(s.blob(name, hash))
	after, readErr := snap.Read(name)
	return patch.Change{Path: name, Before: string(before), After: after}, err == nil && readErr == nil && sha256.Sum256(before) == hash
}

// RecordTests merges the results of the tests that ran into the record.
func (c *Copy) RecordTests(units problem.Units) {
	record := c.shadow.RecordedTests()
	changed := false
	for unit, status := range units {
		if unit.Stage == problem.Test && record[unit] != status {
			record[unit], changed = status, true
		}
	}
	if changed {
		_ = store(c.shadow.cache("tests"), record) // a missing record only costs a doubt
	}
}

// RecordedTests returns the last known result of each test on the user's own code.
func (s *Shadow) RecordedTests() problem.Units {
	record := problem.Units{}
	load(s.cache("tests"), &record)
	return record
}
