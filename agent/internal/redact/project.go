package redact

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/shadow"
)

// maxSurveyed and maxSourceSize bound the files that are read for literals unasked, and maxData the withheld bytes.
const (
	maxSurveyed   = 5000
	maxSourceSize = 256 << 10
	maxData       = 32 << 20
)

// A project is what has been read of one tree.
type project struct {
	tree    *shadow.Tree
	studied map[string]bool
	// shown are the files that a model may see. Their words, and data, are nil until they are needed.
	shown            []string
	shownWords, data vocabulary
	// neighbours are the source files in the rest of the repository that no text has named yet, by their own names.
	neighbours map[string][]string
}

// Study learns the secrets that are written in a file of the project.
func (s *Secrets) Study(file string) {
	if s == nil || s.project == nil || s.studied[file] {
		return
	}
	s.studied[file] = true
	text, _ := s.tree.Read(file)
	s.learnFile(file, text)
}

// otherCode are the extensions of code that no toolchain knows, and anyCode reads it well enough to find its strings.
var (
	otherCode = strings.Fields(".rb .php .kt .kts .cs .swift .scala .groovy .gradle .dart .lua .ex .exs .vue .svelte")
	anyCode   = lex.Syntax{LineComment: "//", Quotes: `"'`}
)

func (s *Secrets) learnFile(file, text string) {
	switch {
	case s.toolchains.IsSource(file):
		learnLiterals(&s.known, s.toolchains.Language(file).Syntax, text)
	case slices.Contains(otherCode, path.Ext(file)):
		learnLiterals(&s.known, anyCode, text)
	case !strings.Contains(text, "\x00"):
		s.known.AddShown(text)
	}
}

// survey reads the project for its literals, and the files that are withheld for their words.
func (s *Secrets) survey() {
	type entry struct {
		name string
		shadow.File
		// rank puts first what the user withholds on purpose.
		rank int
	}
	var shown, withheld []entry
	sources := map[string]bool{}
	for name, f := range s.tree.Files() {
		switch {
		case f.Link != "":
		case s.Why(s.tree, name) != "":
			withheld = append(withheld, entry{name, f, 0})
		case f.Ignored:
			withheld = append(withheld, entry{name, f, 1})
		default:
			shown = append(shown, entry{name, f, strings.Count(name, "/")})
			sources[path.Base(name)] = s.toolchains.IsSource(name)
		}
	}
	order := func(a, b entry) int {
		return cmp.Or(a.rank-b.rank, cmp.Compare(a.Size, b.Size), strings.Compare(a.name, b.name))
	}
	slices.SortFunc(shown, order)
	for _, e := range shown {
		if e.Size <= maxSourceSize && len(s.shown) < maxSurveyed {
			s.shown = append(s.shown, e.name)
			s.Study(e.name)
		}
	}
	s.data = vocabulary{}
	for _, text := range s.outside {
		s.data.addPhrases(text)
	}
	slices.SortFunc(withheld, order)
	room := int64(maxData)
	for _, e := range withheld[:min(len(withheld), maxSurveyed)] {
		if e.Size > room {
			continue
		}
		room -= e.Size
		text, _ := s.tree.Read(e.name)
		s.learnWithheld(e.name, text, e.rank == 0, sources)
	}
	s.surveyAround(sources)
}

// tables are the extensions of files that are data, whatever they name.
var tables = strings.Fields(".csv .tsv .sql .db .sqlite .sqlite3")

// learnWithheld reads a file that no model sees: on purpose, or else because git ignores it.
func (s *Secrets) learnWithheld(file, text string, onPurpose bool, sources map[string]bool) {
	isSource := s.toolchains.IsSource(file)
	if onPurpose || !isSource && (slices.Contains(tables, path.Ext(file)) || !namesAny(text, sources)) {
		s.data.addPhrases(text)
	}
	if len(text) > maxSecretSize || strings.Contains(text, "\x00") {
		return
	}
	if isSource {
		s.learnFile(file, text) // local settings are often code
		return
	}
	s.known.AddShown(text)
	s.known.AddUnnamed(file, text)
}

// namesAny reports whether a text names one of some files. An ignored file that names source is a
// tool's output, such as an old log, and hiding its words would hide the very error.
func namesAny(text string, files map[string]bool) bool {
	for at := range words(text) {
		if files[text[at.Start:at.End]] {
			return true
		}
	}
	return false
}

// public reports whether a word stands in a file that may be shown, or in its path.
func (p *project) public(word string) bool {
	if p.shownWords == nil {
		p.shownWords = vocabulary{}
		p.shownWords.addWords(p.tree.Root())
		for _, file := range p.shown {
			text, _ := p.tree.Read(file)
			p.shownWords.addWords(file + "\n" + text)
		}
	}
	return p.shownWords.has("", word)
}
