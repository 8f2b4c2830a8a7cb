package node

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// A statement is one import, as a match of importStatement.
type statement struct {
	text string
	at   []int
}

func statementAt(text string, offset int) (statement, bool) {
	for _, at := range importsIn(text) {
		if at[0] <= offset && offset < at[1] {
			return statement{text, at}, true
		}
	}
	return statement{}, false
}

func (s statement) typeOnly() bool { return s.at[2] >= 0 }
func (s statement) clause() string { return s.text[s.at[4]:s.at[5]] }
func (s statement) module() string { return s.text[s.at[8]:s.at[9]] }

// parts returns the ranges in the file of what binds each name.
func (s statement) parts() (all [][2]int) {
	for _, part := range clausePart.FindAllStringSubmatchIndex(s.clause(), -1) {
		all = append(all, [2]int{s.at[4] + part[0], s.at[4] + part[3]})
	}
	return all
}

var (
	needsType = regexp.MustCompile(`must be imported using a type-only import`)
	needsCode = regexp.MustCompile(`^'([\pL\d_$]+)' cannot be used as a value because it was imported using 'import type'`)
)

// markTypes adds "type" to the imports that need it: to the statement if all of its names do, and else to each.
func markTypes(sites []*rules.Site) {
	sites = slices.DeleteFunc(slices.Clone(sites), func(site *rules.Site) bool { return !needsType.MatchString(site.Problem.Message) })
	marked := map[*rules.File][]int{}
	for _, site := range sites {
		marked[site.File] = append(marked[site.File], site.Problem.Start)
	}
	for _, site := range sites {
		s, ok := statementAt(site.Text, site.Problem.Start)
		if !ok {
			continue
		}
		parts, at := s.parts(), site.Problem.Start
		if !slices.ContainsFunc(parts, func(part [2]int) bool { return !slices.Contains(marked[site.File], part[0]) }) {
			if at != parts[0][0] {
				continue // the move for the first cures all
			}
			at = s.at[4]
		}
		move := site.Replace("import "+syntax.First(site.Text[site.Problem.Start:]).Text+" as a type", at, at, "type ")
		move.Cost = rules.ToolCost
		site.Moves = append(site.Moves, move)
	}
}

// unmarkMoves takes "type" from the import of a name that is used as a value. The statement's other names keep it.
func unmarkMoves(site *rules.Site) []rules.Move {
	m := needsCode.FindStringSubmatch(site.Problem.Message)
	if m == nil {
		return nil
	}
	own := site.Corpus().Bindings(site.File)
	i := slices.IndexFunc(own, func(b rules.Binding) bool { return b.Name == m[1] && b.Module != "" })
	if i < 0 {
		return nil
	}
	s, _ := statementAt(site.Text, own[i].At)
	var edits []patch.Edit
	if s.typeOnly() {
		edits = append(edits, patch.Edit{Start: s.at[2], End: s.at[3]})
	}
	for _, part := range s.parts() {
		switch used := part[0] <= own[i].At && own[i].At < part[1]; {
		case used && !s.typeOnly():
			edits = append(edits, patch.Edit{Start: part[0], End: part[0] + len("type ")})
		case !used && s.typeOnly():
			edits = append(edits, patch.Edit{Start: part[0], End: part[0], New: "type "})
		}
	}
	return []rules.Move{site.Move("import "+m[1]+" as a value", edits...)}
}

var noDefault = regexp.MustCompile(`has no default export|["']default["'] is not exported|Export default doesn't exist|export named 'default'`)

// formMoves imports by name what was imported as the default, and the reverse, where the module calls it so.
func formMoves(site *rules.Site) []rules.Move {
	p := site.Problem
	lacksDefault := noDefault.MatchString(p.Message)
	if !lacksDefault && p.Category != problem.UnknownMember {
		return nil
	}
	s, ok := statementAt(site.Text, p.Start)
	if !ok || strings.ContainsAny(s.clause(), "*/") {
		return nil
	}
	whole, named, _ := strings.Cut(s.clause(), "{")
	whole = strings.Trim(whole, ", \t\r\n")
	items := strings.FieldsFunc(strings.TrimSuffix(named, "}"), func(r rune) bool { return r == ',' })
	items = slices.DeleteFunc(items, func(item string) bool { return strings.TrimSpace(item) == "" })
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	name, i := whole, slices.Index(items, p.Symbol)
	switch {
	case lacksDefault && whole != "":
		whole, items = "", append([]string{whole}, items...)
	case whole == "" && i >= 0 && exportsAsDefault(site, s.module(), p.Symbol):
		name, whole, items = p.Symbol, p.Symbol, slices.Delete(items, i, i+1)
	default:
		return nil
	}
	clause := whole
	if len(items) > 0 {
		clause = strings.TrimPrefix(whole+", { "+strings.Join(items, ", ")+" }", ", ")
	}
	move := site.Replace("import "+name+" by its name", s.at[4], s.at[5], clause)
	if whole != "" {
		move.Title = "import " + name + " as the default"
	}
	move.Cost = 2 * rules.ToolCost
	return []rules.Move{move}
}

// exportsAsDefault reports whether a name is that of a module's default export, and so no export that is yet to come.
// It is if the module declares it so, another file imports it so, or it is the module's own.
func exportsAsDefault(site *rules.Site, specifier, name string) bool {
	l := layoutOf(site)
	file := l.resolve(site.Path, specifier)
	return slices.ContainsFunc(site.Corpus().Bound(name, site.File), func(b rules.Binding) bool {
		same := b.Module == "" && b.File.Path == file || b.Module != "" && module(l, b.File.Path, b.Module) == module(l, site.Path, specifier)
		return b.Item == name && same
	}) || strings.EqualFold(componentName(path.Base(specifier)), name)
}
