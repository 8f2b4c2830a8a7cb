package deliver

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// MissingFolders lists the folders that must be made for some paths, each before its parent.
func (t Target) MissingFolders(paths []string) (folders []string) {
	for _, path := range paths {
		for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if _, err := os.Lstat(filepath.Join(t.Root, dir)); errors.Is(err, fs.ErrNotExist) {
				folders = append(folders, dir)
			}
		}
	}
	slices.Sort(folders)
	slices.Reverse(folders)
	return slices.Compact(folders)
}

// RemoveFolders removes those of a list from MissingFolders that are empty. The others have become the user's.
func RemoveFolders(project string, folders []string) {
	root, err := os.OpenRoot(project)
	if err != nil {
		return
	}
	defer func() { _ = root.Close() }()
	for _, dir := range folders {
		if info, err := root.Lstat(dir); err == nil && info.IsDir() {
			_ = root.Remove(dir)
		}
	}
}
