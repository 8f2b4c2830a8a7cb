package model

import (
	"crypto/sha256"
	"fmt"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// Fingerprint names a problem together with its code: the definitions around its places, and those that they name.
// It stays the same while only other code changes.
func (s Source) Fingerprint(p problem.Problem) string {
	sum := sha256.New()
	_, _ = fmt.Fprint(sum, p.Kind())
	spans := s.definitions(p)
	for _, place := range s.places(p) {
		text, _ := s.read(place.Path)
		around := span{place.Path, place.Line, place.Line}
		if d, ok := toolchain.Enclosing(s.Guard.Toolchains.Language(place.Path).Definitions(text), place.Line); ok {
			around.first, around.last = d.First, d.Last
		}
		spans = append(spans, around)
	}
	// Where nothing points at any code, all of it may matter.
	if len(spans) == 0 {
		_, _ = fmt.Fprint(sum, s.Guard.Tree.Key())
	}
	for _, code := range spans {
		text, _ := s.read(code.path)
		start, _ := lines.Span(text, code.first)
		_, end := lines.Span(text, code.last)
		_, _ = fmt.Fprint(sum, text[start:max(start, end)])
	}
	return fmt.Sprintf("%.12x", sum.Sum(nil))
}
