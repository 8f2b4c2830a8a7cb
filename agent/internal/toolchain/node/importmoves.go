package node

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/problem"
)

var (
	importStatement = regexp.MustCompile(`(?m)^import\s+(type\s+)?([^"';]+?)\s+from\s*(["'])([^"'\n]+)["'](;?).*\n?`)
	// exported matches a declaration that exports a name. Its first group is set for a type.
	exported = regexp.MustCompile(`(?m)^export\s+(?:async\s+|abstract\s+|declare\s+)?` +
		`(?:(type|interface)|function\*?|class|enum|const|let|var)\s+([\pL\d_$]+)`)
	moduleSyntax = regexp.MustCompile(`(?m)^(import|export)\s`)
)

// importCost is that of an import with no evidence for its module. It is below that of a respelling.
const importCost = -2

// bindings are what a file imports and exports. The item is the clause that imports just that name.
func bindings(f *rules.File) (all []rules.Binding) {
	for _, m := range importStatement.FindAllStringSubmatchIndex(f.Text, -1) {
		clause := f.Text[m[4]:m[5]]
		for _, part := range clausePart.FindAllStringSubmatchIndex(clause, -1) {
			item := clause[part[0]:part[3]]
			if strings.Contains(clause[:part[0]], "{") {
				item = "{ " + item + " }"
			}
			if m[2] >= 0 {
				item = "type " + item
			}
			all = append(all, rules.Binding{Name: clause[part[2]:part[3]], Module: f.Text[m[8]:m[9]], Item: item,
				File: f, At: m[4] + part[2], Start: m[0], End: m[1]})
		}
	}
	for _, m := range exported.FindAllStringSubmatch(f.Text, -1) {
		b := rules.Binding{Name: m[2], Item: "{ " + m[2] + " }", File: f}
		if m[1] != "" {
			b.Item = "type " + b.Item
		}
		all = append(all, b)
	}
	return all
}

// importMoves writes an import after the file's last one, and in its manner.
// The language service does that better, but TypeScript 7 and plain JavaScript have none.
func importMoves(site *rules.Site, b rules.Binding) (moves []rules.Move) {
	if !moduleSyntax.MatchString(site.Text) {
		return nil
	}
	c, at, quote, end := site.Corpus(), 0, `"`, ";"
	if strings.HasPrefix(site.Text, "#!") {
		at = strings.IndexByte(site.Text, '\n') + 1
	}
	for _, own := range slices.Backward(c.Bindings(site.File)) {
		if m := importStatement.FindStringSubmatch(site.Text[own.Start:own.End]); m != nil {
			at, quote, end = own.End, m[3], m[5]
			break
		}
	}
	offer := func(clause, from string, cost int) {
		line := "import " + clause + " from " + quote + from + quote + end
		move := site.Replace("add "+line, at, at, line+"\n")
		move.Cost, move.Module = cost, from
		moves = append(moves, move)
	}
	switch {
	case strings.HasPrefix(b.Module, "."):
		from := relative(site.Path, path.Join(path.Dir(b.File.Path), b.Module))
		offer(b.Item, from, importCost-evidence(site, from))
	case b.Module != "":
		offer(b.Item, b.Module, importCost-2)
	default:
		target := b.File.Path
		if strings.Contains(path.Ext(target), "ts") {
			target = stem(target) + writtenExtension(c)
		}
		from := relative(site.Path, target)
		clause, isType := strings.CutPrefix(b.Item, "type ")
		if isType && marksTypes(c) {
			clause = b.Item
		} else if isType {
			offer(b.Item, from, importCost+1) // the settings may demand it
		}
		offer(clause, from, importCost-evidence(site, from))
	}
	return moves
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
func pathMoves(site *rules.Site) (moves []rules.Move) {
	specifier := site.Problem.Symbol
	if site.Problem.Category != problem.UnknownModule || !strings.HasPrefix(specifier, ".") {
		return nil
	}
	found := regexp.MustCompile(`["']` + regexp.QuoteMeta(specifier) + `["']`).FindStringIndex(site.Text)
	if found == nil {
		return nil
	}
	names := site.Corpus().Modules()
	at := found[0] + 1
	if slices.Contains(extensions, path.Ext(specifier)) {
		specifier = stem(specifier)
	}
	for part := range strings.SplitSeq(specifier, "/") {
		if strings.Trim(part, ".") != "" && !slices.Contains(names, part) {
			moves = append(moves, site.Respellings(part, at, names)...)
		}
		at += len(part) + 1
	}
	return moves
}
