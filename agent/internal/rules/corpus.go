package rules

import (
	"cmp"
	"context"
	"path"
	"reflect"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

// A File is one text, and its tokens without the comments.
type File struct {
	Path, Text string
	Tokens     []lex.Token
}

// NewFile cuts a text into tokens.
func NewFile(path, text string, syntax lex.Syntax) *File { return &File{path, text, syntax.Code(text)} }

// Index returns how many tokens start before an offset.
func (f *File) Index(offset int) int { return len(lex.Between(f.Tokens, 0, offset)) }

// Replace is the move that replaces a range of the file.
func (f *File) Replace(title string, start, end int, text string) Move {
	return f.Move(title, patch.Edit{Start: start, End: end, New: text})
}

// Move is the move that makes some edits to the file.
func (f *File) Move(title string, edits ...patch.Edit) Move {
	return Move{Title: title, Edits: patch.Edits{f.Path: WithLineEnds(f.Text, edits)}}
}

// WithLineEnds gives the lines that edits add to a text its own line end.
func WithLineEnds(text string, edits []patch.Edit) []patch.Edit {
	edits = slices.Clone(edits)
	for i, e := range edits {
		if strings.Contains(e.New, "\n") && 0 <= e.Start && e.Start <= len(text) {
			edits[i].New = lines.WithEnd(e.New, lines.EndAt(text, e.Start))
		}
	}
	return edits
}

// maxCorpus is how many bytes of sound source are read to learn a project's names and habits.
const maxCorpus = 1 << 20

// A Corpus is the source around some files, in their language. How the project
// spells and spaces things elsewhere is the best evidence of what a slip meant.
type Corpus struct {
	// Files are those with problems, and then the nearest to them.
	Files []*File
	// Bindings is empty for a language that lists none.
	Bindings func(*File) []Binding
	// Tree has all of the project's files.
	Tree *shadow.Tree

	derived map[reflect.Type]any
	names   map[string]*Name
	bound   map[string][]Binding
}

// A Name is one of a corpus, with its first token.
type Name struct {
	File  *File
	Index int
	// Count is how often it occurs in code, and Plain how often it is not selected from something.
	Count, Plain int
}

// NewCorpus counts the names of some files. bindings may be nil.
func NewCorpus(tree *shadow.Tree, files []*File, bindings func(*File) []Binding) *Corpus {
	known := map[*File][]Binding{}
	c := &Corpus{Files: files, Tree: tree, derived: map[reflect.Type]any{}, names: map[string]*Name{}}
	c.Bindings = func(f *File) []Binding {
		if _, read := known[f]; !read && bindings != nil {
			known[f] = bindings(f)
		}
		return known[f]
	}
	for _, f := range files {
		for i, t := range f.Tokens {
			if t.Kind != lex.Name {
				continue
			}
			name := c.names[t.Text]
			if name == nil {
				name = &Name{File: f, Index: i}
				c.names[t.Text] = name
			}
			name.Count++
			if !Selected(f.Tokens, i) {
				name.Plain++
			}
		}
	}
	return c
}

// Around returns some files and, nearest first, others that have one of the extensions.
func Around(ctx context.Context, tree *shadow.Tree, own []*File, extensions []string, syntax lex.Syntax) []*File {
	// steps holds, for each folder at or above one of their own, how far down the nearest lies.
	steps, taken := map[string]int{}, map[string]bool{}
	for _, f := range own {
		taken[f.Path] = true
		for dir, down := f.Path, 0; dir != "."; down++ {
			dir = path.Dir(dir)
			if was, known := steps[dir]; !known || down < was {
				steps[dir] = down
			}
		}
	}
	var paths []string
	distance := map[string]int{}
	for _, name := range tree.Paths() {
		if taken[name] || !slices.Contains(extensions, path.Ext(name)) || strings.Contains("/"+name, "/vendor/") {
			continue
		}
		dir, up := path.Dir(name), 0
		for _, known := steps[dir]; !known && dir != "."; _, known = steps[dir] {
			dir, up = path.Dir(dir), up+1
		}
		paths, distance[name] = append(paths, name), up+steps[dir]
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	files, size := slices.Clone(own), 0
	for _, name := range paths {
		if size > maxCorpus || ctx.Err() != nil {
			break
		}
		// A larger one is most likely generated.
		if text, _ := tree.Read(name); len(text) <= maxCorpus/4 {
			files, size = append(files, NewFile(name, text, syntax)), size+len(text)
		}
	}
	return files
}

// Derived returns what a toolchain works out from a corpus, which it does once for each type.
func Derived[T any](c *Corpus, derive func(*Corpus) T) T {
	kind := reflect.TypeFor[T]()
	if c.derived[kind] == nil {
		c.derived[kind] = derive(c)
	}
	value, _ := c.derived[kind].(T)
	return value
}

// Names holds every name in code. The caller must not change it.
func (c *Corpus) Names() map[string]*Name { return c.names }

// Count is how often a name occurs in code.
func (c *Corpus) Count(name string) int {
	if n := c.names[name]; n != nil {
		return n.Count
	}
	return 0
}

// Bound lists the bindings of a name, those nearest to a file first.
func (c *Corpus) Bound(name string, near *File) []Binding {
	if c.bound == nil {
		c.bound = map[string][]Binding{}
		for _, f := range c.Files {
			for _, b := range c.Bindings(f) {
				c.bound[b.Name] = append(c.bound[b.Name], b)
			}
		}
	}
	remoteness := func(b Binding) int {
		here, there := strings.Split(path.Dir(near.Path), "/"), strings.Split(path.Dir(b.File.Path), "/")
		for len(here) > 0 && len(there) > 0 && here[0] == there[0] {
			here, there = here[1:], there[1:]
		}
		return len(here) + len(there)
	}
	return slices.SortedStableFunc(slices.Values(c.bound[name]), func(a, b Binding) int {
		return cmp.Compare(remoteness(a), remoteness(b))
	})
}

// Modules lists the names of the files, without their extensions, and of their folders.
func (c *Corpus) Modules() (names []string) {
	for _, f := range c.Files {
		names = append(names, strings.Split(strings.TrimSuffix(f.Path, path.Ext(f.Path)), "/")...)
	}
	return names
}

// Selected reports whether a token is a member of what stands before it. After a range's ".." it is not.
func Selected(tokens []lex.Token, i int) bool {
	if i == 0 {
		return false
	}
	before := tokens[i-1].Text
	return before == "->" || before == "::" || before == "." && (i < 2 || tokens[i-2].Text != ".")
}
