// Package safefile replaces a file so that a reader, or a crash, sees either
// the old content or the new, and reads one without hanging on it.
package safefile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const temporary = ".tmp-"

// Write stores data at path for its owner's eyes only, and makes the folder.
func Write(path string, data []byte) error { return write(path, data, false) }

// WriteSynced is Write for a file that must outlast a power cut.
func WriteSynced(path string, data []byte) error {
	defer SyncFolder(filepath.Dir(path))
	return write(path, data, true)
}

// Sync waits until a file is on the disk, where its file system offers that.
func Sync(f *os.File) error {
	if err := f.Sync(); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}

// SyncFolder does the same for the names in a folder. Windows cannot, and need not.
func SyncFolder(dir string) {
	if f, err := os.Open(dir); err == nil {
		_ = f.Sync()
		_ = f.Close()
	}
}

// RemoveLitter deletes what killed writes left in a folder. No write to it may be under way.
func RemoveLitter(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), temporary) {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}

func write(path string, data []byte, synced bool) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), temporary+"*")
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil && synced {
		err = Sync(f)
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}
