package model

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/secret"
)

// A Refusal is an edit that was understood and is not allowed.
type Refusal struct{ Reason error }

func (r Refusal) Error() string { return r.Reason.Error() }

// Patch turns the reply's blocks into a patch against the source's tree. An
// error is worded for the model; no part of the reply is used then.
func (r Reply) Patch(s Source, problems []problem.Problem) (patch.Patch, error) {
	switch err := r.fault(); {
	case err != nil:
		return nil, err
	case len(r.Blocks) == 0 && len(r.Listings) > 0:
		return nil, errors.New("the reply had no SEARCH/REPLACE block, and its code changed no function; change the faulty line")
	case len(r.Blocks) == 0:
		return nil, errors.New("the reply had no SEARCH/REPLACE block")
	}
	var step patch.Patch
	file := ""
	for _, b := range r.Blocks {
		file = s.locate(b, file, problems)
		if file == "" {
			return nil, errors.New("a block did not name its file; put the path on the line before <<<<<<< SEARCH")
		}
		if err := s.Guard.Editable(file); err != nil {
			return nil, Refusal{err}
		}
		before, exists := s.Guard.Tree.Then(step).Read(file)
		earlier, _ := step.Find(file)
		kept := before
		if s.Guard.Drafted.Wrote(file) && len(trimBlank(b.Search)) == 0 {
			kept = "" // a model may write its own draft anew
		}
		after, err := b.apply(file, kept, exists, problemLines(problems, file, earlier.Shift()), s.Secrets.Known())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		step = step.Then(patch.Of(patch.Change{Path: file, Before: before, After: after, Created: !exists}))
	}
	if len(step) == 0 {
		return nil, errors.New("the REPLACE lines were the same as the SEARCH lines, so nothing changed")
	}
	return step, nil
}

// fault says why nothing in the reply can be used, or returns nil.
func (r Reply) fault() error {
	if r.Cut {
		return errors.New("the reply was cut off at the token limit; send fewer and shorter blocks")
	} else if r.Malformed {
		return errors.New("a block was incomplete; each needs a <<<<<<< SEARCH, a ======= and a >>>>>>> REPLACE line")
	}
	return nil
}

func problemLines(problems []problem.Problem, file string, shift patch.Shift) []int {
	var all []int
	for _, p := range problems {
		for _, place := range append([]problem.Place{{Path: p.Path, Line: p.Line}}, p.Related...) {
			if place.Path == file {
				line, _ := shift.Follow(place.Line)
				all = append(all, line)
			}
		}
	}
	return all
}

var (
	pathLike   = regexp.MustCompile(`^[^\s{}()]*(/[^\s{}()]+|\.\w+)$`)
	lineSuffix = regexp.MustCompile(`(:\d+([-:]\d+)?)$`)
)

// locate decides which file a block is for.
func (s Source) locate(b Block, previous string, problems []problem.Problem) string {
	name := s.relative(lineSuffix.ReplaceAllString(b.Path, ""))
	tree := s.Guard.Tree
	creates := strings.TrimSpace(strings.Join(b.Search, "")) == ""
	switch {
	case name != "" && tree.Has(name), pathLike.MatchString(name) && (creates || !filepath.IsLocal(name)):
		return name
	case name == "" && previous != "":
		return previous
	}
	// The path is missing, or has lost or gained folders.
	var named, holding []string
	for _, file := range tree.Paths() {
		if name != "" && (strings.HasSuffix("/"+file, "/"+name) || strings.HasSuffix("/"+name, "/"+file)) {
			named = append(named, file)
		}
	}
	if len(named) == 1 {
		return named[0]
	}
	if pathLike.MatchString(name) {
		return name
	}
	for _, file := range append(s.shown(problems), previous) {
		text, ok := tree.Read(file)
		if ok && !creates && !slices.Contains(holding, file) &&
			len(find(view(text, s.Secrets.Known()), trimBlank(b.Search), squeezed)) > 0 {
			holding = append(holding, file)
		}
	}
	if len(holding) == 1 {
		return holding[0]
	}
	return previous
}

// relative accepts the absolute path of a project file, which logs show.
func (s Source) relative(name string) string {
	if rel, err := filepath.Rel(s.Guard.Tree.Root(), name); err == nil && filepath.IsLocal(rel) {
		name = rel
	}
	if name == "" {
		return ""
	}
	return path.Clean(strings.ReplaceAll(name, `\`, "/"))
}

var placeholder = regexp.MustCompile(`(?i)^\s*(//|#|/\*|<!--|--)\s*[(\[]?\s*((\.\.\.|…)\W*$|(\.\.\.|…).*\b(code|rest|unchanged|existing|same|other|remaining|omitted)\b|` +
	`(the )?(rest of|remainder of|existing|previous|remaining|other) (the )?(code|file|function|method|implementation|class)s?\b.{0,30}$)`)

// stray returns a line of Replace that is talk about code, not code.
func (b Block) stray(file, text string) string {
	for _, line := range b.Replace {
		trimmed := strings.TrimSpace(line)
		marker := searchMark.MatchString(line) || replaceMark.MatchString(line) || dividerMark.MatchString(line) && path.Ext(file) != ".rst" ||
			fence.MatchString(line) && path.Ext(file) != ".md" || trimmed == "..." && !strings.HasPrefix(path.Ext(file), ".py") || trimmed == "…"
		if (marker || placeholder.MatchString(line)) && !slices.ContainsFunc(lines.Split(text), func(old string) bool { return strings.TrimSpace(old) == trimmed }) {
			return trimmed
		}
	}
	return ""
}

func (b Block) apply(file, text string, exists bool, problemLines []int, secrets *secret.Known) (string, error) {
	if line := b.stray(file, text); line != "" {
		return "", fmt.Errorf("%q would land in the source; write out every line of REPLACE, with no placeholder or marker", line)
	}
	if len(trimBlank(b.Search)) > 0 {
		if !exists {
			return "", errors.New("there is no such file; to create it, leave SEARCH empty")
		}
		return b.splice(text, problemLines, secrets)
	}
	if strings.TrimSpace(text) == "" {
		content := strings.Join(b.Replace, "\n") + "\n"
		if strings.Contains(content, secret.Mark) {
			return "", errRedacted
		}
		return content, nil
	}
	// With no SEARCH, only a new version of the whole file makes sense.
	b.Search = view(text, secrets)
	kept := 0
	for _, line := range b.Search {
		if slices.ContainsFunc(b.Replace, func(other string) bool { return squeezed(other) == squeezed(line) }) {
			kept++
		}
	}
	if kept*3 < len(b.Search)*2 {
		return "", errors.New("the file exists, so SEARCH must hold the lines to replace")
	}
	return b.splice(text, nil, secrets)
}
