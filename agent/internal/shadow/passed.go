package shadow

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// passedState is what the shadow remembers of the user's own versions. A file's
// content is set aside only when a sync is about to replace it.
type passedState struct {
	// Quick is the last version that passed the background checks, and All the
	// last that passed the tests too.
	Quick, All map[string]Hash
}

func (s *Shadow) blob(hash Hash) string {
	return filepath.Join(s.home, "blobs", fmt.Sprintf("%x", hash[:16]))
}

func (s *Shadow) passedHashes() map[Hash]bool {
	var state passedState
	s.load("passed", &state)
	return state.hashes()
}

func (state passedState) hashes() map[Hash]bool {
	hashes := map[Hash]bool{}
	for _, version := range []map[string]Hash{state.Quick, state.All} {
		for _, hash := range version {
			hashes[hash] = true
		}
	}
	return hashes
}

// MarkPassed notes that the copy's tree passed, with its tests or without.
func (c *Copy) MarkPassed(withTests bool) {
	s := c.shadow
	version := map[string]Hash{}
	for name, f := range c.tree.entries() {
		if !f.Ignored && f.Link == "" && f.Size <= MaxTextSize {
			version[name] = f.Hash
		}
	}
	var state passedState
	s.load("passed", &state)
	if maps.Equal(state.Quick, version) && (!withTests || maps.Equal(state.All, version)) {
		return
	}
	old := state.hashes()
	if state.Quick = version; withTests {
		state.All = version
	}
	// History only sharpens a repair, so failing to keep it is no error.
	if os.MkdirAll(filepath.Join(s.home, "blobs"), 0o700) != nil || s.store("passed", state) != nil {
		return
	}
	needed := state.hashes()
	for hash := range old {
		if !needed[hash] {
			_ = os.Remove(s.blob(hash))
		}
	}
}

// SincePassed returns what the user changed in existing files since the checks
// last passed, with the tests or without. It is empty where that is not known.
func (s *Shadow) SincePassed(snap *Snapshot, withTests bool) patch.Patch {
	var state passedState
	s.load("passed", &state)
	version := state.Quick
	if withTests && state.All != nil {
		version = state.All
	}
	var changes []patch.Change
	for name, hash := range version {
		if f, ok := snap.files[name]; !ok || f.Hash == hash || len(changes) >= 100 {
			continue
		}
		if info, err := os.Lstat(s.blob(hash)); err != nil || !info.Mode().IsRegular() {
			continue
		}
		before, err := os.ReadFile(s.blob(hash))
		if after, readErr := snap.Read(name); err == nil && readErr == nil && sha256.Sum256(before) == hash {
			changes = append(changes, patch.Change{Path: name, Before: string(before), After: after})
		}
	}
	return patch.Of(changes...)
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
		_ = c.shadow.store("tests", record) // a missing record only costs a doubt
	}
}

// RecordedTests returns the last known result of each test on the user's own code.
func (s *Shadow) RecordedTests() problem.Units {
	record := problem.Units{}
	s.load("tests", &record)
	return record
}
