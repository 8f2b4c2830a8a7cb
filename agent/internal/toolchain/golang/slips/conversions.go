package slips

import (
	"go/ast"
	"slices"
	"strings"

	"selfrepair/agent/internal/rewrite"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// convert follows a value that has become a pointer, a list that has become variadic, and the reverse of each.
func (w *writer) convert(s rewrite.Site, arguments []rewrite.Span, was, now rewrite.Parameter, dry bool) bool {
	var apply func()
	switch same := rewrite.SameType; {
	case same("*"+was.Type, now.Type), same(was.Type, "*"+now.Type):
		if len(arguments) == 1 && (was.Type[0] == '*' || addressable(s.Source, arguments[0])) &&
			!s.Is(arguments[0].From, "nil") {
			apply = func() { w.point(s, arguments[0], was.Type[0] != '*') }
		}
	case same("..."+was.Type, now.Type):
		apply = func() {}
	case now.Rest && same("[]"+now.Type[3:], was.Type):
		apply = func() { w.draft.Wrap(s.Source, arguments[0], "", "...") }
	case was.Rest && same("[]"+was.Type[3:], now.Type):
		apply = func() {
			if n := len(arguments); n > 0 && s.Is(arguments[n-1].To-1, "...") {
				w.draft.Replace(s.Source, rewrite.Span{From: arguments[n-1].To - 1, To: arguments[n-1].To}, "")
			} else if n > 0 {
				w.draft.Wrap(s.Source, rewrite.Span{From: arguments[0].From, To: arguments[n-1].To},
					w.spell(s.Source, now)+"{", "}")
			}
		}
	}
	if apply != nil && !dry {
		apply()
	}
	return apply != nil
}

func addressable(s *rewrite.Source, p rewrite.Span) bool {
	return s.Is(p.From, "*") || s.IsOperand(p) && !s.Tokens[p.From].Literal() && !s.Is(p.To-1, ")", "true", "false")
}

// point makes a pointer of a value, or the reverse.
func (w *writer) point(s rewrite.Site, p rewrite.Span, toPointer bool) {
	add, drop := "&", "*"
	if !toPointer {
		add, drop = drop, add
		w.draft.Doubt(s, policy.Guess, "The patch copies what was shared through a pointer; make sure that this is never nil or written to")
	}
	if toPointer && !s.Is(p.From, drop) && w.livesOn(s.Source, p) {
		w.draft.Doubt(s, policy.Guess, "The patch shares through a pointer what was copied; make sure that nothing writes to it")
	}
	if s.Is(p.From, drop) {
		w.draft.Replace(s.Source, rewrite.Span{From: p.From, To: p.From + 1}, "")
	} else {
		w.draft.Wrap(s.Source, p, add, "")
	}
}

// livesOn reports whether other code may still read a value: it is no literal, and no variable at its last use.
func (w *writer) livesOn(s *rewrite.Source, p rewrite.Span) bool {
	if s.Is(p.To-1, "}") {
		return false
	}
	nodes := w.nodes(s, p.From)
	whole := spanOf(s, nodes[max(len(nodes)-2, 0)])
	inLoop := slices.ContainsFunc(nodes, func(node ast.Node) bool { return s.Is(spanOf(s, node).From, "for") })
	return p.To-p.From > 1 || inLoop || s.Has(rewrite.Span{From: p.To, To: whole.To}, s.Word(p.From)) ||
		!s.Has(rewrite.Span{From: whole.From, To: p.From}, s.Word(p.From))
}

func (w *writer) indirect(s *rewrite.Source, p problem.Problem, name string) bool {
	at := s.TokenAt(p.Start)
	if at < 0 {
		return false
	}
	site := rewrite.Site{Source: s, At: at}
	if p.Category == problem.NotPointer && s.Is(at-1, "*") {
		w.draft.Replace(s, rewrite.Span{From: at - 1, To: at}, "")
		return true
	}
	toPointer := "*"+p.Got == p.Want
	if !toPointer && p.Got != "*"+p.Want || !strings.HasSuffix(p.Want, name) {
		return false
	}
	var value rewrite.Span
	for _, node := range w.nodes(s, at) {
		if _, ok := node.(ast.Expr); !ok || int(node.Pos())-1 != p.Start {
			break
		} else if _, keyed := node.(*ast.KeyValueExpr); !keyed {
			value = spanOf(s, node)
		}
	}
	if value.From == value.To || toPointer && !addressable(s, value) {
		return false
	}
	w.point(site, value, toPointer)
	return true
}
