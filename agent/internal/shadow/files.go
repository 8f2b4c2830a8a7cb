package shadow

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// realFolder makes dir a folder that can be written, whatever was there. A link
// left by a check would otherwise lead later writes out of the shadow.
func realFolder(dir string) error {
	info, err := os.Lstat(dir)
	switch {
	case err != nil:
	case info.IsDir() && info.Mode().Perm()&0o700 == 0o700:
		return nil
	case info.IsDir():
		return os.Chmod(dir, 0o755)
	default:
		if err := os.Remove(dir); err != nil {
			return err
		}
	}
	return os.Mkdir(dir, 0o755)
}

// realFolders is realFolder for a folder in the shadow, and for those on the way to it.
func (s *Shadow) realFolders(dir string) error {
	if dir == s.home {
		return nil
	}
	if err := s.realFolders(filepath.Dir(dir)); err != nil {
		return err
	}
	return realFolder(dir)
}

// remove deletes a tree, even one whose folders a check made read-only.
func remove(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(dir string, e os.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			_ = os.Chmod(dir, 0o755)
		}
		return nil
	})
	return os.RemoveAll(path)
}

// list describes a folder's entries, in no order. What cannot be read is not there.
func list(dir string) []fs.FileInfo {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	infos, _ := f.Readdir(-1)
	return infos
}

// holes writes to a new file, and leaves a hole for each block of zeros, so that a sparse file does not grow.
type holes struct{ file *os.File }

var zeros [4096]byte

func (h holes) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		isHole := func(at int) bool { return bytes.HasPrefix(rest[at:], zeros[:]) }
		hole, end := isHole(0), 0
		for end < len(rest) && isHole(end) == hole {
			end = min(end+len(zeros), len(rest))
		}
		if err := h.put(rest[:end], hole); err != nil {
			return 0, err
		}
		rest = rest[end:]
	}
	return len(data), nil
}

func (h holes) put(data []byte, hole bool) error {
	if !hole {
		_, err := h.file.Write(data)
		return err
	}
	size, err := h.file.Seek(int64(len(data)), io.SeekCurrent)
	if err != nil {
		return err
	}
	return h.file.Truncate(size)
}
