package model

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/redact"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// maxSearched bounds the files that are read to find declarations or text.
const maxSearched = 5000

// A Source is one state of the project, as the model may see it.
type Source struct {
	// Guard holds the tree, and says which of its files may be read.
	Guard guard.Guard
	// Secrets are kept out of all that is shown. With nil, only those are that show what they are.
	Secrets *redact.Secrets

	// declared has each language's declarations by their names, once they have been asked for.
	declared map[*toolchain.Language]map[string][]declaration
	// defined has the definitions of each file that has been asked about.
	defined map[string][]toolchain.Definition
}

// NewSource returns the source that a guard holds.
func NewSource(g guard.Guard, secrets *redact.Secrets) Source {
	return Source{g, secrets, map[*toolchain.Language]map[string][]declaration{}, map[string][]toolchain.Definition{}}
}

// read returns a file that the model may see.
func (s Source) read(file string) (string, bool) {
	if s.Guard.Readable(file) != nil {
		return "", false
	}
	s.Secrets.Study(file)
	text, ok := s.Guard.Tree.Read(file)
	return text, ok && !strings.Contains(text, "\x00")
}

func (s Source) language(file string) *toolchain.Language { return s.Guard.Toolchains.Language(file) }

// code yields the path and the text of the source files that the model may see.
func (s Source) code(yield func(path, text string) bool) {
	files := slices.DeleteFunc(s.Guard.Tree.Paths(), func(file string) bool { return !s.Guard.Toolchains.IsSource(file) })
	for _, file := range files[:min(len(files), maxSearched)] {
		if text, ok := s.read(file); ok && !yield(file, text) {
			return
		}
	}
}

// A span is some lines of a file.
type span struct {
	path        string
	first, last int
}

func (s Source) text(of span) string {
	text, _ := s.read(of.path)
	start, _ := lines.Span(text, of.first)
	_, end := lines.Span(text, of.last)
	return text[start:max(start, end)]
}

func (s Source) line(at problem.Place) string { return s.text(span{at.Path, at.Line, at.Line}) }

// enclosing returns the innermost definition around a line.
func (s Source) enclosing(at problem.Place) (span, bool) {
	if _, known := s.defined[at.Path]; !known {
		text, _ := s.read(at.Path)
		s.defined[at.Path] = s.language(at.Path).Definitions(text)
	}
	d, ok := toolchain.Enclosing(s.defined[at.Path], at.Line)
	return span{at.Path, d.First, d.Last}, ok
}

// places returns the lines that a problem points at, or that its log mentions.
func (s Source) places(p problem.Problem) []problem.Place {
	if p.Path != "" {
		return append([]problem.Place{{Path: p.Path, Line: p.Line}}, p.Related...)
	}
	var found []problem.Place
	paths := s.Guard.Tree.Paths()
	for _, m := range mention.FindAllStringSubmatch(excerpt(p.Message+"\n"+p.Detail, 4000), 200) {
		name := s.relative(m[1])
		line, _ := strconv.Atoi(m[2])
		for _, file := range paths {
			place := problem.Place{Path: file, Line: max(line, 1)}
			if samePath(file, name) && len(found) < 4 && !slices.Contains(found, place) {
				found = append(found, place)
			}
		}
	}
	return found
}

var mention = regexp.MustCompile(`([\w./\\@-]+\.[A-Za-z]\w*)(?:\?[^\s:]*)?(?:(?:[:(]|"?,? line |:\[)(\d+))?`)

// samePath reports whether two paths differ only in folders that one has lost.
func samePath(a, b string) bool {
	return strings.HasSuffix("/"+a, "/"+b) || strings.HasSuffix("/"+b, "/"+a)
}

// shown lists the files that a request about these problems draws on.
func (s Source) shown(problems []problem.Problem) []string {
	var files []string
	for i, p := range problems {
		for _, place := range s.places(p) {
			files = append(files, place.Path)
		}
		if i < studied {
			for _, d := range s.named(p) {
				files = append(files, d.path)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// A declaration is one of the project's, by its lines.
type declaration struct {
	span
	kind        toolchain.Kind
	owner, name string
}

func declarationsOf(language *toolchain.Language, file, text string) (all []declaration) {
	for _, d := range symbols.Declared(language, file, text) {
		at := span{file, lines.Of(text, d.Start), lines.Of(text, d.End-1)}
		all = append(all, declaration{at, d.Kind, d.Owner[strings.LastIndexByte(d.Owner, '.')+1:], d.Name})
	}
	return all
}

// declarations returns those of a language by name. The members of a type are also under its name and a dot.
func (s Source) declarations(language *toolchain.Language) map[string][]declaration {
	if s.declared[language] != nil {
		return s.declared[language]
	}
	byName := map[string][]declaration{}
	for file, text := range s.code {
		if s.language(file) != language || toolchain.Vendored(file) {
			continue
		}
		for _, d := range declarationsOf(language, file, text) {
			byName[d.name], byName[d.owner+"."] = append(byName[d.name], d), append(byName[d.owner+"."], d)
		}
	}
	s.declared[language] = byName
	return byName
}

// named finds what a problem names, nearest first. For a failing test that is what the test uses, and what that uses.
func (s Source) named(p problem.Problem) []declaration {
	places := s.places(p)
	if len(places) == 0 {
		return nil
	}
	about := p.Symbol + "\n" + p.Message
	for _, at := range places {
		around, inside := s.enclosing(at)
		switch {
		case p.Stage != problem.Test:
			around.last = around.first // the types of its parameters
		case !inside:
			around = span{at.Path, max(at.Line-10, 1), at.Line}
		}
		if about += "\n" + s.line(at); inside || p.Stage == problem.Test {
			about += "\n" + s.text(around)
		}
	}
	seen := map[string]bool{}
	found := s.declaring(about, places[0].Path, seen)
	if p.Stage == problem.Test {
		var bodies strings.Builder
		for _, d := range found {
			bodies.WriteString(lines.Clip(s.text(d.span), 6000) + "\n")
		}
		found = append(found, s.declaring(bodies.String(), places[0].Path, seen)...)
	}
	return found
}

// maxNames is how many names of one text are looked up.
const maxNames = 80

// declaring returns the declarations of the names in a text that are not seen yet. Of several with one name
// it takes those whose owner the text names, or else the nearest to a file.
func (s Source) declaring(about, near string, seen map[string]bool) (found []declaration) {
	declared, names := s.declarations(s.language(near)), namesIn(about)
	text, _ := s.read(near)
	isNamed, inFile := setOf(names), setOf(namesIn(text))
	// A name may only look like one that is declared somewhere else.
	unrelated := func(d declaration) bool {
		if d.owner != "" {
			return !strings.Contains(about, "."+d.name) && (!isNamed[d.owner] || d.name == d.owner) ||
				!isNamed[d.owner] && len(declared[d.name]) > 2
		}
		folder := path.Dir(d.path)
		stem := strings.TrimSuffix(path.Base(d.path), path.Ext(d.path))
		if s.language(near).ByFolder {
			return d.name == "_" || folder != path.Dir(near) && !strings.Contains(about, "."+d.name)
		}
		return folder != path.Dir(near) && !inFile[path.Base(folder)] && !inFile[stem] && len(declared[d.name]) > 1
	}
	remoteness := func(d declaration) (n int) {
		for weight, far := range []bool{d.path != near, s.Guard.Toolchains.IsTest(d.path) && d.path != near,
			path.Dir(d.path) != path.Dir(near), d.owner != "" && !isNamed[d.owner]} {
			if far {
				n += 1 << weight
			}
		}
		return n
	}
	for _, name := range names {
		same := slices.DeleteFunc(slices.Clone(declared[name]), unrelated)
		if seen[name] || len(same) == 0 || len(seen) >= maxNames {
			continue
		}
		seen[name] = true
		slices.SortStableFunc(same, func(a, b declaration) int { return cmp.Compare(remoteness(a), remoteness(b)) })
		found = append(found, same[0])
		if len(same) == 2 && remoteness(same[1]) == remoteness(same[0]) {
			found = append(found, same[1])
		}
	}
	return found
}
