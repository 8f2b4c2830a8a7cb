package node

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
)

var (
	undefined       = regexp.MustCompile(`Cannot find name|is not defined`)
	importStatement = regexp.MustCompile(`(?m)^import\s+(type\s+)?([^"';]+?)\s+from\s*(["'])([^"'\n]+)["'](;?).*\n?`)
	moduleSyntax    = regexp.MustCompile(`(?m)^(import|export)\s`)
)

// importCost is that of an import with no evidence for its module. It is below that of a respelling.
const importCost = -2

// importMoves respells a relative path, removes an unused import, or imports a name that is not defined.
// The language service does the last better, but TypeScript 7 and plain JavaScript have none.
func importMoves(site rules.Site) (moves []rules.Move) {
	if m := missingImport.FindStringSubmatch(site.Problem.Message); m != nil {
		return pathMoves(site, m[1])
	}
	if unused := unusedMoves(site); unused != nil {
		return unused
	}
	name := site.Name.Text
	if name == "" || !undefined.MatchString(site.Problem.Message) || !moduleSyntax.MatchString(site.Text) {
		return nil
	}
	at, quote, end := 0, `"`, ";"
	if strings.HasPrefix(site.Text, "#!") {
		at = strings.IndexByte(site.Text, '\n') + 1
	}
	for _, m := range importStatement.FindAllStringSubmatchIndex(site.Text, -1) {
		at, quote, end = m[1], site.Text[m[6]:m[7]], site.Text[m[10]:m[11]]
	}
	offer := func(clause, from string, cost int) {
		line := "import " + clause + " from " + quote + from + quote + end
		moves = append(moves, rules.Move{Title: "add " + line, Edits: []patch.Edit{{Start: at, End: at, New: line + "\n"}}, Cost: cost})
	}
	exported := exporter(name)
	for _, f := range site.Corpus().Files[1:] {
		for _, m := range importStatement.FindAllStringSubmatch(f.Text, -1) {
			if clause := clauseFor(m[2], name); clause != "" && strings.HasPrefix(m[4], ".") {
				from := relative(site.Problem.Path, path.Join(path.Dir(f.Path), m[4]))
				offer(m[1]+clause, from, importCost-evidence(site.Corpus(), site.Problem.Path, name, from))
			} else if clause != "" {
				offer(m[1]+clause, m[4], importCost-2)
			}
		}
		if m := exported.FindStringSubmatch(f.Text); m != nil {
			clause, target := "{ "+name+" }", f.Path
			if m[1] != "" && markedTypes(site.Corpus())[name] {
				clause = "type " + clause
			}
			if strings.Contains(path.Ext(target), "ts") {
				if target = stem(target); writesJS(site.Corpus()) {
					target += ".js"
				}
			}
			from := relative(site.Problem.Path, target)
			offer(clause, from, importCost-evidence(site.Corpus(), site.Problem.Path, name, from))
			if m[1] != "" && !strings.HasPrefix(clause, "type ") {
				offer("type "+clause, from, importCost+1) // the settings may demand it
			}
		}
	}
	return moves
}

// clauseFor returns the part of an import's clause that binds a name, or nothing.
func clauseFor(clause, name string) string {
	plain, braced, _ := strings.Cut(strings.TrimSuffix(clause, "}"), "{")
	for i, list := range []string{plain, braced} {
		for item := range strings.SplitSeq(list, ",") {
			if item = strings.TrimSpace(item); item != name && !strings.HasSuffix(item, " "+name) {
				continue
			} else if i == 0 {
				return item
			}
			return "{ " + item + " }"
		}
	}
	return ""
}

func stem(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

func relative(from, target string) string {
	rel, _ := filepath.Rel(path.Dir(from), target) // both are relative to the project
	if rel = filepath.ToSlash(rel); !strings.HasPrefix(rel, "../") {
		return "./" + rel
	}
	return rel
}

// pathMoves respells each part of a relative path as one of the project's files or folders.
func pathMoves(site rules.Site, specifier string) (moves []rules.Move) {
	found := regexp.MustCompile(`["']` + regexp.QuoteMeta(specifier) + `["']`).FindStringIndex(site.Text)
	if found == nil || !strings.HasPrefix(specifier, ".") {
		return nil
	}
	var names []string
	for _, f := range site.Corpus().Files[1:] {
		names = append(names, strings.Split(stem(f.Path), "/")...)
	}
	at := found[0] + 1
	if slices.Contains(extensions, path.Ext(specifier)) {
		specifier = stem(specifier)
	}
	for part := range strings.SplitSeq(specifier, "/") {
		if strings.Trim(part, ".") != "" && !slices.Contains(names, part) {
			moves = append(moves, rules.Respellings(part, at, names)...)
		}
		at += len(part) + 1
	}
	return moves
}
