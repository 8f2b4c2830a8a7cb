// Package safefile replaces a file so that a reader, or a crash, sees either
// the old content or the new, and reads one without hanging on it.
package safefile

import (
	"errors"
	"os"
	"path/filepath"
)

// Write stores data at path for its owner's eyes only, and makes the folder.
func Write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".tmp-*")
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}
