package node

import (
	"context"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
)

// A position is a place as TypeScript counts: from 0, in UTF-16 and without a BOM.
type position struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Character int    `json:"character"`
}

// references asks the project's own TypeScript, while the shadow holds the baseline. Without one it returns nil.
func references(ctx context.Context, project *rules.Project, targets []rewrite.Place) (found [][]rewrite.Reference) {
	read := rules.Reader(project.Tree)
	_ = project.InShadow(ctx, ".", func(ctx context.Context, s *check.Session) error {
		var question struct {
			Targets []position `json:"targets"`
			Files   []string   `json:"files"`
		}
		var names []string
		for _, t := range targets {
			text := read(t.Path)
			line := lines.Of(text, t.Offset)
			start, _ := lines.Span(text, line)
			question.Targets = append(question.Targets, position{s.Path(t.Path), line - 1, units(text[start:t.Offset])})
			names = append(names, syntax.First(text[t.Offset:]).Text)
		}
		for _, file := range project.Tree.Paths() {
			if isScript(file) && !toolchain.Vendored(file) &&
				slices.ContainsFunc(names, func(name string) bool { return strings.Contains(read(file), name) }) {
				question.Files = append(question.Files, s.Path(file))
			}
		}
		var answers [][]position
		if _, err := ask(ctx, s, "uses.cjs", question, &answers); err != nil || len(answers) != len(targets) {
			return err
		}
		sources := map[string]*rewrite.Source{}
		for i, answer := range answers {
			found = append(found, nil)
			for _, at := range answer {
				file, ok := s.Resolve(at.File)
				if !ok {
					continue
				} else if sources[file] == nil {
					sources[file] = rewrite.NewSource(file, read(file), syntax)
				}
				offset := lines.Offset(read(file), at.Line+1, at.Character+1, lines.UTF16)
				if r, ok := reference(sources[file], offset, standsInside(targets[i], read)); ok {
					found[i] = append(found[i], r)
				}
			}
		}
		return nil
	})
	return found
}

// standsInside reports whether a declaration stands inside another. Those of a namespace are exported.
func standsInside(at rewrite.Place, read func(string) string) bool {
	text := read(at.Path)
	before := text[strings.LastIndexByte(text[:at.Offset], '\n')+1 : at.Offset]
	words := strings.Fields(strings.TrimPrefix(before, lines.BOM))
	return strings.Contains(before, "{") || !slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(declarers, strings.TrimSuffix(word, "*"))
	})
}

// reference says what stands at an offset. The variable that a pattern has made of a member is none.
func reference(s *rewrite.Source, offset int, member bool) (r rewrite.Reference, ok bool) {
	if s.Text[min(offset, len(s.Text)-1)] == '#' {
		offset++
	}
	at := s.TokenAt(offset)
	if at < 0 {
		return r, false
	}
	r.Place = rewrite.Place{Path: s.Path, Offset: s.Tokens[at].Start}
	if !member || s.Selected(at) || s.Is(at-1, "#") && s.Selected(at-1) || s.Tokens[at].Kind == lex.String {
		r.Declares = s.Is(at-1, "function")
		return r, true
	}
	sig, headed := rewrite.ColonHeader(s, at)
	r.Declares = headed && !s.Is(at-1, "new") && !s.Is(at, "super") &&
		(!s.Is(at+1, ":") || s.Is(sig.Open-1, "function") || s.Is(s.Result(sig).To, "=>"))
	listed := s.Is(s.Parent(at), "{") && (s.Is(at-1, "{", ",", ";") || s.StartsLine(at))
	return r, r.Declares || listed || s.Is(at+1, ":", "?", "=", "!") || s.Is(at-1, "new") || s.Is(at, "super")
}
