package model

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"selfrepair/agent/internal/propose"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/secret"
)

// A Refusal is an edit that was understood and is not allowed.
type Refusal struct{ Reason error }

func (r Refusal) Error() string { return r.Reason.Error() }

// Patch turns the reply into a patch against the source's tree. The error is worded for the model. It names
// the edits that did not fit, and then the patch has the others. With a Refusal, there is no patch.
func (r Reply) Patch(s Source, problems []problem.Problem, unreached ...propose.Uses) (patch.Patch, error) {
	switch err := r.fault(); {
	case err != nil:
		return nil, err
	case !r.edits() && len(r.Listings) > 0:
		return nil, errors.New("the reply had no SEARCH/REPLACE block, and its code changed no function; change the faulty line")
	case !r.edits():
		return nil, errors.New("the reply had no SEARCH/REPLACE block")
	}
	e := &editor{Source: s, sites: sitesOf(problems, unreached),
		shown: sync.OnceValue(func() []string { return s.shown(problems) })}
	var rewrites []Block
	for i, b := range r.Blocks {
		if b.isRewrite() {
			rewrites = append(rewrites, b)
		} else if err := e.block(b, r.Move); err != nil && len(r.Blocks) > 1 {
			e.fail(fmt.Errorf("block %d: %w", i+1, err))
		} else {
			e.fail(err)
		}
	}
	e.rewrite(rewrites)
	for _, order := range r.Move {
		e.fail(e.move(order))
	}
	for _, order := range r.Delete {
		e.fail(e.delete(order))
	}
	err := errors.Join(e.failures...)
	if refusal, refused := errors.AsType[Refusal](err); refused {
		return nil, refusal
	} else if len(e.step) == 0 && err == nil {
		return nil, errors.New("the REPLACE lines were the same as the SEARCH lines, so nothing changed")
	}
	return e.step, err
}

// An editor carries out the edits of one reply, one after another.
type editor struct {
	Source
	// sites are the lines of the source's tree that are to be mended, and shown the files that the request drew on.
	sites map[string][]int
	shown func() []string

	step     patch.Patch
	failures []error
	// previous is the file of the last block.
	previous string
}

func (e *editor) fail(err error) {
	if err != nil {
		e.failures = append(e.failures, err)
	}
}

// now returns a file as it has been edited so far, unless it may not be.
func (e *editor) now(file string) (text string, exists bool, _ error) {
	if err := e.Guard.Editable(file); err != nil {
		return "", false, Refusal{err}
	}
	text, exists = e.Guard.Tree.Then(e.step).Read(file)
	return text, exists, nil
}

func (e *editor) add(changes ...patch.Change) { e.step = e.step.Then(patch.Of(changes...)) }

// follow returns where some lines of a file are now.
func (e *editor) follow(file string, was []int) (now []int) {
	earlier, _ := e.step.Find(file)
	shift := earlier.Shift()
	for _, line := range was {
		line, _ = shift.Follow(line)
		now = append(now, line)
	}
	return now
}

// block carries out one. It may name a file by the path that it is about to be moved to.
func (e *editor) block(b Block, moves []string) error {
	line := 0
	if m := lineSuffix.FindStringSubmatch(b.Path); m != nil {
		line, _ = strconv.Atoi(m[1])
		b.Path = strings.TrimSuffix(b.Path, m[0])
	}
	for _, order := range moves {
		if from, to := e.ends(order); to == e.relative(b.Path) && e.Guard.Tree.Has(from) {
			b.Path = from
		}
	}
	file := e.locate(b)
	if e.previous = file; file == "" {
		return errors.New("a block did not name its file; put the path on the line before <<<<<<< SEARCH")
	}
	before, exists, err := e.now(file)
	if err != nil {
		return err
	}
	kept := before
	if e.Guard.Drafted.Wrote(file) && len(trimBlank(b.Search)) == 0 {
		kept = "" // a model may write its own draft anew
	}
	at := e.follow(file, append([]int{line}, e.sites[file]...))
	after, err := b.apply(file, kept, exists, hint{line: at[0] * min(line, 1), sites: at[1:]}, e.Secrets.Known())
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	e.add(patch.Change{Path: file, Before: before, After: after, Created: !exists})
	return nil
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

var (
	pathLike   = regexp.MustCompile(`^[^\s{}()]*(/[^\s{}()]+|\.\w+)$`)
	lineSuffix = regexp.MustCompile(`:(\d+)([-:]\d+)?$`)
)

// locate decides which file a block is for.
func (e *editor) locate(b Block) string {
	name, previous, tree := e.relative(b.Path), e.previous, e.Guard.Tree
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
		if name != "" && samePath(file, name) {
			named = append(named, file)
		}
	}
	if len(named) == 1 {
		return named[0]
	}
	if pathLike.MatchString(name) {
		return name
	}
	for _, file := range append(slices.Clip(e.shown()), previous) {
		text, ok := tree.Read(file)
		if ok && !creates && !slices.Contains(holding, file) &&
			len(find(view(text, e.Secrets.Known()), trimBlank(b.Search), squeezed)) > 0 {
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

func (b Block) apply(file, text string, exists bool, near hint, secrets *secret.Known) (string, error) {
	if line := b.stray(file, text); line != "" {
		return "", fmt.Errorf("%q would land in the source; write out every line of REPLACE, with no placeholder or marker", line)
	}
	if len(trimBlank(b.Search)) > 0 {
		if !exists {
			return "", errors.New("there is no such file; to create it, leave SEARCH empty")
		}
		return b.splice(text, near, secrets)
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
	return b.splice(text, hint{}, secrets)
}
