package rewrite

import (
	"maps"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/shadow"
)

// A Listing is a statement that takes names from a module.
type Listing struct {
	Whole, Module Span
	// Items are the names, each with any alias.
	Items []Span
	// Head tells the statements that may be joined, such as "import" or "import type".
	Head string
	// More is set if the statement binds something besides its items.
	More bool
}

// Modules is how a language with a module for each file writes its imports.
type Modules struct {
	// Listings returns those of a file, in order.
	Listings func(*Source) []Listing
	// Resolve returns the project's file for a module, as a file writes that, or "".
	Resolve func(tree *shadow.Tree, file, module string) string
	// Name is the reverse. like is how the file names another module, or "".
	Name func(s *Source, file, like string) string
	// Write returns a statement without its line end. head may be "".
	Write func(s *Source, head, module string, items []string) string
	// Qualifier returns what stands before a name of a module, and the statement that this needs, if any.
	Qualifier func(s *Source, module string) (text, statement string)
}

// Rewriter returns the parts of one that are about imports.
func (m Modules) Rewriter(v Versions, d *Draft) Rewriter {
	i := &importer{m, v, d, map[*Source][]Listing{}, map[[2]string]bool{}, map[listed]string{},
		map[string]bool{}}
	return Rewriter{Relocate: i.relocate, Reimport: i.reimport, Borrow: i.borrow, Unimport: i.unimport,
		Imports: func(s Site) bool { return i.listingAt(s.Source, s.At) >= 0 }}
}

type importer struct {
	Modules
	Versions
	draft    *Draft
	listings map[*Source][]Listing
	// done has the names and statements that each file has been given.
	done map[[2]string]bool
	// redirected has the file that each listing has been pointed at.
	redirected map[listed]string
	// outside has the targets that are modules of a dependency, and no files.
	outside map[string]bool
}

// name is Name, for the module of a dependency too. That is quoted as the file's others are.
func (m *importer) name(s *Source, target, like string) string {
	if !m.outside[target] {
		return m.Name(s, target, like)
	}
	for _, l := range m.of(s) {
		if written := s.Of(l.Module); strings.HasPrefix(written, `"`) || strings.HasPrefix(written, "'") {
			return written[:1] + target + written[:1]
		}
	}
	return target
}

type listed struct {
	*Source
	first int
}

func (m *importer) of(s *Source) []Listing {
	if _, read := m.listings[s]; !read {
		m.listings[s] = m.Listings(s)
	}
	return m.listings[s]
}

func (p Span) holds(i int) bool { return p.From <= i && i < p.To }

func (m *importer) listingAt(s *Source, at int) int {
	return slices.IndexFunc(m.of(s), func(l Listing) bool { return l.Whole.holds(at) })
}

func (m *importer) once(s *Source, what string) bool {
	key := [2]string{s.Path, what}
	first := !m.done[key]
	m.done[key] = true
	return first
}

// like returns how a file names one of the project's modules, or "".
func (m *importer) like(s *Source) string {
	for _, l := range m.of(s) {
		if l.Module.From < l.Module.To && m.Resolve(m.Now.Tree, s.Path, s.Of(l.Module)) != "" {
			return s.Of(l.Module)
		}
	}
	return ""
}

func (m *importer) reimport(s *Source, was string, movedTo map[string]string) {
	for _, l := range m.of(s) {
		written := s.Of(l.Module)
		if written == "" {
			continue
		}
		target := m.Resolve(m.Was.Tree, was, written)
		if moved := movedTo[target]; moved != "" {
			target = moved
		}
		if target != "" && m.Now.Tree.Has(target) && m.Resolve(m.Now.Tree, s.Path, written) == "" {
			m.draft.Replace(s, l.Module, m.name(s, target, written))
			m.redirected[listed{s, l.Whole.From}] = target
		}
	}
}

func (m *importer) relocate(s *Source, moves []Move) {
	leaving, qualifiers := map[int]map[int]string{}, map[string]int{}
	for _, move := range moves {
		n := m.listingAt(s, move.At)
		m.outside[move.To] = move.Outside
		switch {
		case n >= 0:
			l := m.of(s)[n]
			item := slices.IndexFunc(l.Items, func(p Span) bool { return p.holds(move.At) })
			if item < 0 || !move.Outside && !m.leadsNowhere(m.Resolve(m.Was.Tree, s.Path, s.Of(l.Module)), move) ||
				m.redirected[listed{s, l.Whole.From}] == move.To {
				continue
			}
			if leaving[n] == nil {
				leaving[n] = map[int]string{}
			}
			leaving[n][item] = move.To
		case s.Selected(move.At):
			m.requalify(s, move, qualifiers)
		case s.Path == move.From && m.once(s, move.Name):
			m.add(s, "", m.name(s, move.To, m.like(s)), []string{move.Name}, -1)
		}
	}
	for _, n := range slices.Sorted(maps.Keys(leaving)) {
		m.moveItems(s, n, leaving[n])
	}
	for _, name := range slices.Sorted(maps.Keys(qualifiers)) {
		m.dropIdle(s, name, qualifiers[name])
	}
}

// leadsNowhere reports whether a file no longer has what has moved: it is the one that did, or passed on all of that.
func (m *importer) leadsNowhere(file string, move Move) bool {
	if file == move.From || file == "" || !m.Now.Tree.Has(move.From) {
		return file == move.From
	}
	through := m.Source(file)
	leads := func(to string) bool {
		return slices.ContainsFunc(m.of(through), func(l Listing) bool {
			return through.Has(l.Whole, "*") && m.Resolve(m.Now.Tree, file, through.Of(l.Module)) == to
		})
	}
	return leads(move.From) && !leads(move.To)
}

// requalify changes what stands before a name, and counts the qualifiers that it takes away.
func (m *importer) requalify(s *Source, move Move, gone map[string]int) {
	old, text := s.Receiver(move.At), ""
	// A module that has been found at its new path needs no other name.
	for _, l := range m.of(s) {
		if s.Has(l.Whole, s.Word(old.From)) && m.redirected[listed{s, l.Whole.From}] == move.To {
			return
		}
	}
	if s.Path != move.To {
		var statement string
		if text, statement = m.Qualifier(s, m.name(s, move.To, m.like(s))); statement != "" && m.once(s, statement) &&
			!strings.Contains(s.Text, statement+"\n") && !strings.Contains(s.Text, statement+"\r") {
			m.insert(s, statement, -1)
		}
	}
	m.draft.Replace(s, Span{old.From, move.At}, text)
	if !strings.HasPrefix(text, s.Word(old.From)+s.Word(old.From+1)) {
		gone[s.Word(old.From)]++
	}
}

// dropIdle removes the import of a module that was named only in some qualifiers.
func (m *importer) dropIdle(s *Source, name string, gone int) {
	var found []int
	for i, t := range s.Tokens {
		if t.Text == name && !s.Is(i-1, ".", "from") {
			found = append(found, i)
		}
	}
	if len(found) != gone+1 {
		return
	}
	if n := m.listingAt(s, found[0]); n >= 0 && len(m.of(s)[n].Items) == 0 {
		m.draft.Remove(s, m.of(s)[n].Whole)
	} else if n >= 0 {
		m.unimport(s, found[:1])
	}
}

func (m *importer) unimport(s *Source, names []int) {
	for n, l := range m.of(s) {
		leaving := map[int]string{}
		for item, p := range l.Items {
			if slices.ContainsFunc(names, p.holds) {
				leaving[item] = s.Path
			}
		}
		if len(leaving) > 0 {
			m.moveItems(s, n, leaving)
		}
	}
}

// moveItems takes some items of a listing from other files. One that the file itself has now only goes.
func (m *importer) moveItems(s *Source, n int, leaving map[int]string) {
	l, byFile := m.of(s)[n], map[string][]string{}
	all := len(leaving) == len(l.Items) && !l.More
	files := slices.Compact(slices.Sorted(maps.Values(leaving)))
	if all && len(files) == 1 && files[0] != s.Path && m.joinable(s, l.Head, m.name(s, files[0], s.Of(l.Module))) < 0 {
		m.draft.Replace(s, l.Module, m.name(s, files[0], s.Of(l.Module)))
		return
	}
	lastKept := -1
	for i, item := range l.Items {
		if file, leaves := leaving[i]; leaves {
			byFile[file] = append(byFile[file], m.draft.Take(s, item))
		} else {
			lastKept = i
		}
	}
	for _, file := range files {
		if file != s.Path {
			m.add(s, l.Head, m.name(s, file, s.Of(l.Module)), byFile[file], n)
		}
	}
	if all {
		m.draft.Remove(s, l.Whole)
		return
	}
	for i, item := range l.Items {
		start, end := s.Bytes(item)
		switch _, leaves := leaving[i]; {
		case !leaves:
		case s.Is(item.To, ",") && strings.TrimSpace(s.Text[s.Tokens[item.To].End():s.Tokens[item.To+1].Start]) != "":
			// Its comment stays.
			rest := strings.TrimLeft(s.Text[s.Tokens[item.To].End():], " \t")
			m.draft.ReplaceBytes(s, start, len(s.Text)-len(rest), "")
		case i < lastKept:
			m.draft.ReplaceBytes(s, start, s.Tokens[l.Items[i+1].From].Start, "")
		case i > 0 && strings.Trim(s.Text[s.Tokens[l.Items[i-1].To-1].End():start], ", \t\r\n") != "":
			m.draft.Remove(s, Span{item.From, s.Find(Span{item.To, l.Whole.To}, "}", ")")})
		case i > 0:
			m.draft.ReplaceBytes(s, s.Tokens[l.Items[i-1].To-1].End(), end, "")
		default:
			m.draft.ReplaceBytes(s, start, end, "")
		}
	}
}

// joinable returns the listing of a module that has a list to add to, or -1.
func (m *importer) joinable(s *Source, head, module string) int {
	return slices.IndexFunc(m.of(s), func(l Listing) bool {
		return l.Head == head && s.Of(l.Module) == module && len(l.Items) > 0 && s.Is(l.Items[0].From-1, "{", "(", "import")
	})
}

// add imports some items, after a listing or with -1 after the last at the top.
func (m *importer) add(s *Source, head, module string, items []string, after int) {
	if n := m.joinable(s, head, module); n >= 0 {
		own := m.of(s)[n].Items
		last, gap := own[len(own)-1], " "
		if s.StartsLine(last.From) {
			gap = "\n" + s.Indent(last.From)
		}
		m.draft.Wrap(s, Span{own[0].From - 1, last.To}, "", ","+gap+strings.Join(items, ","+gap))
		return
	}
	m.insert(s, m.Write(s, head, module, items), after)
}

func (m *importer) insert(s *Source, statement string, after int) {
	all := m.of(s)
	if after < 0 && len(all) > 0 && s.Indent(all[0].Whole.From) == "" {
		for after = 0; after+1 < len(all) && all[after+1].Whole.From == all[after].Whole.To; {
			after++
		}
	}
	if after >= 0 {
		m.draft.Below(s, all[after].Whole, s.Indent(all[after].Whole.From)+statement+"\n")
		return
	}
	// A docstring, a directive and an attribute of the module stay first.
	first := 0
	for s.Is(first, "#") && s.Is(first+1, "!") && s.Is(first+2, "[") {
		first = s.Next(first + 2)
	}
	if first > 0 {
		m.draft.Below(s, Span{0, first}, "\n"+statement+"\n")
	} else if s.Tokens[0].Kind == lex.String || s.Is(0, "#") {
		m.draft.Below(s, Span{0, 1}, "\n"+statement+"\n")
	} else {
		start := s.CommentsAbove(0)
		m.draft.ReplaceBytes(s, start, start, statement+"\n\n")
	}
}

// CommentsAbove returns the offset of the comment lines that stand right above a token's line, or else of that.
func (s *Source) CommentsAbove(i int) int {
	start, floor := s.LineStart(i), 0
	if i > 0 {
		floor = s.LineEnd(i - 1)
	}
	for start > floor {
		above := strings.LastIndexByte(s.Text[:start-1], '\n') + 1
		line := strings.TrimSpace(s.Text[above:start])
		if line == "" || above < floor || above == 0 && !strings.HasPrefix(line, "/") || strings.HasPrefix(line, "//!") {
			break
		}
		start = above
	}
	return start
}

// declarers are the words that declare something for other files to import.
var declarers = strings.Fields("type interface class enum const function struct trait def fn")

func (m *importer) borrow(s *Source, name string, from *Source) {
	if s.Has(Span{0, len(s.Tokens)}, name) || !m.once(s, name) {
		return
	}
	for _, l := range m.of(from) {
		for _, item := range l.Items {
			if from.Word(item.To-1) != name {
				continue
			}
			module := from.Of(l.Module)
			if file := m.Resolve(m.Now.Tree, from.Path, module); file != "" {
				module = m.name(s, file, module)
			}
			m.add(s, l.Head, module, []string{from.Of(item)}, -1)
			return
		}
	}
	for i, t := range from.Tokens {
		if t.Text == name && from.Is(i-1, declarers...) && from.Indent(i) == "" {
			if from.Is(i-1, "type", "interface") && s.Syntax.BareText {
				name = "type " + name
			}
			m.add(s, "", m.name(s, from.Path, m.like(s)), []string{name}, -1)
			return
		}
	}
}
