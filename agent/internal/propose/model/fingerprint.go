package model

import (
	"crypto/sha256"
	"fmt"

	"selfrepair/internal/problem"
)

// Fingerprint names a problem together with its code: the definitions around its places, and those that they name.
// It stays the same while only other code changes.
func (s Source) Fingerprint(p problem.Problem) string {
	sum := sha256.New()
	_, _ = fmt.Fprint(sum, p.Kind())
	for _, d := range s.named(p) {
		_, _ = fmt.Fprint(sum, s.text(d.span))
	}
	places := s.places(p)
	for _, at := range places {
		around, inside := s.enclosing(at)
		if !inside {
			around = span{at.Path, at.Line, at.Line}
		}
		_, _ = fmt.Fprint(sum, s.text(around))
	}
	// Where nothing points at any code, all of it may matter.
	if len(places) == 0 {
		_, _ = fmt.Fprint(sum, s.Guard.Tree.Key())
	}
	return fmt.Sprintf("%.12x", sum.Sum(nil))
}
