package rust

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/memo"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// A diagnostic is a message of rustc or clippy.
type diagnostic struct {
	Message, Level, Rendered string
	Code                     struct{ Code string }
	Spans                    []span
	Children                 []diagnostic
}

// A span is placed by its bytes, which count a BOM and both bytes of a CRLF.
type span struct {
	File          string `json:"file_name"`
	Start         int    `json:"byte_start"`
	End           int    `json:"byte_end"`
	Line          int    `json:"line_start"`
	Primary       bool   `json:"is_primary"`
	Label         string
	Replacement   *string `json:"suggested_replacement"`
	Applicability string  `json:"suggestion_applicability"`
	Expansion     *struct{ Span span }
}

func (d diagnostic) fails() bool {
	return strings.HasPrefix(d.Level, "error") && !strings.HasPrefix(d.Message, "aborting due to")
}

// unparsed matches the parser's messages, most of which have no code.
var unparsed = regexp.MustCompile(`^(expected|unexpected|unterminated|unknown (start of token|character escape|prefix)|mismatched closing|this file contains an unclosed|missing (type|parameters|['\x60])|incorrect (close|use of)|comparison operators cannot|struct literals? (are|body)|character literal may|keyword )`)

func (d diagnostic) problem(s *check.Session) problem.Problem {
	p := problem.Problem{Code: cmp.Or(d.Code.Code, "compile"), Message: s.ToUserPaths(d.Message), Detail: s.ToUserPaths(lines.Clip(d.Rendered, 16<<10))}
	if s.Check.Stage == problem.Test {
		p.Stage = problem.Build
	}
	if unparsed.MatchString(d.Message) && (d.Code.Code == "" || strings.HasPrefix(d.Message, "unterminated")) {
		p.Stage, p.Code = problem.Syntax, "syntax"
	}
	for _, at := range d.Spans {
		label := at.Label
		file, ok := s.Resolve(at.File)
		// An error inside somebody else's macro belongs to the place that uses it.
		for !ok && at.Expansion != nil {
			primary := at.Primary
			at = at.Expansion.Span
			at.Primary = primary
			file, ok = s.Resolve(at.File)
		}
		switch {
		case ok && at.Primary && p.Path == "":
			p.Path = file
			p.SetRange(s.Text(file), at.Start, at.End)
			if label != "" && d.Message == "mismatched types" {
				p.Message += ": " + label
			}
		case ok:
			p.Related = append(p.Related, problem.Place{Path: file, Line: at.Line})
		}
	}
	p.Fixes = append(d.signatureFixes(s, p.Message), d.fixes(s)...)
	p.Fixes = append(p.Fixes, d.editionFixes(s.Text(p.Path), p)...)
	// With a quote missing, rustc reads text as code, and its advice is about that.
	wordings.Classify(&p, s.Text(p.Path))
	for i, fix := range p.Fixes {
		if strings.HasPrefix(p.Code, "E") && !p.Category.Unresolved() && fix.Concern.Sure() && addsName(s, fix) {
			p.Fixes[i].Concern = policy.Guess.Says("rustc's suggestion may only work around the error: %s.", fix.Title)
		}
	}
	if len(p.Fixes) > 0 && rules.Unparsed(p) {
		if hasRunawayString(s.Text(p.Path)) || aboutQuotes.MatchString(d.Message) {
			for i := range p.Fixes {
				if p.Fixes[i].Concern.Grade() != policy.Refused {
					p.Fixes[i].Concern = oddQuoteDoubt
				}
			}
		}
	}
	return p
}

// editionFixes says what rustc suggests only in the edition before the one that demands it.
func (d diagnostic) editionFixes(text string, p problem.Problem) []problem.Fix {
	if len(p.Fixes) > 0 || d.Message != "extern blocks must be unsafe" || !strings.HasPrefix(text[p.Start:], "extern") {
		return nil
	}
	return []problem.Fix{{Title: "mark the extern block unsafe",
		Edits: patch.Edits{p.Path: {{Start: p.Start, End: p.Start, New: "unsafe "}}},
		Concern: policy.Guess.Says("`unsafe extern` vouches for the signatures in the block; " +
			"make sure that they are right.")}}
}

// hasRunawayString reads a file once for all of its errors.
var hasRunawayString = memo.Recent(func(text string) bool {
	_, runaway := runawayString(syntax.Code(text))
	return runaway
})

var (
	aboutQuotes = regexp.MustCompile(`^(unterminated|prefix .* is unknown)`)
	silencing   = regexp.MustCompile(`underscore|ignor(e|ing) (the|it)|if this is intentional|to silence`)
	silencer    = regexp.MustCompile(`#!?\[(allow|expect)\(|^let _ = `)
	// rustc grades some of its examples as it does real suggestions: the 42 for a variable without a value, say.
	example = regexp.MustCompile(`assigning a value|a value of the expected type|/\*.*\*/|\b(todo|unimplemented)!`)
)

// fixes returns the suggestions that do more than silence the error, the surest first.
func (d diagnostic) fixes(s *check.Session) (fixes []problem.Fix) {
	for _, child := range d.Children {
		if silencing.MatchString(child.Message) {
			continue
		}
		for _, parts := range alternatives(child.Spans) {
			usable, written := true, ""
			fix := problem.Fix{Title: lines.First(child.Message), Edits: patch.Edits{}}
			for _, part := range parts {
				file, own := s.Resolve(part.File)
				usable, written = usable && own && !silencer.MatchString(*part.Replacement), written+*part.Replacement
				fix.Edits[file] = append(fix.Edits[file],
					patch.Edit{Start: part.Start, End: part.End, New: *part.Replacement})
			}
			shown := strings.TrimSpace(written)
			if len(parts) == 1 && shown != "" && !strings.Contains(fix.Title, shown) {
				fix.Title += ": " + lines.Clip(lines.First(shown), 60)
			}
			if fix.Concern = grade(parts[0].Applicability, fix.Title, written); usable {
				fixes = append(fixes, fix)
			}
		}
	}
	slices.SortStableFunc(fixes, func(a, b problem.Fix) int {
		return cmp.Compare(a.Concern.Grade(), b.Concern.Grade())
	})
	return fixes
}

// qualifiers are the words that a slip may lose.
var qualifiers = strings.Fields("mut ref move dyn async await pub let")

// addsName reports whether a fix writes a call, a type or a bound. To rustc, what compiles is sure.
func addsName(s *check.Session, fix problem.Fix) bool {
	for file, edits := range fix.Edits {
		for _, e := range edits {
			text := s.Text(file)
			had := lex.Texts(syntax.Code(text[min(e.Start, len(text)):min(max(e.Start, e.End), len(text))]))
			if slices.ContainsFunc(syntax.Code(e.New), func(t lex.Token) bool {
				return t.Kind == lex.Name && !slices.Contains(had, t.Text) && !slices.Contains(qualifiers, t.Text)
			}) {
				return true
			}
		}
	}
	return false
}

// grade puts a suggestion's applicability in the policy's words.
func grade(applicability, title, written string) policy.Concern {
	switch {
	case applicability == "MachineApplicable":
		return policy.Concern{}
	case applicability == "HasPlaceholders" || example.MatchString(title+"\n"+written):
		return policy.Placeholder.Says("rustc gives only an example, and the real code is yours to write: %s.", title)
	}
	return policy.Unsure.Says("rustc says that its suggestion may be incorrect: %s.", title)
}

// alternatives groups the replacements of one suggestion. rustc lists rival
// ones and the parts of a single one alike; a rival begins where a place repeats.
func alternatives(spans []span) (groups [][]span) {
	for _, at := range spans {
		if at.Replacement == nil {
			continue
		}
		if len(groups) == 0 || slices.ContainsFunc(groups[len(groups)-1], func(other span) bool {
			return other.File == at.File && (other.Start == at.Start && other.End == at.End || other.Start < at.End && at.Start < other.End)
		}) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], at)
	}
	return groups
}
