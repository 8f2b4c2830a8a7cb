package baseline

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"selfrepair/agent/internal/git"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A project is the folder "p", with room beside it for other repositories.
type project struct {
	*testing.T
	top, root, cache string
	shadow           *shadow.Shadow
	buffers          map[string]string
}

// home has git's settings and the shadows, whose sweeps may outlast a test.
var home string

func TestMain(m *testing.M) {
	home = must(os.MkdirTemp("", "baseline-"))
	settings := "[user]\nname=u\nemail=u@example.com\n[init]\ndefaultBranch=main\n[protocol \"file\"]\nallow=always\n" +
		"[maintenance]\nauto=false\n[core]\nexcludesFile=" + filepath.ToSlash(filepath.Join(home, "ignore")) + "\n"
	must(0, errors.Join(os.WriteFile(filepath.Join(home, "config"), []byte(settings), 0o600),
		os.WriteFile(filepath.Join(home, "ignore"), []byte("*.swp\n"), 0o600),
		os.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, "config")), os.Setenv("GIT_CONFIG_NOSYSTEM", "1")))
	defer func() { _ = os.RemoveAll(home) }()
	m.Run()
}

// start runs a script that makes the project at root, a path from a new folder.
func start(t *testing.T, root, script string) *project {
	testkit.Need(t, "git")
	testkit.Need(t, "sh")
	p := &project{T: t, top: testkit.Folder(t, nil)}
	p.root = p.top
	p.sh(script)
	p.root = filepath.Join(p.top, root)
	p.cache = must(os.MkdirTemp(home, "cache"))
	p.shadow = shadow.Open(p.cache, p.root, shadow.Options{IgnoredLimit: 1 << 20})
	return p
}

// committed starts a script in a repository "p" whose one commit has the files a and d/b.
const committed = "git init -q p; cd p; mkdir d; echo a1 >a; echo b1 >d/b; save\n"

func (p *project) sh(script string) {
	p.Helper()
	cmd := exec.Command("sh", "-ec", "save() { git add -A; git commit -qm work; }\n"+script)
	cmd.Dir = p.root
	if out, err := cmd.CombinedOutput(); err != nil {
		p.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func (p *project) snapshot() *shadow.Snapshot { return must(p.shadow.Snapshot(p.Context(), p.buffers)) }

func (p *project) checkout() *shadow.Copy {
	return must(p.shadow.Checkout(p.Context(), p.snapshot().With(nil)))
}

func (p *project) pass(withTests bool) {
	held := p.checkout()
	defer held.Close()
	held.MarkPassed(withTests)
}

// expect asserts the change, as "KIND: PATH BEFORE>AFTER, …", and that finding it wrote nothing.
func (p *project) expect(q Query, want string) Change {
	p.Helper()
	q.Snapshot = p.snapshot()
	before := must(testkit.Contents(p.top))
	change, err := Find(p.Context(), q)
	if !maps.Equal(before, must(testkit.Contents(p.top))) {
		p.Error("something was written")
	}
	var files []string
	for _, c := range change.Patch {
		text := fmt.Sprintf("%s %s>%s", c.Path, strings.TrimSuffix(c.Before, "\n"), strings.TrimSuffix(c.After, "\n"))
		switch {
		case change.Moved[c.Path] != "":
			text = c.Path + " from " + change.Moved[c.Path]
		case c.Created:
			text = "+" + c.Path
		case c.Deleted:
			text = "-" + c.Path
		}
		files = append(files, text)
	}
	got := fmt.Sprintf("%s: %s", change.Baseline.Kind, strings.Join(files, ", "))
	if err != nil {
		got = err.Error()
	}
	if got != want {
		p.Errorf("got  %q\nwant %q", got, want)
	}
	return change
}

func TestBaselinesFromGit(t *testing.T) {
	const twice = committed + "echo a2 >a; save\n"
	const sub = "git init -q lib; cd lib; echo s1 >s; echo t1 >t; save; cd ..\n" + committed +
		"git submodule -q add ../lib; save\n"
	pointer := fmt.Sprintf(`version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize 4\n`,
		sha256.Sum256([]byte("big\n")))
	for name, c := range map[string]struct{ root, script, want string }{
		"edited":         {"p", committed + "echo a2 >a", "head: a a1>a2"},
		"staged":         {"p", committed + "echo a2 >a; echo n >n; git add -A", "head: a a1>a2, +n"},
		"staged, undone": {"p", twice + "echo a3 >a; git add a; echo a2 >a", "parent: a a1>a2"},
		"untracked":      {"p", committed + "mkdir new; echo n >'new/é :x'; : >empty", "head: +empty, +new/é :x"},
		"deleted":        {"p", committed + "rm -r d", "head: -d/b"},
		"file to folder": {"p", committed + "rm a; mkdir a; echo n >a/n", "head: -a, +a/n"},
		"moved": {"p", committed + "seq 9 >m; save; rm m; seq 8 >d/n; mv a d",
			"head: -a, d/a from a, d/n from m, -m"},
		"replaced":       {"p", committed + "seq 9 >m; save; rm m; seq 8 20 >n", "head: -m, +n"},
		"clean":          {"p", twice, "parent: a a1>a2"},
		"only commit":    {"p", committed, "none: "},
		"detached":       {"p", twice + "git checkout -q --detach; echo a3 >a", "head: a a2>a3"},
		"no repository":  {"p", "mkdir p; echo a >p/a", "none: "},
		"no commit":      {"p", "git init -q p; echo a >p/a", "none: "},
		"shallow":        {"q", twice + `git clone -q --depth 1 "file://$PWD" ../q; echo a3 >../q/a`, "head: a a2>a3"},
		"shallow, clean": {"q", twice + `git clone -q --depth 1 "file://$PWD" ../q`, "none: "},
		"worktree":       {"w", twice + "git worktree add -q ../w HEAD^; echo a3 >../w/a", "head: a a1>a3"},
		"subfolder":      {"p/d", committed + "echo a2 >a; echo b2 >d/b", "head: b b1>b2"},
		"never added":    {"p/e", committed + "mkdir e; echo e >e/e", "none: "},
		"in a submodule": {"p/lib", sub + "echo s2 >lib/s; echo a2 >a", "head: s s1>s2"},
		"has submodule":  {"p", sub + "echo s2 >lib/s; echo a2 >a", "head: a a1>a2, lib/s s1>s2"},
		"sparse":         {"p", committed + "git sparse-checkout set e; echo a2 >a", "head: a a1>a2"},
		"sparse index": {"p", committed + "git sparse-checkout set --sparse-index e; echo a2 >a; git add a",
			"head: a a1>a2"},
		"sha256": {"p", "export GIT_DEFAULT_HASH=sha256\n" + committed + "echo a2 >a", "head: a a1>a2"},
		"not text": {"p",
			committed + `ln -s a l; save; ln -sf d l; printf '\0' >bin; chmod +x d/b; echo a2 >a`, "head: a a1>a2"},
		"left out": {"p", committed + "mkdir node_modules; echo m >node_modules/m; save; echo a2 >a",
			"head: a a1>a2"},
		"ignored": {"p",
			committed + "echo '*.log' >.gitignore; echo x >old.log; git add -f old.log; save; rm old.log\n" +
				"echo mine >.git/info/exclude; echo x | tee new.log mine a.swp; echo a2 >a", "head: a a1>a2"},
		"autocrlf": {"p",
			committed + `git config core.autocrlf true; rm a d/b; git checkout -q .; printf 'a1\r\na2\r\n' >a`,
			"head: a a1\r>a1\r\na2\r"},
		"eol": {"p", committed + "echo '* eol=crlf' >.gitattributes; echo a2 >a; save; rm a d/b; git checkout -q .",
			"parent: +.gitattributes, a a1\r>a2\r"},
		"lfs": {"p",
			committed +
				"printf '" + pointer + "' >big; echo 'big filter=lfs' >.gitattributes; save; echo big >big; echo a2 >a",
			"head: a a1>a2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			start(t, c.root, c.script).expect(Query{}, c.want)
		})
	}
}

func TestUnsavedFiles(t *testing.T) {
	p := start(t, "p", committed+"echo b2 >d/b")
	p.buffers = map[string]string{"a": "a2\n", "d/b": "b1\n", "n": "n\n"}
	p.expect(Query{}, "head: a a1>a2, +n")
}

func TestSince(t *testing.T) {
	p := start(t, "p", committed+"git tag -am one v1; echo a2 >a; save; echo b2 >d/b")
	p.pass(true)
	got := p.expect(Query{Since: "v1"}, "since: a a1>a2, d/b b1>b2").Baseline
	first := must(git.Resolve(t.Context(), p.root, "HEAD^"))
	if want := (run.Baseline{Kind: run.BaselineSince, Revision: first, Ref: "v1"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	for _, ref := range []string{"v2", "--all", "^v1", "v1..HEAD", "HEAD:a"} {
		const cause = "git knows no such commit; if it exists elsewhere, fetch it first"
		p.expect(Query{Since: ref}, fmt.Sprintf("cannot compare with %q: %s", ref, cause))
	}
	start(t, "p", "mkdir p").expect(Query{Since: "v1"},
		`cannot compare with "v1": the project is not in a git repository`)
}

func TestWhatHappenedSinceThePass(t *testing.T) {
	const cloned = committed + "git clone -q . ../q; cd ../q; git branch other; echo a2 >a"
	const theirs = "(cd ../p; echo b2 >d/b; save); "
	for name, c := range map[string]struct{ script, want string }{
		"nothing": {"", "head: a a1>a2"},
		"edits": {"echo a3 >a; mv d e; echo n >n; echo x >a.swp",
			"passed: a a2>a3, -d/b, e/b from d/b, +n"},
		"converted":         {"git config core.autocrlf true; rm d/b; git checkout -q d/b; echo a3 >a", "passed: a a2>a3"},
		"own commits":       {"save; echo a3 >a; save; git commit -q --amend -m again", "passed: a a2>a3"},
		"packed":            {"git pack-refs --all; echo a3 >a", "passed: a a2>a3"},
		"new branch":        {"git checkout -qb new; echo a3 >a", "passed: a a2>a3"},
		"away and back":     {"save; git checkout -q other; git checkout -q main; echo a3 >a", "passed: a a2>a3"},
		"fetch":             {theirs + "git fetch -q; echo a3 >a", "passed: a a2>a3"},
		"other branch":      {"git checkout -qf other; echo b2 >d/b; save; echo a3 >a", "head: a a1>a3"},
		"pull":              {theirs + "git pull -q; echo a3 >a", "head: a a1>a3"},
		"pull, then commit": {theirs + "git pull -q; echo a3 >a; save", "parent: a a1>a3"},
		"merge":             {theirs + "save; git pull -q --no-rebase --no-commit; save; echo a3 >a", "head: a a2>a3"},
		"merging":           {theirs + "save; git pull -q --no-rebase --no-commit; echo a3 >a", "merge: a a2>a3, d/b b1>b2"},
		"rebase":            {theirs + "save; git pull -q --rebase; echo a3 >a", "head: a a2>a3"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := start(t, "q", cloned)
			p.pass(true)
			p.sh(c.script)
			p.expect(Query{}, c.want)
			p.checkout().Close() // which moves what passed out of the copy
			p.expect(Query{}, c.want)
		})
	}
}

func TestAPassIsOfTheCommitThatItsSnapshotSaw(t *testing.T) {
	p := start(t, "q", committed+"git clone -q . ../q; echo b2 >d/b; save")
	held := p.checkout()
	p.sh("git pull -q; echo a2 >a")
	held.MarkPassed(true)
	held.Close()
	p.expect(Query{}, "head: a a1>a2")
}

func TestASubmoduleThatMovedIsNotTheUsersChange(t *testing.T) {
	p := start(t, "p",
		"git init -q lib; cd lib; echo s1 >s; save; cd ..\n"+committed+"git submodule -q add ../lib; save")
	p.pass(true)
	p.sh("(cd ../lib; echo s2 >s; save); git submodule -q update --remote; echo a2 >a")
	p.expect(Query{}, "head: a a1>a2")
}

func TestPassesWithTestsAndWithout(t *testing.T) {
	p := start(t, "p", committed+"echo a2 >a")
	p.pass(false)
	p.expect(Query{WithTests: true}, "head: a a1>a2")
	p.pass(true)
	p.sh("echo a3 >a; rm -r d")
	p.pass(false)
	p.sh("echo a4 >a")
	p.expect(Query{WithTests: true}, "passed: a a2>a4, -d/b")
	p.expect(Query{}, "passed: a a3>a4")
}

func TestAPassWithoutGit(t *testing.T) {
	p := start(t, "p", "mkdir p; cd p; for i in $(seq 150); do echo 1 >f$i; done")
	p.pass(false)
	p.sh("for f in *; do echo 2 >$f; done")
	if c := must(Find(t.Context(), Query{Snapshot: p.snapshot(), WithTests: true})); len(c.Patch) != 150 {
		t.Errorf("%d files have changed since %s", len(c.Patch), c.Baseline)
	}
}

func TestAPassBeforeTheFirstCommit(t *testing.T) {
	p := start(t, "p", "git init -q p; echo a1 >p/a")
	p.pass(true)
	p.sh("echo a2 >a; save")
	p.expect(Query{}, "passed: a a1>a2")
}

func TestAPassThatIsHalfForgottenIsNoBaseline(t *testing.T) {
	p := start(t, "p", committed)
	p.pass(true)
	p.sh("echo a2 >a; rm $(grep -L main " + p.cache + "/shadows/*/passed*/*.gob)")
	p.expect(Query{}, "head: a a1>a2")
}

func TestWithoutTheGitProgram(t *testing.T) {
	p := start(t, "p", committed)
	t.Setenv("PATH", t.TempDir())
	testkit.Write(t, p.root, map[string]string{"a": "a2\n"})
	p.expect(Query{}, "none: ")
	p.expect(Query{Since: "HEAD"}, `cannot compare with "HEAD": git is not installed, or not on the PATH`)
	p.pass(true)
	testkit.Write(t, p.root, map[string]string{"a": "a3\n"})
	p.expect(Query{}, "passed: a a2>a3")
}

func TestAGreenCheckStartsNoGit(t *testing.T) {
	p := start(t, "p", committed+`mkdir ../bin; printf '#!/bin/sh\n: >"$0.ran"\n' >../bin/git; chmod +x ../bin/git`)
	t.Setenv("PATH", filepath.Join(p.top, "bin"))
	ran := func() bool {
		_, err := os.Stat(filepath.Join(p.top, "bin", "git.ran"))
		return err == nil
	}
	if p.pass(true); git.Branch(p.root) != "main" || ran() {
		t.Errorf("on %q, git ran: %t", git.Branch(p.root), ran())
	}
	if _, _ = git.Resolve(t.Context(), p.root, "HEAD"); !ran() {
		t.Error("this test would not notice git")
	}
}

// Each program here would leave a file, which expect would notice.
func TestNoProgramOfTheRepositoryRuns(t *testing.T) {
	const configure = `
		spy="$PWD/../spy"; printf '#!/bin/sh\necho "$@" >>"%s.ran"\n' "$spy" >"$spy"; chmod +x "$spy"
		echo '* filter=x diff=x' >.git/info/attributes
		for key in core.fsmonitor core.pager filter.x.clean filter.x.smudge filter.x.process diff.x.textconv \
			diff.x.command diff.external gpg.program remote.origin.uploadpack; do git config $key "$spy"; done
		git config log.showSignature true; git config protocol.file.allow always
		for hook in post-index-change reference-transaction; do cp "$spy" .git/hooks/$hook; done
	`
	p := start(t, "p", committed)
	p.pass(true)
	p.sh("echo a2 >a; save; echo a3 >a; touch d/b" + configure)
	p.expect(Query{}, "passed: a a1>a3")
	p.expect(Query{Since: "HEAD"}, "since: a a2>a3")

	partial := start(t, "q", committed+`echo a2 >a; save; git config uploadpack.allowFilter true
		git clone -q --filter=blob:none "file://$PWD" ../q; cd ../q`+configure)
	partial.expect(Query{}, "none: ")
	partial.expect(Query{Since: "HEAD^"},
		`cannot compare with "HEAD^": this clone lacks the contents of its files; fetch them first`)
}

func TestAHooksEnvironmentIsNotFollowed(t *testing.T) {
	p := start(t, "p", "git init -q other\n"+committed+"echo a2 >a")
	t.Setenv("GIT_DIR", filepath.Join(p.top, "other", ".git"))
	p.expect(Query{}, "head: a a1>a2")
}

func TestCancelled(t *testing.T) {
	p := start(t, "p", committed+"echo a2 >a")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Find(ctx, Query{Snapshot: p.snapshot()}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkFindInThisRepository(b *testing.B) {
	s := shadow.Open(b.TempDir(), testkit.Root(), shadow.Options{})
	snap := must(s.Snapshot(b.Context(), map[string]string{"go.mod": "unsaved"}))
	for b.Loop() {
		must(Find(b.Context(), Query{Snapshot: snap}))
	}
}
