package redact

import (
	"os"
	"path/filepath"

	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/ignore"
	"selfrepair/internal/safefile"
	"selfrepair/internal/secret"
)

// maxAround is how many entries of the repository are looked at outside the project, and maxDataAround how many
// bytes of its ignored files are read.
const (
	maxAround     = 20_000
	maxDataAround = 8 << 20
)

// A fileAround is one outside the project, in its repository. Checks can read it, and so print it.
type fileAround struct {
	path    string
	ignored bool
}

// filesAround lists them from the nearest, with the ignored ones, and without dependencies and caches.
func filesAround(root string) (files []fileAround) {
	type folder struct {
		path, from string
		rules      ignore.Rules
		ignored    bool
	}
	var queue []folder
	top, seen := shadow.Top(root), 0
	for dir := root; dir != top; dir = filepath.Dir(dir) {
		above := filepath.Dir(dir)
		queue = append(queue, folder{path: above, from: dir, rules: ignore.At(top, above)})
	}
	for ; len(queue) > 0 && seen < maxAround; queue = queue[1:] {
		at := queue[0]
		entries, _ := os.ReadDir(at.path) // a check could not read it either
		seen += len(entries)
		for _, e := range entries {
			path, ignored := filepath.Join(at.path, e.Name()), at.ignored || at.rules.Ignores(e.Name(), e.IsDir())
			if !e.IsDir() {
				files = append(files, fileAround{path, ignored})
			} else if path != at.from && ignore.Classify(path) == ignore.Ordinary {
				queue = append(queue, folder{path: path, rules: at.rules.Enter(path), ignored: ignored})
			}
		}
	}
	return files
}

// surveyAround reads the secret and the ignored files around the project. It adds the source there to sources.
func (s *Secrets) surveyAround(sources map[string]bool) {
	files, top := filesAround(s.tree.Root()), shadow.Top(s.tree.Root())
	s.neighbours = map[string][]string{}
	for _, f := range files {
		if name := filepath.Base(f.path); s.toolchains.IsSource(name) {
			s.neighbours[name] = append(s.neighbours[name], f.path)
			sources[name] = sources[name] || !f.ignored
		}
	}
	room := int64(maxDataAround)
	for _, f := range files {
		name := filepath.ToSlash(f.path[len(top):])
		isSecret := secret.File(name)
		if !isSecret && (!f.ignored || s.toolchains.IsSource(name)) {
			continue
		}
		info, err := os.Stat(f.path)
		if err != nil || isSecret && info.Size() > maxSecretSize || !isSecret && info.Size() > room {
			continue
		}
		room -= info.Size()
		data, _ := safefile.Read(f.path)
		if isSecret {
			s.known.AddFile(string(data))
		}
		s.learnWithheld(name, string(data), isSecret, sources)
	}
}

// studyNeighbours learns the literals of the source around the project that a log names, as a traceback does.
func (s *Secrets) studyNeighbours(log string) {
	if s.project == nil || len(s.neighbours) == 0 {
		return
	}
	for at := range words(log) {
		name := log[at.Start:at.End]
		for _, file := range s.neighbours[name] {
			if data, _ := safefile.Read(file); len(data) <= maxSourceSize {
				s.learnFile(name, string(data))
			}
		}
		delete(s.neighbours, name)
	}
}
