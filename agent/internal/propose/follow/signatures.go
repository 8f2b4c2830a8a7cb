package follow

import (
	"fmt"
	"slices"
	"strings"

	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

// faultsHeader reports whether a check finds fault with a function's parameters. They may not be as they were meant.
func (j *job) faultsHeader(s *rewrite.Source, sig rewrite.Signature) bool {
	list := rewrite.Span{From: sig.Open, To: s.Next(sig.Open)}
	start, end := s.Bytes(list)
	return slices.ContainsFunc(j.problemsIn(s, list), func(p problem.Problem) bool {
		return p.Path == s.Path && p.Stage != problem.Test && !p.Category.Removable() && start < p.Start && p.Start < end
	})
}

func overloaded(f *file, d *symbols.Declaration) bool {
	return slices.ContainsFunc(f.wasDeclared(), func(other *symbols.Declaration) bool {
		return other.At != d.At && other.FullName() == d.FullName()
	})
}

// signature reads that of a declaration, with the receiver of a method first.
func (j *job) signature(s *rewrite.Source, d *symbols.Declaration) (sig rewrite.Signature, ok bool) {
	at := s.TokenAt(d.At)
	if j.Header == nil || at < 0 {
		return sig, false
	}
	if sig, ok = j.Header(s, at); len(sig.Parameters) > 0 && sig.Parameters[0].Receiver && sig.Parameters[0].Type == "" {
		sig.Parameters[0].Type = d.Owner[strings.LastIndexByte(d.Owner, '.')+1:]
	}
	return sig, ok
}

// renameTypes gives the types of an old signature the names that they have now.
func (j *job) renameTypes(sig *rewrite.Signature) {
	for _, d := range j.differences {
		if d.Kind != symbols.Renamed || d.Before.Kind != toolchain.Type {
			continue
		}
		for _, list := range [][]rewrite.Parameter{sig.Parameters, sig.Results} {
			for i, p := range list {
				for _, t := range slices.Backward(j.Syntax.Code(p.Type)) {
					if t.Text == d.Before.Name {
						list[i].Type = list[i].Type[:t.Start] + d.After.Name + list[i].Type[t.End():]
					}
				}
			}
		}
	}
}

// pair returns the old index of each parameter, or -1 for a new one.
func pair(was, now []rewrite.Parameter) []int {
	from, taken := slices.Repeat([]int{-1}, len(now)), map[int]bool{}
	alike := func(a, b rewrite.Parameter) bool { return rewrite.SameType(bareType(a.Type), bareType(b.Type)) }
	for _, same := range []func(a, b rewrite.Parameter, inPlace bool) bool{
		func(a, b rewrite.Parameter, _ bool) bool { return a.Receiver && b.Receiver && alike(a, b) },
		func(a, b rewrite.Parameter, _ bool) bool {
			return a.Name == b.Name && a.Name != "" && a.Name != "_" && (!a.Receiver && !b.Receiver || alike(a, b))
		},
		func(a, b rewrite.Parameter, inPlace bool) bool {
			return inPlace && alike(a, b) && (a.Type != "" || a.Rest == b.Rest)
		},
		func(a, b rewrite.Parameter, _ bool) bool { return a.Type != "" && alike(a, b) },
	} {
		for i, b := range now {
			for k, a := range was {
				// A parameter is in its place if the one before it is the same.
				inPlace := i == 0 && k == 0 || i > 0 && k > 0 && from[i-1] == k-1
				if from[i] < 0 && !taken[k] && same(a, b, inPlace) {
					from[i], taken[k] = k, true
				}
			}
		}
	}
	return from
}

// guessedPair says which parameter is taken for one of another name, where that decides which argument goes where.
func (c *cause) guessedPair() string {
	for i, k := range c.from {
		if k < 0 || c.sameOrder() {
			continue
		}
		was, now := c.was.Parameters[k], c.now.Parameters[i]
		if plainName(was.Name) && plainName(now.Name) && was.Name != now.Name && !was.Receiver && !now.Receiver {
			return fmt.Sprintf("The parameter %s of %s may not be what %s was", now.Name, c.name(), was.Name)
		}
	}
	return ""
}

// bareType is a type without what makes it a pointer, a borrow or a list.
func bareType(text string) string {
	text = strings.TrimPrefix(strings.TrimLeft(text, "*&."), "mut ")
	return strings.TrimLeft(strings.TrimPrefix(text, "[]"), "*")
}
