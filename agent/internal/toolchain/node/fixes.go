package node

import (
	"context"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// honestFixes are the language service's fixes that neither silence an error, nor stub or delete code.
var honestFixes = []string{"import", "spelling", "addMissingAwaitToInitializer", "addMissingAwait", "addMissingAsync",
	"fixAwaitInSyncFunction",
	"fixConvertConstToLet", "forgottenThisPropertyAccess", "convertToTypeOnlyImport", "convertToTypeOnlyExport",
	"addMissingNewOperator", "fixMissingCallParentheses", "fixOverrideModifier", "extendsInterfaceBecomesImplements",
	"classSuperMustPrecedeThisAccess", "fixImportNonExportedMember", "fixReturnTypeInAsyncFunction"}

type codeFix struct {
	FixName, Description string
	Changes              []struct {
		FileName    string
		TextChanges []struct {
			Span    struct{ Start, Length int }
			NewText string
		}
	}
}

type question struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Length int    `json:"length"`
	Code   int    `json:"code"`
	AsType bool   `json:"asType"`
}

// cannotFindName has only imports for fixes, which are the same for each use in a file.
const cannotFindName = "TS2304"

// codeFixes asks the project's own TypeScript about the compiler's errors, all in one run.
func codeFixes(ctx context.Context, project *rules.Project, sites []*rules.Site) (sift func()) {
	var asked [][]*rules.Site
	index := map[[2]string]int{}
	for _, site := range sites {
		p, key := site.Problem, [2]string{site.Path, site.Problem.Symbol}
		i, again := index[key]
		switch {
		// Of a member, the service knows no more than the compiler has suggested.
		case !strings.HasPrefix(p.Code, "TS") || p.Category == problem.UnknownMember && len(p.Fixes) > 0:
		case p.Code != cannotFindName:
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
			q := question{s.Path(p.Path), p.Line, units(site.Text[start:p.Start]), units(site.Text[p.Start:p.End]),
				number(p.Code[2:]), false}
			if p.Category == problem.UndefinedName {
				q.AsType = slices.ContainsFunc(site.Corpus().Bound(p.Symbol, site.File), exportsType) && marks()
			}
			questions = append(questions, q)
		}
		var answers [][]codeFix
		_, err := ask(ctx, s, "fixes.cjs", questions, &answers)
		for i, fixes := range answers[:min(len(answers), len(asked))] {
			for _, fix := range fixes {
				if move, ok := fix.move(s, asked[i][0]); ok {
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

// move fails for a fix that is not honest, or reaches outside the project's files.
func (fix codeFix) move(s *check.Session, site *rules.Site) (rules.Move, bool) {
	edits := patch.Edits{}
	for _, change := range fix.Changes {
		file, ok := s.Resolve(change.FileName)
		if !ok {
			return rules.Move{}, false
		}
		at := func(units int) int { return lines.Index(s.Text(file), units, lines.UTF16) }
		for _, e := range change.TextChanges {
			edits[file] = append(edits[file], patch.Edit{Start: at(e.Span.Start), End: at(e.Span.Start + e.Span.Length),
				New: e.NewText})
		}
	}
	// Fixes of one kind are equally good, unless the project shows where it imports a name from.
	rank := slices.Index(honestFixes, fix.FixName)
	move, ok := rules.ToolMove(site.Problem, problem.Fix{Title: fix.Description, Edits: edits}, rank, s.Text)
	if own := edits[site.Path]; fix.FixName == "import" && len(own) > 0 {
		move.Module = importedFrom(site, own[len(own)-1])
		move.Cost -= evidence(site, move.Module)
	} else if strings.HasPrefix(fix.FixName, "addMissingAwait") {
		move.Concern = awaitDoubt(site.File, own)
	}
	return move, ok && rank >= 0
}

// importedFrom returns the module of the statement that an edit writes, or adds to.
func importedFrom(site *rules.Site, e patch.Edit) string {
	if m := importStatement.FindStringSubmatch(e.New); m != nil {
		return m[4]
	}
	for _, b := range site.Corpus().Bindings(site.File) {
		if b.Start <= e.Start && e.Start < b.End {
			return b.Module
		}
	}
	return ""
}

// units measures text as TypeScript does.
func units(text string) int { return len(utf16.Encode([]rune(strings.TrimPrefix(text, lines.BOM)))) }
