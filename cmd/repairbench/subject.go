package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
)

// A subject is a scratch copy of a green project, in which slips are made and taken back.
type subject struct {
	*language
	root     string
	original tree
	// dirty are the files that differ from the original.
	dirty map[string]bool
}

func newSubject(ctx context.Context, dir, scratch string) (*subject, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &subject{root: filepath.Join(scratch, "projects", filepath.Base(dir)), dirty: map[string]bool{}}
	if s.language, s.original = readTree(dir); len(s.original) == 0 {
		return nil, fmt.Errorf("%s has no source in a language that the benchmark knows", dir)
	}
	if err := errors.Join(os.RemoveAll(s.root), os.MkdirAll(filepath.Dir(s.root), 0o755)); err != nil {
		return nil, err
	}
	// cp keeps the links and run bits that installed dependencies rely on.
	if out, err := exec.CommandContext(ctx, "cp", "-Rp", dir, s.root).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("copying %s: %w: %s", dir, err, out)
	}
	return s, nil
}

// label is what the tables call the project's kind.
func (s *subject) label() string { return cmp.Or(frontEnd(s.original), s.name) }

// set makes the copy the original with some files over it.
func (s *subject) set(files tree) (err error) {
	for file := range s.dirty {
		if _, stays := files[file]; stays {
			continue
		} else if text, ok := s.original[file]; ok {
			err = errors.Join(err, os.WriteFile(filepath.Join(s.root, file), []byte(text), 0o644))
		} else {
			err = errors.Join(err, os.Remove(filepath.Join(s.root, file)))
		}
	}
	clear(s.dirty)
	for file, text := range files {
		s.dirty[file] = true
		err = errors.Join(err, os.WriteFile(filepath.Join(s.root, file), []byte(text), 0o644))
	}
	return err
}

// compare looks at the copy after a repair: whether the tool changed it, and whether it is now as was meant.
func (s *subject) compare(b breakage) (changed, restored bool) {
	_, now := readTree(s.root)
	broken := s.with(b.broken)
	for file, text := range now {
		if text != broken[file] {
			changed, s.dirty[file] = true, true
		}
	}
	return changed, s.restores(b, now)
}

// with returns the original with some files over it.
func (s *subject) with(files tree) tree {
	all := maps.Clone(s.original)
	maps.Copy(all, files)
	return all
}

func (s *subject) restores(b breakage, files tree) bool {
	return maps.EqualFunc(files, s.with(b.meant), func(text, meant string) bool {
		return text == meant || s.essence(text) == s.essence(meant)
	})
}
