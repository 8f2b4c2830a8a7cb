package node

import (
	"context"
	"path"
	"regexp"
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

// maxFixed bounds the problems that one round asks the language service about.
const maxFixed = 30

// honestFixes are the language service's fixes that neither silence an error, nor stub or delete code.
var honestFixes = []string{"import", "spelling", "addMissingAwaitToInitializer", "addMissingAwait", "addMissingAsync", "fixAwaitInSyncFunction",
	"fixConvertConstToLet", "forgottenThisPropertyAccess", "convertToTypeOnlyImport", "convertToTypeOnlyExport",
	"addMissingNewOperator", "fixMissingCallParentheses", "fixOverrideModifier", "extendsInterfaceBecomesImplements",
	"classSuperMustPrecedeThisAccess", "fixImportNonExportedMember", "fixReturnTypeInAsyncFunction"}

var importedFrom = regexp.MustCompile(`^(?:Add|Update) import from "([^"]+)"`)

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

// codeFixes asks the project's own TypeScript about the compiler's errors.
func codeFixes(ctx context.Context, in rules.Input) (choices []rules.Choice) {
	goal := slices.DeleteFunc(slices.Clone(in.Goal), func(p problem.Problem) bool {
		return !strings.HasPrefix(p.Code, "TS") || !slices.Contains(extensions, path.Ext(p.Path))
	})
	if goal = goal[:min(len(goal), maxFixed)]; len(goal) == 0 {
		return nil
	}
	corpora := map[string]*rules.Corpus{}
	corpus := func(file string) *rules.Corpus {
		if corpora[file] == nil {
			corpora[file] = rules.ReadCorpus(in.Tree, file, extensions, syntax)
		}
		return corpora[file]
	}
	// Without the service there are only fewer rules.
	_ = in.InShadow(ctx, ".", func(ctx context.Context, s *check.Session) error {
		var questions []map[string]any
		var names []string
		types := sync.OnceValue(func() map[string]bool { return markedTypes(corpus(goal[0].Path)) })
		for _, p := range goal {
			text := s.Text(p.Path)
			start, end := lines.Offset(text, p.Line, p.Column, lines.Bytes), lines.Offset(text, p.EndLine, p.EndColumn, lines.Bytes)
			lineStart, _ := lines.Span(text, p.Line)
			name := text[start:max(start, end)]
			names = append(names, name)
			questions = append(questions, map[string]any{"file": s.Path(p.Path), "line": p.Line, "code": number(p.Code[2:]),
				"column": units(text[lineStart:start]), "length": units(name), "asType": undefined.MatchString(p.Message) && types()[name]})
		}
		var answers [][]codeFix
		_, err := ask(ctx, s, "fixes.cjs", questions, &answers)
		for i, fixes := range answers[:min(len(answers), len(goal))] {
			var choice rules.Choice
			for _, fix := range fixes {
				// Fixes of one kind are equally good, unless the project shows where it imports a name from.
				c := rules.Candidate{Patch: fix.patch(s), Titles: []string{fix.Description}, Cost: slices.Index(honestFixes, fix.FixName)}
				if c.Cost < 0 {
					continue
				}
				if from := importedFrom.FindStringSubmatch(fix.Description); from != nil {
					c.Cost -= evidence(corpus(goal[i].Path), goal[i].Path, names[i], from[1])
				} else if strings.HasPrefix(fix.FixName, "addMissingAwait") {
					c.Doubts = awaitDoubt(c.Patch)
				}
				choice = append(choice, c)
			}
			if choice = choice.Sorted(); len(choice) > 0 {
				choices = append(choices, choice.For(goal[i]))
			}
		}
		return err
	})
	return choices
}

// units measures text as TypeScript does.
func units(text string) int { return len(utf16.Encode([]rune(strings.TrimPrefix(text, lines.BOM)))) }

// patch returns nothing for a fix that reaches outside the project's files.
func (fix codeFix) patch(s *check.Session) patch.Patch {
	var changes []patch.Change
	for _, change := range fix.Changes {
		file, ok := s.Resolve(change.FileName)
		if !ok {
			return nil
		}
		before := s.Text(file)
		var edits []patch.Edit
		for _, e := range change.TextChanges {
			edits = append(edits, patch.Edit{Start: lines.Index(before, e.Span.Start, lines.UTF16), End: lines.Index(before, e.Span.Start+e.Span.Length, lines.UTF16), New: e.NewText})
		}
		after, err := rules.Splice(before, edits...)
		if err != nil {
			return nil
		}
		changes = append(changes, patch.Change{Path: file, Before: before, After: after})
	}
	return patch.Of(changes...)
}
