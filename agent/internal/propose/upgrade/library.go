package upgrade

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/safefile"
	"selfrepair/internal/secret"
)

// The bounds on what is read of one version of a package.
const (
	maxEntries  = 20_000
	maxFileSize = 1 << 20
	maxSize     = 8 << 20
	// maxBehind is how many packages are read for one that hands on their names.
	maxBehind = 3
)

// A library is an installed package, and what is known of its upgrade.
type library struct {
	toolchain.Library
	// upgrade is nil if it has not moved.
	upgrade *toolchain.Upgrade
	// was is empty where the old version is not at hand.
	now, was    func() *version
	differences func() []symbols.Difference
}

// A version is the text of a package, by the paths in it.
type version struct {
	code, notes map[string]string
	declared    []*symbols.Declaration
}

// open returns the package behind a module that a file names, and then those whose names that hands on.
func (j *job) open(file, module string) (all []*library) {
	dir := path.Dir(file)
	if j.finders[dir] == nil {
		j.finders[dir] = j.Libraries.Open(j.ctx, j.Project(j.Toolchain, j.in.Tree), dir)
	}
	first, ok := j.finders[dir](module)
	if !ok {
		return nil
	}
	all = append(all, j.library(first))
	for _, module := range first.Behind[:min(len(first.Behind), maxBehind)] {
		if other, ok := j.finders[dir](module); ok {
			l := j.library(other)
			if l.upgrade == nil {
				l.upgrade = all[0].upgrade
			}
			all = append(all, l)
		}
	}
	return all
}

func (j *job) library(found toolchain.Library) *library {
	key := [2]string{found.Dir, found.Part}
	if j.libraries[key] != nil {
		return j.libraries[key]
	}
	l, old := &library{Library: found}, toolchain.Library{Part: found.Part}
	if i := slices.IndexFunc(j.upgrades, func(u toolchain.Upgrade) bool { return u.Now.Name == found.Name }); i >= 0 {
		l.upgrade = &j.upgrades[i]
		if j.Libraries.Cached != nil {
			old.Dir = j.Libraries.Cached(l.upgrade.Was.Name, l.upgrade.Was.Version)
		}
	}
	l.now = sync.OnceValue(func() *version { return j.read(found) })
	l.was = sync.OnceValue(func() *version { return j.read(old) })
	l.differences = sync.OnceValue(func() []symbols.Difference { return j.compare(l.was(), l.now()) })
	j.libraries[key] = l
	return l
}

var (
	notesFile = regexp.MustCompile(`(?i)(^|/)(change(s|log)|history|news|release|migrat|upgrad)[^/]*\.(md|rst|txt)$|` +
		`^(CHANGES|CHANGELOG|HISTORY|NEWS)$`)
	skippedFolder = regexp.MustCompile(`^(\..*|node_modules|vendor|testdata|tests?|__tests__|_?examples?|benches)$`)
)

// read follows no link, and takes only source and notes. Where a folder is a module, it takes only that one's source.
func (j *job) read(l toolchain.Library) *version {
	v := &version{code: map[string]string{}, notes: map[string]string{}}
	entries, size := 0, 0
	take := func(into map[string]string, file, name string) {
		info, err := os.Lstat(file)
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize || secret.File(name) {
			return
		}
		if data, err := safefile.Read(file); err == nil {
			into[name], size = strings.ReplaceAll(string(data), "\r\n", "\n"), size+len(data)
		}
	}
	take(v.notes, l.Notes, filepath.Base(l.Notes))
	_ = filepath.WalkDir(l.Dir, func(file string, e fs.DirEntry, err error) error {
		if entries++; err != nil || entries > maxEntries || size > maxSize || j.ctx.Err() != nil {
			return fs.SkipAll
		}
		name := filepath.ToSlash(cmp.Or(strings.TrimPrefix(file[len(l.Dir):], string(filepath.Separator)), e.Name()))
		switch {
		case e.IsDir() && file != l.Dir && skippedFolder.MatchString(e.Name()):
			return fs.SkipDir
		case notesFile.MatchString(name):
			take(v.notes, file, name)
		case j.Libraries.Public(name) && (l.Part == "" || l.Part == path.Dir(name)):
			take(v.code, file, name)
			v.declared = append(v.declared, symbols.Declared(&j.Language, name, v.code[name])...)
		}
		return nil
	})
	// What lies nearer the top is more likely what an import means.
	slices.SortStableFunc(v.declared, func(a, b *symbols.Declaration) int {
		return cmp.Compare(strings.Count(a.Path, "/"), strings.Count(b.Path, "/"))
	})
	return v
}

func (j *job) compare(was, now *version) []symbols.Difference {
	if len(was.code) == 0 {
		return nil
	}
	var changes []patch.Change
	for file, text := range was.code {
		changes = append(changes, patch.Change{Path: file, Before: text, After: now.code[file]})
	}
	for file, text := range now.code {
		if _, had := was.code[file]; !had {
			changes = append(changes, patch.Change{Path: file, After: text})
		}
	}
	return symbols.Compare(j.Toolchains, baseline.Change{Patch: patch.Of(changes...)})
}

// named returns the declarations of a name, whoever owns them.
func (v *version) named(name string) []*symbols.Declaration {
	return slices.DeleteFunc(slices.Clone(v.declared), func(d *symbols.Declaration) bool { return d.Name != name })
}

// find returns the first declaration of a name that an owner has, or with "" the package itself, or else nil.
func (v *version) find(owner, name string) *symbols.Declaration {
	for _, d := range v.declared {
		if d.Name == name && lastName(d.Owner) == owner {
			return d
		}
	}
	return nil
}

var commentLine = regexp.MustCompile(`^\s*(//|/\*|\*|#)`)

// comment returns the lines that stand right above a declaration.
func (v *version) comment(d *symbols.Declaration) string {
	text := v.code[d.Path]
	end := strings.LastIndexByte(text[:d.Start], '\n') + 1
	start := end
	for start > 0 {
		above := strings.LastIndexByte(text[:start-1], '\n') + 1
		if !commentLine.MatchString(text[above:start]) {
			break
		}
		start = above
	}
	return text[start:end]
}

var docstring = regexp.MustCompile(`(?s)^[^\n]*:\n\s*r?""".*?"""`)

// note returns what is said of a declaration: its comment, its attributes and its docstring.
func (v *version) note(d *symbols.Declaration) string {
	text := v.code[d.Path]
	return v.comment(d) + text[d.Start:d.At] + "\n" + lines.Clip(docstring.FindString(text[d.At:d.End]), 2000)
}

// exported goes by the name alone. A check has the last word.
func (j *job) exported(name string) bool {
	return name != "" && name[0] != '_' && (!j.ByFolder || unicode.IsUpper([]rune(name)[0]))
}

var (
	namePattern   = regexp.MustCompile(`[\pL_$][\pL\d_$]*`)
	typeArguments = regexp.MustCompile(`[<\[].*`)
)

// lastName returns the name that a path or a type ends with.
func lastName(text string) string {
	names := namePattern.FindAllString(typeArguments.ReplaceAllString(text, ""), -1)
	if len(names) == 0 {
		return ""
	}
	return names[len(names)-1]
}
