package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing/fstest"
	"time"
)

// writeArchive packs files into a folder of a zip file, or of a tar file if its name ends in gz.
// They have one fixed time, so that equal files give an equal archive.
func writeArchive(file, folder string, files map[string][]byte) error {
	tree, when := fstest.MapFS{}, time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, data := range files {
		mode := fs.FileMode(0o644)
		if strings.TrimSuffix(path.Base(name), ".exe") == "selfrepair" {
			mode = 0o755
		}
		name = path.Join(folder, name)
		tree[name] = &fstest.MapFile{Data: data, Mode: mode, ModTime: when}
		for i, c := range name {
			if c == '/' {
				tree[name[:i]] = &fstest.MapFile{Mode: fs.ModeDir | 0o755, ModTime: when}
			}
		}
	}
	out, err := os.Create(file)
	if err != nil {
		return err
	}
	if !strings.HasSuffix(file, "gz") {
		archive := zip.NewWriter(out)
		return errors.Join(archive.AddFS(tree), archive.Close(), out.Close())
	}
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(tree), archive.Close(), compressed.Close(), out.Close())
}
