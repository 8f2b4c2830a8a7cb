// Package policy decides, for all languages and all proposers, whether a patch is sure, doubted or refused:
// what may be written unasked, what a person sees first, and what is never offered.
//
// Proposers, toolchains, the guard and the checks only say what they have seen, as concerns. The table grades them.
package policy

import (
	"errors"
	"fmt"
	"strings"

	"selfrepair/internal/patch"
)

// A Concern is something that speaks against a patch. The zero value is none.
type Concern struct {
	Kind Kind
	// Text is one plain sentence. It tells a person what to look at, or a model what to do otherwise.
	Text string
	// Explained is set when the user's change calls for what the patch does.
	Explained bool
	// Path, and Added if there is any, are the file and the new text that raised it.
	Path, Added string
}

// Says returns a concern of this kind.
func (k Kind) Says(format string, args ...any) Concern {
	return Concern{Kind: k, Text: fmt.Sprintf(format, args...)}
}

// Each returns a concern of this kind for each sentence.
func (k Kind) Each(sentences ...string) (all []Concern) {
	for _, text := range sentences {
		all = append(all, Concern{Kind: k, Text: text})
	}
	return all
}

// Grade is what the table makes of a concern.
func (c Concern) Grade() Grade {
	if c.Explained {
		return table[c.Kind].explained
	}
	return table[c.Kind].grade
}

// Sure reports whether the concern is none, or none that a person need hear of.
func (c Concern) Sure() bool { return c.Grade() == Sure }

// Refusal returns the first reason to refuse a patch with these concerns, or nil.
func Refusal(concerns []Concern) error {
	for _, c := range concerns {
		if c.Grade() == Refused {
			return errors.New(c.Text)
		}
	}
	return nil
}

// Doubts returns, once each, the reasons for a person to see a patch.
// That may have been shrunk since, and have lost what raised some of them.
func Doubts(concerns []Concern, p patch.Patch) []string {
	texts, seen := []string{}, map[string]bool{}
	for _, c := range concerns {
		if !c.Sure() && !seen[c.Text] && c.holds(p) {
			texts, seen[c.Text] = append(texts, c.Text), true
		}
	}
	return texts
}

func (c Concern) holds(p patch.Patch) bool {
	change, touched := p.Find(c.Path)
	added := c.Added == "" || strings.Count(change.After, c.Added) > strings.Count(change.Before, c.Added)
	return c.Path == "" || touched && added
}
