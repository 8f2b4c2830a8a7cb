package shadow

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// fill writes what is missing. Every written file gets a fresh time, so that no
// build output looks newer than a changed source. Among themselves the files
// keep the order of their times in the project, with buffers and patches last.
func (sy *syncer) fill() error {
	texts := sy.tree.written()
	oldest, outputs := sy.oldestOutput(texts)
	if outputs {
		// What is newer than an output in the project must be so in the copy, or the output would pass
		// for current. An output that the user built knows nothing of unsaved text, which must stay the newer.
		for name, f := range sy.want.files() {
			if _, isText := texts[name]; isText || f.Time > oldest {
				sy.missing[name] = Hash{}
			}
		}
	}
	times := make(map[string]int64, len(sy.missing))
	for name := range sy.missing {
		f, _ := sy.want.file(name)
		if _, isText := texts[name]; isText {
			f.Time = math.MaxInt64
		}
		times[name] = f.Time
	}
	if coarse := sy.shadow.options.WholeSeconds; len(times) > 0 && coarse != nil && coarse() {
		// The last check may have built something within this second.
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	}
	when := time.Now()
	for _, name := range slices.SortedFunc(maps.Keys(times), func(a, b string) int { return cmp.Compare(times[a], times[b]) }) {
		when = when.Add(100 * time.Nanosecond)
		if err := errors.Join(sy.ctx.Err(), sy.place(name, texts, when)); err != nil {
			return err
		}
	}
	return nil
}

// oldestOutput returns the time, in the project, of the oldest file that is about
// to be copied and may be a build's output. One that a check rewrote surely is.
func (sy *syncer) oldestOutput(texts map[string]string) (oldest int64, found bool) {
	oldest = math.MaxInt64
	for name, before := range sy.missing {
		f, _ := sy.want.file(name)
		if _, isText := texts[name]; !isText && (before == f.Hash || f.Ignored || f.Mode&0o100 != 0 || path.Ext(name) == ".o") {
			oldest, found = min(oldest, f.Time), true
		}
	}
	return oldest, found
}

func (sy *syncer) place(name string, texts map[string]string, when time.Time) error {
	f, _ := sy.want.file(name)
	abs := filepath.Join(sy.Dir, name)
	dir, base := split(name)
	// Until the sync ends, the folder is not known to equal anything.
	now := placedFolder{Files: sy.manifest.get(dir).Files}
	if now.Files == nil {
		now.Files = map[string]placed{}
	}
	delete(now.Files, base)
	sy.manifest.set(dir, now)
	sy.visited[dir] = true
	if err := remove(abs); err != nil {
		return err
	}
	var err error
	if f.Link != "" {
		err = sy.linkFor(filepath.Join(sy.shadow.root, name), f.Link, sy.shadow.root).put()
	} else if err = sy.write(name, f, texts); err == nil {
		err = errors.Join(os.Chmod(abs, f.Mode), os.Chtimes(abs, when, when))
	}
	if err != nil {
		return err
	}
	info, err := os.Lstat(abs)
	if sy.differs[dir] {
		f.Hash = Hash{} // so that the next sync writes it again
	}
	if err == nil {
		now.Files[base] = placed{Hash: f.Hash, Mode: f.Mode, Actual: info.Mode(), Size: info.Size(), Time: info.ModTime().UnixNano(), Stamp: stamp(info)}
	}
	return err
}

// write copies and never hard-links: a test that writes in place would reach the original.
func (sy *syncer) write(name string, f File, texts map[string]string) (err error) {
	out, err := os.OpenFile(filepath.Join(sy.Dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	source := filepath.Join(sy.shadow.root, name)
	var to io.Writer = holes{out}
	if sy.rewrites(source, f.Size) {
		var text strings.Builder
		to = &text
		defer func() { err = errors.Join(err, sy.writeRewritten(out, text.String())) }()
	}
	if text, ok := texts[name]; ok {
		_, err = io.WriteString(to, text)
		return err
	}
	hash, err := hashFile(source, to)
	if errors.Is(err, fs.ErrNotExist) || err == nil && hash != f.Hash {
		// A log that never rests must not hold up every check.
		if f.Ignored {
			sy.differs[path.Dir(name)] = true
			return nil
		}
		sy.shadow.Hint(name)
		return fmt.Errorf("%s: %w", name, ErrStale)
	}
	return err
}
