package shadow

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
)

// cacheVersion changes whenever the shape of a cache does.
const cacheVersion = "3"

func (s *Shadow) cache(name string) string { return filepath.Join(s.home, name+cacheVersion+".gob") }

// load reads a cache. One that is missing or damaged is made anew.
func load(file string, value any) bool {
	data, err := os.ReadFile(file)
	return err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(value) == nil
}

// store replaces a cache. It does not wait for the disk: a cache that a power cut tears is only a damaged one.
func store(file string, value any) error {
	out, err := os.CreateTemp(filepath.Dir(file), ".cache-*")
	if err != nil {
		return err
	}
	if err = errors.Join(gob.NewEncoder(out).Encode(value), out.Close()); err == nil {
		err = os.Rename(out.Name(), file)
	}
	if err != nil {
		_ = os.Remove(out.Name())
	}
	return err
}

// A ledger is a cache of one value for each folder of a project. It is stored in
// pages, so that a small change is a small write however large the project is.
// Its owner guards it.
type ledger[V any] struct {
	dir   string
	pages [256]page[V]
}

type page[V any] struct {
	values map[string]V
	// read is the file that values came from or went to.
	read    fs.FileInfo
	changed bool
}

func newLedger[V any](s *Shadow, name string) *ledger[V] {
	return &ledger[V]{dir: filepath.Join(s.home, name+cacheVersion)}
}

func (l *ledger[V]) file(i int) string { return filepath.Join(l.dir, fmt.Sprintf("%03d.gob", i)) }

func (l *ledger[V]) page(dir string) *page[V] {
	return &l.pages[crc32.ChecksumIEEE([]byte(dir))%uint32(len(l.pages))]
}

// refresh reads the pages that another process has written or removed.
func (l *ledger[V]) refresh() {
	for i := range l.pages {
		p := &l.pages[i]
		now, err := os.Stat(l.file(i))
		if err == nil && p.read != nil && os.SameFile(now, p.read) && now.ModTime().Equal(p.read.ModTime()) && now.Size() == p.read.Size() {
			continue
		}
		if *p = (page[V]{read: now}); err != nil || !load(l.file(i), &p.values) {
			p.values = nil
		}
	}
}

func (l *ledger[V]) get(dir string) V { return l.page(dir).values[dir] }

func (l *ledger[V]) set(dir string, value V) {
	p := l.page(dir)
	if p.changed = true; p.values == nil {
		p.values = map[string]V{}
	}
	p.values[dir] = value
}

func (l *ledger[V]) delete(dir string) {
	p := l.page(dir)
	delete(p.values, dir)
	p.changed = true
}

// keep forgets the folders that are not among these, all of which must have been set.
func (l *ledger[V]) keep(all folders) {
	count := 0
	for i := range l.pages {
		count += len(l.pages[i].values)
	}
	if count == len(all) {
		return
	}
	for dir := range l.all() {
		if all[dir] == nil {
			l.delete(dir)
		}
	}
}

func (l *ledger[V]) all() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for i := range l.pages {
			for dir, value := range l.pages[i].values {
				if !yield(dir, value) {
					return
				}
			}
		}
	}
}

// save writes the pages that have changed.
func (l *ledger[V]) save() error {
	for i := range l.pages {
		if p := &l.pages[i]; p.changed {
			if err := errors.Join(os.MkdirAll(l.dir, 0o700), store(l.file(i), p.values)); err != nil {
				return err
			}
			p.read, _ = os.Stat(l.file(i)) // without it, the page is read again
			p.changed = false
		}
	}
	return nil
}
