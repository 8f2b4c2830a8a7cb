package c

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/config"
)

// A build among the sources goes by file times, and in the copy those mislead:
// the user's own objects arrive with fresh times, and a Makefile may not know
// which headers an object depends on. So before a build every object in the copy
// is made to look ancient, and only those that an earlier check made from the
// same headers are put back, from a store of hard links that no sync touches.

var ancient = time.Date(1990, 1, 1, 0, 0, 0, 0, time.UTC)

// withOwnObjects runs a build that can trust the objects that it finds.
func withOwnObjects(ctx context.Context, s *check.Session, build func() error) error {
	tree, scratch := s.Made(s.Check.Dir), s.Scratch("objects")
	store := filepath.Join(scratch, sharedInputs(s))
	if err := keepOnly(store); err != nil {
		return err
	}
	if err := eachObject(tree, func(name string, _ fs.FileInfo) error {
		if isStored(filepath.Join(tree, name), filepath.Join(store, name)) {
			return nil
		}
		return os.Chtimes(filepath.Join(tree, name), ancient, ancient)
	}); err != nil {
		return err
	}
	// Where a link cannot be made, the object is only built again.
	_ = eachObject(store, func(name string, _ fs.FileInfo) error { link(store, tree, name); return nil })
	err := build()
	_ = os.RemoveAll(store)
	// A build that was killed may have left an object half written.
	if ctx.Err() == nil && os.MkdirAll(store, 0o755) == nil {
		_ = eachObject(tree, func(name string, info fs.FileInfo) error {
			if info.ModTime().After(ancient) {
				link(tree, store, name)
			}
			return nil
		})
	}
	return err
}

// keepOnly removes all that lies beside a folder.
func keepOnly(dir string) error {
	entries, err := os.ReadDir(filepath.Dir(dir))
	for _, e := range entries {
		if e.Name() != filepath.Base(dir) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(filepath.Dir(dir), e.Name())))
		}
	}
	return err
}

func isStored(file, stored string) bool {
	a, errA := os.Lstat(file)
	b, errB := os.Lstat(stored)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// link gives a file the same name under another folder, and follows no symbolic link out of that.
func link(from, to, name string) {
	root, err := os.OpenRoot(to)
	if err != nil {
		return
	}
	defer func() { _ = root.Close() }()
	if root.MkdirAll(filepath.Dir(name), 0o755) == nil && config.Within(config.Canonical(to), config.Canonical(filepath.Join(to, filepath.Dir(name)))) {
		_ = root.Remove(name)
		_ = os.Link(filepath.Join(from, name), filepath.Join(to, name))
	}
}

func eachObject(root string, visit func(name string, info fs.FileInfo) error) error {
	return filepath.WalkDir(root, func(file string, e fs.DirEntry, err error) error {
		if err != nil || !e.Type().IsRegular() {
			if err == nil && e.IsDir() && e.Name() == ".git" {
				return fs.SkipDir
			}
			return nil
		}
		if info, err := e.Info(); err == nil && isObject(file, info) {
			name, _ := filepath.Rel(root, file)
			return visit(name, info)
		}
		return nil
	})
}

// isObject reports whether a file is a compiler's or a linker's output.
func isObject(file string, info fs.FileInfo) bool {
	if slices.Contains([]string{".o", ".obj", ".lo", ".a", ".so", ".dylib", ".gch", ".pch", ".exe"}, filepath.Ext(file)) {
		return true
	}
	if info.Mode()&0o100 == 0 {
		return false
	}
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	magic, _ := io.ReadAll(io.LimitReader(f, 4))
	return slices.Contains([]string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}, string(magic))
}

var includedSource = regexp.MustCompile(`#\s*include\s*["<](?:[^">\n]*/)?([^">/\n]+\.c(?:c|pp|xx)?)[">]`)

// sharedInputs sums up all that any object may depend on unknown to make: the
// flags, and every file but prose and the sources that nothing includes.
func sharedInputs(s *check.Session) string {
	files, included := s.Files(), map[string]bool{}
	for _, file := range files {
		if slices.Contains(language.Extensions, path.Ext(file)) {
			for _, m := range includedSource.FindAllStringSubmatch(s.Text(file), -1) {
				included[m[1]] = true
			}
		}
	}
	sum := fmt.Append(nil, s.Check.Settings.Flags, toolVariables(s))
	configured := slices.DeleteFunc(s.Tree.Ignored(), func(file string) bool {
		return !slices.Contains(headers, path.Ext(file)) && path.Ext(file) != ".mk" && !slices.Contains(makefiles, path.Base(file))
	})
	for _, file := range slices.Concat(s.Tree.Paths(), configured) {
		switch {
		case path.Ext(file) == ".md":
		case isSource(file) && !included[path.Base(file)]:
			sum = fmt.Append(sum, file)
		default:
			sum = fmt.Append(sum, file, s.Tree.Hash(file))
		}
	}
	return digest(sum)
}

// toolVariables returns what chooses the compiler and its flags from outside the project, and where it sees the sources.
func toolVariables(s *check.Session) []string {
	all := []string{s.Path("."), fmt.Sprint(s.Check.Settings.Env)}
	for _, name := range []string{"CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS"} {
		all = append(all, name+"="+os.Getenv(name))
	}
	return all
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:8])
}
