package node

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// A strayPath is an import's path that leads to no file.
type strayPath struct {
	*layout
	site *rules.Site
	// head is the dots or the alias with which it starts, and tail the rest. at is the offset of the head.
	head, tail string
	at         int
}

var pathHead = regexp.MustCompile(`^((\.\.?/)+|[@~#$][\w-]*/|/)?`)

// pathMoves leads an import to a file of the project: by another extension, by respelling
// one part of its path or, where neither does, from another start.
func pathMoves(site *rules.Site) []rules.Move {
	specifier := site.Problem.Symbol
	if site.Problem.Category != problem.UnknownModule {
		return nil
	} else if specifier == "" && site.Problem.Start < len(site.Text) {
		specifier = strings.Trim(syntax.First(site.Text[site.Problem.Start:]).Text, `"'`)
	}
	found := regexp.MustCompile(`["']` + regexp.QuoteMeta(specifier) + `["'?]`).FindStringIndex(site.Text)
	if found == nil {
		return nil
	}
	p := strayPath{layout: layoutOf(site), site: site, head: pathHead.FindString(specifier), at: found[0] + 1}
	if p.tail = specifier[len(p.head):]; p.listed(specifier) {
		return nil
	}
	if moves := p.endings(); len(moves) > 0 {
		return moves
	}
	if moves := p.respellings(); len(moves) > 0 {
		return moves
	}
	return p.starts()
}

// leadsTo reports whether a tail names a file from the path's start. From an unknown alias, any folder may be that.
func (p strayPath) leadsTo(tail, file string) bool {
	if target, known := p.target(p.site.Path, p.head+tail); known {
		return slices.Contains(spellings(file), target)
	}
	_, ends := folderBefore(file, tail)
	return ends && p.head != ""
}

func (p strayPath) replace(meant string) rules.Move {
	typed := p.head + p.tail
	return p.site.Replace(typed+" → "+meant, p.at, p.at+len(typed), meant)
}

// endings gives the path the extension of the file that is there, or none if that is a script.
func (p strayPath) endings() (moves []rules.Move) {
	bare := p.tail
	if isScript(bare) || isComponent(bare) || isStyle(bare) {
		bare = stem(bare)
	}
	for _, ending := range slices.Concat([]string{""}, componentExtensions, styleExtensions, []string{".json"}) {
		tail := bare + ending
		// A style is no other name for a script, nor the reverse.
		if path.Ext(p.tail) != "" && isStyle(tail) != isStyle(p.tail) || !p.exists(tail) {
			continue
		}
		if ending == "" {
			tail += writtenExtension(p.site.Corpus())
		}
		if tail != p.tail {
			moves = append(moves, p.replace(p.head+tail))
			if isStyle(tail) != strings.HasSuffix(strings.TrimRight(p.site.Text[:p.at-1], " "), "import") {
				moves[len(moves)-1].Cost = spell.Keystroke
			}
		}
	}
	return moves
}

var styleExtensions = []string{".css", ".scss", ".less"}

func isStyle(file string) bool { return slices.Contains(styleExtensions, path.Ext(file)) }

func (p strayPath) exists(tail string) bool {
	return slices.ContainsFunc(p.named[path.Base(tail)], func(file string) bool { return p.leadsTo(tail, file) })
}

// respellings changes one word of the path, where that makes it lead to a file.
func (p strayPath) respellings() (moves []rules.Move) {
	words := map[string]bool{}
	for name, files := range p.named {
		for _, word := range pathWord.FindAllString(name+"/"+path.Dir(files[0]), -1) {
			words[word] = true
		}
	}
	for head := range p.aliases {
		words[strings.TrimLeft(head, "@~#$")] = true
	}
	specifier, known := p.head+p.tail, slices.Collect(maps.Keys(words))
	for _, at := range pathWord.FindAllStringIndex(specifier, -1) {
		for _, move := range p.site.Respellings(specifier[at[0]:at[1]], p.at+at[0], known) {
			meant := specifier[:at[0]] + move.Meant + specifier[at[1]:]
			inTail := at[0] >= len(p.head)
			if inTail && p.exists(meant[len(p.head):]) || !inTail && p.resolve(p.site.Path, meant) != "" {
				moves = append(moves, move)
			}
		}
	}
	return moves
}

var pathWord = regexp.MustCompile(`[\pL\d_-]+`)

// starts finds the files whose paths end as this one does, and names them as the project would.
func (p strayPath) starts() (moves []rules.Move) {
	tails := []string{p.tail}
	if _, rest, _ := strings.Cut(p.tail, "/"); p.head == "" && rest == "" {
		return nil // it is the name of a package
	} else if p.head == "" {
		tails = append(tails, rest) // its first part may be another project's alias
	}
	for _, tail := range tails {
		for _, file := range p.named[path.Base(tail)] {
			dir, ends := folderBefore(file, tail)
			if !ends || file == p.site.Path {
				continue
			}
			meant := p.byAlias(p.site.Path, path.Join(dir, tail))
			if strings.HasPrefix(p.head, ".") {
				meant = relative(p.site.Path, path.Join(dir, tail))
			}
			move := p.replace(meant)
			if !p.onlyStartsWrongly(dir, tail) {
				move = doubted(move, "%s may be meant for %s, or for a file that is not written yet.", p.head+p.tail, file)
			}
			if meant != p.head+p.tail {
				moves = append(moves, move)
			}
		}
		if len(moves) > 0 {
			break
		}
	}
	return moves
}

// onlyStartsWrongly reports whether a tail that leads to a file from a folder is evidence enough. It must name more
// than the file, and the folder must be one that holds the importer, as that of an alias or of some "../" does.
func (p strayPath) onlyStartsWrongly(dir, tail string) bool {
	head, _, _ := strings.Cut(p.head+p.tail, "/")
	ofPackage := p.head == "" && tail != p.tail && head != path.Base(dir)
	return (strings.Contains(tail, "/") || !strings.HasPrefix(p.head, ".")) && !ofPackage &&
		under(path.Join(dir, "_"), p.site.Path)
}
