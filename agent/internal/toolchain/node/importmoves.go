package node

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

var (
	importStatement = regexp.MustCompile(`(?m)^[ \t]*import\s+(type\s+)?([^"';]+?)\s+from\s*(["'])([^"'\n]+)["'](;?).*\n?`)
	// exported matches a declaration that exports a name. Its first group is set for a type.
	exported = regexp.MustCompile(`(?m)^export\s+(?:async\s+|abstract\s+|declare\s+)?` +
		`(?:(type|interface)|function\*?|class|enum|const|let|var)\s+([\pL\d_$]+)`)
	exportedAsDefault = regexp.MustCompile(
		`(?m)^export\s+default\s+(?:(?:async\s+)?(?:function\*?|class)\s+([\pL\d_$]+)|(?:[\w.]+\()*([\pL_$][\pL\d_$]*)\)*;?\s*$)`)
	moduleSyntax = regexp.MustCompile(`(?m)^(import|export)\s`)
	// preamble matches what stays above a script's imports.
	preamble = regexp.MustCompile(`^\x{feff}?(#!.*\n)?(\s*["']use \w+["'].*\n(\r?\n)?)*`)
)

// importsIn returns the matches of importStatement in a text, which may start with a BOM.
func importsIn(text string) [][]int {
	code := strings.TrimPrefix(text, lines.BOM)
	return importStatement.FindAllStringSubmatchIndex(strings.Repeat("\n", len(text)-len(code))+code, -1)
}

// importCost is that of an import with no evidence for its module. It is below that of a respelling.
const importCost = -2

// bindings are what a file imports and exports. The item is the clause that imports just that name.
func bindings(f *rules.File) (all []rules.Binding) {
	for _, m := range importsIn(f.Text) {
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
		} else if isComponent(f.Path) {
			continue // it is a property
		}
		all = append(all, b)
	}
	if name := componentName(path.Base(f.Path)); isComponent(f.Path) {
		all = append(all, rules.Binding{Name: name, Item: name, File: f})
	} else if m := exportedAsDefault.FindStringSubmatch(f.Text); m != nil {
		all = append(all, rules.Binding{Name: m[1] + m[2], Item: m[1] + m[2], File: f})
	}
	return all
}

// componentName is what markup calls the component in a file: UserCard for user-card.vue.
func componentName(base string) (name string) {
	for _, word := range strings.FieldsFunc(stem(base), func(r rune) bool { return !lex.IsName(r) }) {
		letters := []rune(word)
		name += string(unicode.ToUpper(letters[0])) + string(letters[1:])
	}
	return name
}

// importMoves imports a name as another file does, or from the one that declares it.
func importMoves(site *rules.Site, b rules.Binding) (moves []rules.Move) {
	c, l := site.Corpus(), layoutOf(site)
	offer := func(clause, from string, cost int) {
		if move, ok := addImport(site, clause, from); ok {
			move.Cost = cost - evidence(site, from)
			moves = append(moves, move)
		}
	}
	if b.Module != "" {
		from := b.Module
		if target, own := l.target(b.File.Path, from); own && (strings.HasPrefix(from, ".") || under(site.Path, target)) {
			from = l.specifier(site.Path, target)
		}
		cost := importCost
		if slices.ContainsFunc(site.Moves, func(m rules.Move) bool { return m.FromTool && m.Module != "" }) {
			cost = rules.ToolCost - 1 // the project's own way is better than any that TypeScript has found
		}
		offer(b.Item, from, cost)
		return moves
	}
	target := b.File.Path
	switch ending := writtenExtension(c); {
	case !isScript(target):
	case ending != "":
		target = stem(target) + ending
	case strings.Contains(path.Ext(target), "ts"):
		target = spellings(target)[0]
	}
	from := l.specifier(site.Path, target)
	clause, isType := strings.CutPrefix(b.Item, "type ")
	if isType && marksTypes(c) {
		clause = b.Item
	} else if isType {
		offer(b.Item, from, importCost+1) // the settings may demand it
	}
	offer(clause, from, importCost)
	return moves
}

// addImport adds a name to the file's import from a module, or writes one after its last, and in its manner.
func addImport(site *rules.Site, clause, from string) (rules.Move, bool) {
	scripts := lex.Scripts(site.Text)
	if len(scripts) == 0 || !isComponent(site.Path) && !moduleSyntax.MatchString(site.Text) {
		return rules.Move{}, false
	}
	// The markup sees what the last script declares.
	script := scripts[len(scripts)-1]
	if i := slices.IndexFunc(scripts, func(s [2]int) bool { return s[0] <= site.Name.Start && site.Name.Start < s[1] }); i >= 0 {
		script = scripts[i]
	}
	c, l, text := site.Corpus(), layoutOf(site), site.Text[script[0]:script[1]]
	quote, end := importManner(c)
	at, indent := script[0]+len(preamble.FindString(text)), ""
	if blank := len(text) - len(strings.TrimLeft(text, " \t\r\n")); isComponent(site.Path) {
		at = script[0] + strings.LastIndexByte(text[:blank], '\n') + 1
		indent = lines.Indent(site.Text[at:])
	}
	line := "import " + clause + " from " + quote + from + quote + end
	var edit patch.Edit
	for _, own := range c.Bindings(site.File) {
		if own.Module == "" || own.Start < script[0] || own.Start > script[1] || lines.Indent(site.Text[own.Start:]) != indent {
			continue
		}
		if at = own.End; edit.New == "" && module(l, site.Path, own.Module) == module(l, site.Path, from) {
			s, _ := statementAt(site.Text, own.At)
			edit = s.adding(clause)
		}
	}
	if edit.New == "" {
		edit = patch.Edit{Start: at, End: at, New: indent + line + "\n"}
	}
	move := site.Move("add "+line, edit)
	move.Module = from
	return move, true
}

// importManner returns the quote and the ending of the nearest import.
func importManner(c *rules.Corpus) (quote, end string) {
	for _, f := range c.Files {
		if m := importStatement.FindStringSubmatch(f.Text); m != nil {
			return m[3], m[5]
		}
	}
	return `"`, ";"
}

// adding returns the edit that makes a statement's list import one more name, if that can go there.
func (s statement) adding(clause string) patch.Edit {
	list, isType := strings.CutPrefix(clause, "type ")
	item, named := strings.CutPrefix(strings.TrimSuffix(list, " }"), "{ ")
	if bare, marked := strings.CutPrefix(item, "type "); marked {
		item, isType = bare, true
	}
	parts := s.parts()
	if !named || !strings.HasSuffix(s.clause(), "}") || strings.Contains(s.clause(), "/") || s.typeOnly() && !isType {
		return patch.Edit{}
	} else if isType && !s.typeOnly() {
		item = "type " + item
	}
	last, gap := parts[len(parts)-1], " "
	if line := strings.LastIndexByte(s.text[:last[0]], '\n'); line > s.at[4] {
		gap = "\n" + lines.Indent(s.text[line+1:])
	}
	return patch.Edit{Start: last[1], End: last[1], New: "," + gap + item}
}
