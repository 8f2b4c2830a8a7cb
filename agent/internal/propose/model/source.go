package model

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/redact"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// A Source is the project as the model may see it.
type Source struct {
	// Guard holds the tree, and says which of its files may be read.
	Guard guard.Guard
	// Secrets are kept out of all that is shown. With nil, only those are that show what they are.
	Secrets *redact.Secrets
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
			if (strings.HasSuffix("/"+file, "/"+name) || strings.HasSuffix("/"+name, "/"+file)) && len(found) < 4 && !slices.Contains(found, place) {
				found = append(found, place)
			}
		}
	}
	return found
}

var mention = regexp.MustCompile(`([\w./\\@-]+\.[A-Za-z]\w*)(?:\?[^\s:]*)?(?:(?:[:(]|"?,? line |:\[)(\d+))?`)

// shown lists the files that a request about these problems draws on.
func (s Source) shown(problems []problem.Problem) []string {
	var files []string
	for _, p := range problems[:min(len(problems), maxProblems)] {
		for _, place := range s.places(p) {
			files = append(files, place.Path)
		}
		for _, d := range s.definitions(p) {
			files = append(files, d.path)
		}
	}
	return files
}

// definitions finds what a problem names, nearest first. For a failing test
// that is what the test uses, and then what that uses.
func (s Source) definitions(p problem.Problem) []span {
	places := s.places(p)
	if len(places) == 0 {
		return nil
	}
	language := s.Guard.Toolchains.Language(places[0].Path)
	about := p.Message
	for _, place := range places {
		text, _ := s.read(place.Path)
		about += "\n" + lines.Text(text, place.Line)
		if d, ok := toolchain.Enclosing(language.Definitions(text), place.Line); ok && p.Stage == problem.Test {
			about += "\n" + text[d.Start:d.End]
		} else if ok {
			about += "\n" + lines.Text(text, d.First) // the types of its parameters
		} else if p.Stage == problem.Test {
			from, _ := lines.Span(text, max(place.Line-10, 1))
			to, _ := lines.Span(text, place.Line)
			about += "\n" + text[from:to]
		}
	}
	seen := map[string]bool{}
	found, bodies := s.define(language, places[0].Path, about, seen)
	if p.Stage == problem.Test {
		more, _ := s.define(language, places[0].Path, bodies, seen)
		found = append(found, more...)
	}
	return found
}

// maxSearched bounds the files that are read to find definitions or text.
const maxSearched = 5000

// define returns the definitions of the unseen names in about, and their text.
func (s Source) define(language *toolchain.Language, near, about string, seen map[string]bool) (found []span, bodies string) {
	var names []string
	for _, name := range strings.FieldsFunc(about, func(r rune) bool { return !lex.IsName(r) }) {
		if !seen[name] && len(names) < 60 {
			seen[name], names = true, append(names, name)
		}
	}
	files := slices.DeleteFunc(s.Guard.Tree.Paths(), func(file string) bool {
		return s.Guard.Toolchains.Language(file) != language || strings.Contains("/"+file, "/vendor/")
	})
	remoteness := func(file string) (n int) {
		if path.Dir(file) != path.Dir(near) {
			n += 2
		}
		if s.Guard.Toolchains.IsTest(file) {
			n++
		}
		return n
	}
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(remoteness(a), remoteness(b)) })
	byName := map[string][]span{}
	for _, file := range files[:min(len(files), maxSearched)] {
		text, _ := s.read(file)
		for _, d := range language.Definitions(text) {
			earlier := byName[d.Name]
			if slices.Contains(names, d.Name) && (len(earlier) == 0 || len(earlier) < 2 && path.Dir(earlier[0].path) == path.Dir(file)) {
				byName[d.Name] = append(earlier, span{file, d.First, min(d.Last, d.First+60)})
				bodies += text[d.Start:min(d.End, d.Start+3000)]
			}
		}
	}
	for _, name := range names {
		found = append(found, byName[name]...)
	}
	slices.SortStableFunc(found, func(a, b span) int { return cmp.Compare(remoteness(a.path)%2, remoteness(b.path)%2) })
	return found, bodies
}

const (
	// answerBudget bounds the source in the answer to one request for more.
	answerBudget = 6000
	// longestRequest is how much of a path or a search text the answer repeats.
	longestRequest = 300
	maxHits        = 20
)

var readRequest = regexp.MustCompile(`^(.*?)(?::(\d+)(?:-(\d+)|:\d+)?)?$`)

// Answer serves a reply's requests to read and to search.
func (s Source) Answer(r Reply) string {
	var out strings.Builder
	p := newPages(s, answerBudget)
	for _, request := range r.Read[:min(len(r.Read), 4)] {
		m := readRequest.FindStringSubmatch(lines.Clip(lines.First(request), longestRequest))
		file := s.relative(m[1])
		first, _ := strconv.Atoi(m[2])
		last, _ := strconv.Atoi(m[3])
		if err := s.Guard.Readable(file); err != nil {
			fmt.Fprintf(&out, "Refused: %v.\n", err)
		} else if _, ok := s.read(file); !ok {
			fmt.Fprintf(&out, "There is no text file %s.\n", file)
		} else if length := len(p.page(file).lines); max(first, 1) > length {
			fmt.Fprintf(&out, "%s has only %d lines.\n", file, length)
		} else if p.budget = p.spent + answerBudget/min(len(r.Read), 4); last >= first && first > 0 {
			p.extend(span{file, first, last})
		} else {
			p.widen(problem.Place{Path: file, Line: max(first, 1)}, 150)
		}
	}
	for _, text := range r.Search[:min(len(r.Search), 3)] {
		out.WriteString(s.search(text))
	}
	return out.String() + p.String()
}

func (s Source) search(wanted string) string {
	var hits []string
	files := s.Guard.Tree.Paths()
	for _, file := range files[:min(len(files), maxSearched)] {
		if text, _ := s.read(file); len(hits) < maxHits && strings.Contains(text, wanted) {
			// Searching the redacted view keeps a search from confirming a guess at a secret.
			for i, line := range view(text, s.Secrets.Known()) {
				if len(hits) < maxHits && strings.Contains(line, wanted) {
					hits = append(hits, fmt.Sprintf("%s:%d: %s\n", file, i+1, lines.Clip(strings.TrimSpace(line), 160)))
				}
			}
		}
	}
	count := strconv.Itoa(len(hits))
	if len(hits) == maxHits {
		count = "The first " + count
	}
	return fmt.Sprintf("%s lines hold %q:\n%s\n", count, lines.Clip(wanted, longestRequest), strings.Join(hits, ""))
}
