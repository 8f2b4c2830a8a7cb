package shadow

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"selfrepair/internal/ignore"
)

// A folder is what a scan found in one folder. Once sealed it never changes, so
// a snapshot shares with the one before it every folder that is still the same.
type folder struct {
	// files are by their own names. subfolders and dependencies are paths from the project's root.
	files                    map[string]File
	subfolders, dependencies []string
	warnings                 []string
	repository               bool
	place
	// unsure is set where a change may raise no event, so that the folder is read every time.
	unsure bool
	// linked counts the files that have other names.
	linked int

	// key stands for all that the copy of the folder depends on, and names for the list of its source files.
	key, names Hash
	// extensions are those of its source files.
	extensions []string
	// links are the names of its symbolic links, and size the sum of its files' sizes.
	links []string
	size  int64
}

// A place is how git treats a folder and its entries.
type place struct {
	rules   ignore.Rules
	ignored bool
	// inherited is the sum of the rules in the folder above.
	inherited Hash
}

func (p place) ignores(name string, isDir bool) bool {
	return p.ignored || p.rules.Ignores(name, isDir)
}

func (h *Hash) mix(other Hash) { subtle.XORBytes(h[:], h[:], other[:]) }

func (f *folder) seal(dir string) *folder {
	text := fmt.Appendf(nil, "%q %q %t %t %x %s", dir, f.dependencies, f.repository, f.ignored, f.rules.Sum(), strings.Join(f.subfolders, "\x00"))
	f.key, f.names, f.extensions = sha256.Sum256(text), Hash{}, nil
	f.links, f.size = nil, 0
	for name, file := range f.files {
		if f.size += file.Size; file.Link != "" {
			f.links = append(f.links, name)
		}
		if text = append(append(append(text[:0], dir...), '/'), name...); file.source() {
			f.names.mix(sha256.Sum256(text))
			f.extensions = append(f.extensions, path.Ext(name))
		}
		f.key.mix(sha256.Sum256(binary.LittleEndian.AppendUint32(append(text, file.Hash[:]...), uint32(file.Mode))))
	}
	slices.Sort(f.extensions)
	f.extensions = slices.Clone(slices.Compact(f.extensions))
	return f
}

// sources returns the hashes of the folder's source files.
func (f *folder) sources() map[string]Hash {
	hashes := map[string]Hash{}
	for base, file := range f.files {
		if file.source() {
			hashes[base] = file.Hash
		}
	}
	return hashes
}

// folders holds every folder of a project, empty ones too, by its path. The root is ".".
type folders map[string]*folder

func (all folders) key() (key Hash) {
	for _, f := range all {
		key.mix(f.key)
	}
	return key
}

func split(name string) (dir, base string) {
	if i := strings.LastIndexByte(name, '/'); i >= 0 {
		return name[:i], name[i+1:]
	}
	return ".", name
}

// join is path.Join for parts that are already clean.
func join(dir, base string) string {
	if dir == "." {
		return base
	}
	return dir + "/" + base
}

func (all folders) file(name string) (file File, ok bool) {
	if dir, base := split(name); all[dir] != nil {
		file, ok = all[dir].files[base]
	}
	return file, ok
}

func (all folders) files() iter.Seq2[string, File] {
	return func(yield func(string, File) bool) {
		for dir, f := range all {
			for base, file := range f.files {
				if !yield(join(dir, base), file) {
					return
				}
			}
		}
	}
}

// with returns the folders after some files are set, or, for nil, deleted.
func (all folders) with(changes map[string]*File) folders {
	if len(changes) == 0 {
		return all
	}
	next := maps.Clone(all)
	var own func(dir string) *folder
	own = func(dir string) *folder {
		switch was := all[dir]; {
		case next[dir] != was:
		case was != nil:
			f := *was
			f.files = maps.Clone(was.files)
			next[dir] = &f
		default:
			parent := own(path.Dir(dir))
			parent.subfolders = append(slices.Clip(parent.subfolders), dir)
			next[dir] = &folder{files: map[string]File{}, place: place{rules: parent.rules.Below(path.Base(dir)), ignored: parent.ignored}}
		}
		return next[dir]
	}
	for name, file := range changes {
		if dir, base := split(name); file == nil {
			delete(own(dir).files, base)
		} else {
			own(dir).files[base] = *file
		}
	}
	for dir, f := range next {
		if f != all[dir] {
			f.seal(dir)
		}
	}
	return next
}
