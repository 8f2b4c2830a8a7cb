package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
)

// The kinds of breakage that a history yields.
const (
	halfChange      = "half a change"
	failingTest     = "a failing test"
	upgrade         = "an upgrade"
	cleanMerge      = "a clean merge"
	conflictedMerge = "a merge with conflicts"
)

var replayKinds = []string{halfChange, failingTest, upgrade, cleanMerge, conflictedMerge}

// A replay is a commit's parent with a part of the commit over it, or a merge that is redone.
type replay struct {
	kind, commit, parent string
	// other is a merge's second parent. files are those with conflicts or, for the other kinds, the part.
	other string
	files []string
	// sites counts the lines in which the author followed the part.
	sites int
}

// A repository is a scratch clone.
type repository string

func (r repository) git(ctx context.Context, args ...string) (string, error) {
	settings := []string{"-c", "user.name=repairbench", "-c", "user.email=repairbench@example.test",
		"-c", "core.quotePath=false", "-c", "commit.gpgSign=false", "-c", "core.hooksPath=.git/no-hooks",
		"-c", "merge.conflictStyle=merge", "-c", "rerere.enabled=false"}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	var complaint strings.Builder
	cmd.Dir, cmd.Stderr = string(r), &complaint
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(complaint.String()))
	}
	return string(out), err
}

// A commit that touches more than maxFiles, or takes away more than maxRemoved lines, is many changes in one.
const maxFiles, maxRemoved = 60, 1500

var (
	isTest     = regexp.MustCompile(`(^|/)(tests?|__tests__|testdata)/|[._](test|spec)\.\w+$|(^|/)test_`)
	isManifest = regexp.MustCompile(`^(go\.(mod|sum)|package(-lock)?\.json|pnpm-lock\.yaml|yarn\.lock|` +
		`Cargo\.(toml|lock)|pyproject\.toml|(uv|poetry)\.lock|requirements.*\.txt|pom\.xml)$`)
	isLock = regexp.MustCompile(`(\.sum|\.lock|-lock\.\w+)$`)
)

// replays returns the breakages that a commit may yield. Only the checks can say which of them count.
func (r repository) replays(ctx context.Context, commit string, parents []string) (all []replay, err error) {
	if len(parents) == 2 {
		return r.redoMerge(ctx, commit, parents)
	} else if len(parents) != 1 {
		return nil, nil
	}
	diff, err := r.git(ctx, "diff", "--no-renames", "--no-ext-diff", "--no-prefix", "-U0", parents[0], commit)
	changes := readDiff(diff)
	var tests, manifests, sources []string
	sites := 0
	for _, file := range slices.Sorted(maps.Keys(changes)) {
		switch {
		case isManifest.MatchString(path.Base(file)):
			manifests = append(manifests, file)
		case isTest.MatchString(file):
			tests = append(tests, file)
		case languageOf(file) != nil:
			sources, sites = append(sources, file), sites+len(changes[file].removed)
		}
	}
	if len(sources) == 0 || len(changes) > maxFiles || sites > maxRemoved {
		return nil, err
	}
	add := func(kind string, files []string, sites int) {
		if len(files) > 0 {
			all = append(all, replay{kind: kind, commit: commit, parent: parents[0], files: files, sites: sites})
		}
	}
	if add(upgrade, manifests, sites); len(manifests) == 0 {
		files, uses := declaringFiles(changes, sources)
		add(halfChange, files, uses)
		add(failingTest, tests, sites)
	}
	return all, err
}

// A fileDiff is the lines that a commit takes out of a file, and those that it puts in.
type fileDiff struct{ removed, added []string }

func readDiff(diff string) map[string]*fileDiff {
	changes := map[string]*fileDiff{}
	for _, part := range strings.Split("\n"+diff, "\ndiff --git ")[1:] {
		head, hunks, _ := strings.Cut(part, "\n@@")
		names, _, _ := strings.Cut(head, "\n")
		d := &fileDiff{}
		changes[names[:len(names)/2]] = d // without renames, the two names are the same
		for line := range strings.SplitSeq(hunks, "\n") {
			if text, ok := strings.CutPrefix(line, "-"); ok {
				d.removed = append(d.removed, text)
			} else if text, ok := strings.CutPrefix(line, "+"); ok {
				d.added = append(d.added, text)
			}
		}
	}
	return changes
}

func languageOf(file string) *language {
	for i := range languages {
		if slices.Contains(languages[i].extensions, path.Ext(file)) {
			return &languages[i]
		}
	}
	return nil
}

// typeLine matches what declarationLines leaves out: a type, and a method of an interface.
var typeLine = regexp.MustCompile(
	`^\s*(?:(?:export|pub\S*|public|abstract) )*(?:type|class|interface|struct|enum|trait) (\w+)|^\t(\w+)\(.*\) \S`)

// declared lists what some lines of a file declare, apart from the variables of functions.
func declared(file string, lines []string) (names []string) {
	local := regexp.MustCompile(`^\s+(const|let|var) |:=`)
	for _, line := range lines {
		for _, pattern := range []*regexp.Regexp{declarationLines[languageOf(file).name], typeLine} {
			if m := pattern.FindStringSubmatch(line); m != nil && !local.MatchString(line) &&
				!opensStatement.MatchString(line) {
				names = append(names, cmp.Or(m[1:]...))
			}
		}
	}
	return names
}

// declaringFiles returns the file whose changed declarations the most changed lines of other files name, and how
// many those are. A file to which one of the declarations has moved comes with it.
func declaringFiles(changes map[string]*fileDiff, sources []string) (files []string, sites int) {
	words := map[string][][]string{}
	for file, d := range changes {
		for _, line := range d.removed {
			if l := languageOf(file); l != nil {
				words[file] = append(words[file], l.words(line))
			}
		}
	}
	for _, file := range sources {
		names, part, uses := declared(file, changes[file].removed), []string{file}, 0
		kept := declared(file, changes[file].added)
		named := func(word string) bool { return slices.Contains(names, word) }
		arrives := func(name string) bool { return named(name) && !slices.Contains(kept, name) }
		for _, other := range sources {
			if other != file && slices.ContainsFunc(declared(other, changes[other].added), func(name string) bool {
				return arrives(name) && !slices.Contains(declared(other, changes[other].removed), name)
			}) {
				part = append(part, other)
			}
		}
		for other, lines := range words {
			for _, line := range lines {
				if !slices.Contains(part, other) && slices.ContainsFunc(line, named) {
					uses++
				}
			}
		}
		if uses > sites {
			files, sites = part, uses
		}
	}
	return files, sites
}

// checkOut makes the files those of a commit, with what a set-up command then does to them as a commit of its own.
func (r repository) checkOut(ctx context.Context, commit, setup string) error {
	for _, args := range [][]string{{"checkout", "-qf", "--detach", commit}, {"clean", "-qfd", "-e", "node_modules"}} {
		if _, err := r.git(ctx, args...); err != nil {
			return err
		}
	}
	if err := r.setUp(ctx, setup); err != nil || setup == "" {
		return err
	}
	if _, err := r.git(ctx, "add", "-A"); err != nil {
		return err
	}
	_, err := r.git(ctx, "commit", "-q", "--allow-empty", "-m", "Set up")
	return err
}

func (r repository) setUp(ctx context.Context, setup string) error {
	if setup == "" {
		return nil
	}
	cmd := exec.CommandContext(ctx, "sh", "-c", setup)
	cmd.Dir = string(r)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("-setup: %w: %s", err, out)
	}
	return nil
}

// breakUp makes the files those of a replay.
func (r repository) breakUp(ctx context.Context, c replay, setup string) error {
	other := c.other
	if other != "" && setup != "" {
		// Both sides are set up, or what the command changes would conflict.
		if err := r.checkOut(ctx, other, setup); err != nil {
			return err
		}
		id, err := r.git(ctx, "rev-parse", "HEAD")
		if err != nil {
			return err
		}
		other = strings.TrimSpace(id)
	}
	if err := r.checkOut(ctx, c.parent, setup); err != nil {
		return err
	}
	if other != "" {
		_, _ = r.git(ctx, "merge", "--no-commit", "--no-ff", other) // it fails where there are conflicts
		return ctx.Err()
	}
	_, err := r.git(ctx, append([]string{"--literal-pathspecs", "restore", "--source", c.commit, "--"}, c.files...)...)
	if err == nil && c.kind == upgrade {
		return r.setUp(ctx, setup)
	}
	return err
}
