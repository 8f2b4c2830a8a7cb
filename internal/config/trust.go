package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"selfrepair/internal/safefile"
)

const trustVersion = 1

// trustFile is the stored form of the user's decisions: for each folder, the
// commands that were shown when it was trusted.
type trustFile struct {
	Version int                      `json:"version"`
	Folders map[string]trustedFolder `json:"folders"`
}

type trustedFolder struct {
	Commands []string `json:"commands"`
}

// TrustFile is the path of the stored trust decisions.
func (d Dirs) TrustFile() string { return filepath.Join(d.State, "trust.json") }

func (d Dirs) readTrust() (trustFile, error) {
	t := trustFile{Version: trustVersion}
	data, err := os.ReadFile(d.TrustFile())
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	} else if err == nil {
		if err = json.Unmarshal(data, &t); err != nil {
			err = fmt.Errorf("%s is damaged (%w); delete it and trust your folders again", d.TrustFile(), err)
		} else if t.Version > trustVersion {
			err = fmt.Errorf("%s was written by a newer selfrepair; upgrade this one", d.TrustFile())
		}
	}
	if t.Folders == nil {
		t.Folders = map[string]trustedFolder{}
	}
	return t, err
}

// Trusts reports whether the user has allowed all of these commands in root or
// in a folder above it.
func (d Dirs) Trusts(root string, commands []string) (bool, error) {
	t, err := d.readTrust()
	if err != nil {
		return false, err
	}
	for folder, entry := range t.Folders {
		unseen := func(command string) bool { return !slices.Contains(entry.Commands, command) }
		if Within(folder, root) && !slices.ContainsFunc(commands, unseen) {
			return true, nil
		}
	}
	return false, nil
}

// Trust allows commands in a folder, beside those already allowed there.
func (d Dirs) Trust(folder string, commands []string) error {
	return d.changeTrust(func(t trustFile) {
		all := append(t.Folders[folder].Commands, commands...)
		slices.Sort(all)
		t.Folders[folder] = trustedFolder{slices.Compact(all)}
	})
}

// Revoke forgets a folder and those under it. It returns a folder above that
// is still trusted, if there is one.
func (d Dirs) Revoke(folder string) (above string, err error) {
	err = d.changeTrust(func(t trustFile) {
		for other := range t.Folders {
			if Within(folder, other) {
				delete(t.Folders, other)
			} else if Within(other, folder) {
				above = other
			}
		}
	})
	return above, err
}

func (d Dirs) changeTrust(change func(trustFile)) error {
	if err := os.MkdirAll(d.State, 0o700); err != nil {
		return err
	}
	lock := flock.New(d.TrustFile() + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	t, err := d.readTrust()
	if err != nil {
		return err
	}
	change(t)
	data, err := json.MarshalIndent(t, "", "  ")
	if err != nil {
		return err
	}
	return safefile.Write(d.TrustFile(), data)
}
