package node

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// honestFixes are the language service's fixes that neither silence an error, nor stub or delete code.
var honestFixes = []string{"import", "spelling", "addMissingAwaitToInitializer", "addMissingAwait", "addMissingAsync",
	"fixAwaitInSyncFunction",
	"fixConvertConstToLet", "forgottenThisPropertyAccess", "convertToTypeOnlyExport",
	"addMissingNewOperator", "fixMissingCallParentheses", "fixOverrideModifier", "extendsInterfaceBecomesImplements",
	"classSuperMustPrecedeThisAccess", "fixImportNonExportedMember", "fixReturnTypeInAsyncFunction"}

type codeFix struct {
	Kind, Title string
	Edits       []textEdit
}

type textEdit struct {
	File, Text string
	Start, End position
}

func (e textEdit) of(text string) patch.Edit {
	at := func(p position) int { return lines.Offset(text, p.Line+1, p.Character+1, lines.UTF16) }
	return patch.Edit{Start: at(e.Start), End: at(e.End), New: e.Text}
}

// A question is a problem as TypeScript is asked about it. For a component, it is in a script made for the purpose.
type question struct {
	position
	Probe  string `json:"probe,omitempty"`
	Length int    `json:"length"`
	Code   int    `json:"code"`
	AsType bool   `json:"asType"`
}

// cannotFindName has only imports for fixes, which are the same for each use in a file.
const cannotFindName = "TS2304"

// codeFixes asks the project's own TypeScript about the compiler's errors, all in one run.
func codeFixes(ctx context.Context, project *rules.Project, sites []*rules.Site) (sift func()) {
	markTypes(sites)
	var asked [][]*rules.Site
	index := map[[2]string]int{}
	for _, site := range sites {
		// Vue takes a name in a template for a member of the component.
		if p := &site.Problem; p.Category == problem.UnknownMember && path.Ext(p.Path) == ".vue" &&
			strings.HasPrefix(p.Message, "Property ") && !rules.Selected(site.Tokens, site.Index(p.Start)) {
			p.Category = problem.UndefinedName
		}
		p, key := site.Problem, [2]string{site.Path, site.Problem.Symbol}
		i, again := index[key]
		switch {
		// Of a member, the service knows no more than the compiler has suggested.
		case p.Category == problem.UnknownMember && len(p.Fixes) > 0, rules.Unparsed(p):
		case isComponent(p.Path) && (p.Category != problem.UndefinedName || site.Name.Text == ""):
		case !isComponent(p.Path) && !strings.HasPrefix(p.Code, "TS"):
		case !isComponent(p.Path) && p.Code != cannotFindName:
			asked = append(asked, []*rules.Site{site})
		case again:
			asked[i] = append(asked[i], site)
		default:
			index[key], asked = len(asked), append(asked, []*rules.Site{site})
		}
	}
	if len(asked) == 0 {
		return func() {}
	}
	marks := sync.OnceValue(func() bool { return marksTypes(project.Corpus()) })
	// Without the service there are only fewer rules.
	_ = project.InShadow(ctx, ".", func(ctx context.Context, s *check.Session) error {
		var questions []question
		for _, alike := range asked {
			site, p := alike[0], alike[0].Problem
			start, _ := lines.Span(site.Text, p.Line)
			q := question{position: position{s.Path(p.Path), p.Line - 1, units(site.Text[start:p.Start])},
				Length: units(site.Text[p.Start:p.End]), Code: number(strings.TrimPrefix(p.Code, "TS"))}
			if isComponent(p.Path) {
				q = probe(site, q.File)
			}
			if p.Category == problem.UndefinedName {
				q.AsType = slices.ContainsFunc(site.Corpus().Bound(p.Symbol, site.File), exportsType) && marks()
			}
			questions = append(questions, q)
		}
		var answers [][]codeFix
		_, err := ask(ctx, s, "fixes.cjs", questions, &answers)
		for i, fixes := range answers[:min(len(answers), len(asked))] {
			for _, fix := range fixes {
				if move, ok := fix.move(s, asked[i][0], questions[i].Probe); ok {
					for _, site := range asked[i] {
						site.Moves = append(site.Moves, move)
					}
				}
			}
		}
		return err
	})
	return func() {}
}

// probe asks where a component's unknown name can be imported from. The script loads what the component does.
func probe(site *rules.Site, file string) question {
	name, lead := site.Name.Text, ""
	if before := site.Index(site.Name.Start) - 1; unicode.IsUpper(rune(name[0])) && before > 0 &&
		slices.Contains([]string{":", "as", "extends", "|", "<"}, site.Tokens[before].Text) &&
		!strings.ContainsAny(site.Text[site.Name.End():min(site.Name.End()+1, len(site.Text))], "(.") &&
		slices.ContainsFunc(lex.Scripts(site.Text), func(s [2]int) bool { return s[0] <= site.Name.Start && site.Name.Start < s[1] }) {
		lead = "let _: "
	}
	script := lead + name + ";\n"
	for _, specifier := range append(specifiers(site.Corpus(), site.File), path.Ext(site.Path)[1:]) {
		script += "import " + strconv.Quote(specifier) + ";\n"
	}
	return question{position{file, 0, len(lead)}, script, units(name), number(cannotFindName[2:]), false}
}

// move fails for a fix that is not honest, or reaches outside the project's files.
func (fix codeFix) move(s *check.Session, site *rules.Site, probe string) (rules.Move, bool) {
	rank := slices.Index(honestFixes, fix.Kind)
	if rank < 0 || len(fix.Edits) == 0 {
		return rules.Move{}, false
	}
	// An import is written as the project writes them. TypeScript knows neither its aliases nor a component.
	if b, ok := fix.imported(site.Name.Text, cmp.Or(probe, site.Text)); ok && site.Problem.Category == problem.UndefinedName {
		l, from := layoutOf(site), b.Module
		if target, own := l.target(site.Path, from); own && len(l.aliases) > 0 {
			from = l.specifier(site.Path, target)
		}
		if move, ok := addImport(site, b.Item, from); ok {
			move.Cost, move.FromTool = rules.ToolCost-evidence(site, from), true
			return move, true
		}
	}
	edits := patch.Edits{}
	for _, e := range fix.Edits {
		file, ok := s.Resolve(e.File)
		if !ok {
			return rules.Move{}, false
		}
		edits[file] = append(edits[file], e.of(s.Text(file)))
	}
	move, ok := rules.ToolMove(site.Problem, problem.Fix{Title: fix.Title, Edits: edits}, rank, s.Text)
	if strings.HasPrefix(fix.Kind, "addMissingAwait") {
		move.Concern = awaitDoubt(site.File, edits[site.Path])
	}
	move.Concern = cmp.Or(move.Concern, keywordDoubt(site))
	return move, ok
}

// imported returns how a script imports a name once a fix is made.
func (fix codeFix) imported(name, script string) (rules.Binding, bool) {
	var edits []patch.Edit
	for _, e := range fix.Edits {
		edits = append(edits, e.of(script))
	}
	after, _ := patch.Apply(script, edits) // edits that overlap import nothing
	for _, b := range bindings(&rules.File{Text: after}) {
		if b.Name == name && b.Module != "" && fix.Kind == "import" {
			return b, true
		}
	}
	return rules.Binding{}, false
}

// units measures text as TypeScript does.
func units(text string) int { return len(utf16.Encode([]rune(strings.TrimPrefix(text, lines.BOM)))) }
