package main

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"selfrepair/internal/testkit"
)

// The repair grows one file, shrinks another, and makes a third in a new folder.
var (
	unrepaired = map[string]string{
		".selfrepair.toml": "[[check]]\ncommand = 'for f in ?.sh lib/*.sh; do . ./$f; done; test $a$b$c = 100023'\n",
		"a.sh":             "a=1\n# end\n", "b.sh": "b=2000\n# end\n",
	}
	repaired  = with(unrepaired, map[string]string{"a.sh": "a=1000\n# end\n", "b.sh": "b=2\n# end\n", "lib/c.sh": "c=3\n"})
	theRepair = testkit.Reply{Text: testkit.Edit("a.sh", "a=1", "a=1000").Text +
		"\nb.sh\n<<<<<<< SEARCH\nb=2000\n=======\nb=2\n>>>>>>> REPLACE\n\nlib/c.sh\n<<<<<<< SEARCH\n=======\nc=3\n>>>>>>> REPLACE\n"}
)

func with(files, more map[string]string) map[string]string {
	files = maps.Clone(files)
	maps.Copy(files, more)
	return files
}

// A victim is a project, and a home for the commands that are killed in it.
type victim struct {
	t          *testing.T
	root, home string
	model      *testkit.Model
}

func newVictim(t *testing.T, files map[string]string) victim {
	return victim{t, testkit.Folder(t, files), t.TempDir(), scripted(t, theRepair)}
}

func (v victim) command(args ...string) *exec.Cmd {
	cmd := command(v.t, v.home, v.model, args...)
	cmd.Dir, cmd.Env = v.root, append(cmd.Env, "SELFREPAIR_SANDBOX=off", "GOMAXPROCS=1") // idle threads are costly to trace
	return cmd
}

func (v victim) run(args ...string) {
	v.t.Helper()
	if out, err := v.command(args...).CombinedOutput(); err != nil {
		v.t.Fatalf("%s: %v\n%s", args, err, out)
	}
}

// files describes the project, without folders, since an undo leaves an empty one.
func files(root string) string {
	all, _ := testkit.Contents(root)
	maps.DeleteFunc(all, func(name, _ string) bool { return name == "lib" })
	return fmt.Sprintf("%q", all)
}

func (v victim) is(want map[string]string) bool {
	return files(v.root) == files(testkit.Folder(v.t, want))
}

// look changes with every write to the project, and every step of a run or a delivery.
func (v victim) look() string {
	project, _ := testkit.Contents(v.root)
	state, _ := testkit.Contents(filepath.Join(v.home, "state"))
	maps.DeleteFunc(state, func(name, _ string) bool { return strings.Contains(name, ".tmp-") || filepath.Ext(name) == "" })
	return fmt.Sprint(project, state)
}

// restart starts a command that has no business with the project. If that has work to do, it is killed once too.
func (v victim) restart(mixed bool, args ...string) {
	first, second := v.command(args...), v.command(args...)
	first.Dir, second.Dir = v.home, v.home
	if mixed {
		killAtChange(v.t, first, 1, v.look, nil)
	}
	_ = second.Run()
	if left, _ := filepath.Glob(filepath.Join(v.home, "state/deliveries/*.*")); len(left) > 0 {
		v.t.Fatalf("left behind: %s", left)
	}
}

// everyMoment tries n = 1, 2, … until there is nothing left to kill. Some kill must have left a mix, or the test proves nothing.
func everyMoment(t *testing.T, try func(n int) (killed, mixed bool)) {
	t.Parallel()
	mixes := 0
	for n, killed := 1, true; killed; n++ {
		var mixed bool
		if killed, mixed = try(n); mixed {
			mixes++
		}
	}
	if mixes < 3 {
		t.Errorf("only %d kills fell inside the delivery", mixes)
	}
}

func TestKilledAtEveryStepOfARepair(t *testing.T) {
	everyMoment(t, func(n int) (killed, mixed bool) {
		v := newVictim(t, unrepaired)
		killed = killAtChange(t, v.command("fix"), n, v.look, nil)
		mixed = !v.is(unrepaired) && !v.is(repaired)
		v.restart(mixed, []string{"lsp", "--version"}[n%2])
		if v.is(repaired) {
			v.run("runs", "undo")
		} else if !killed {
			t.Fatal("the repair fails by itself")
		}
		if !v.is(unrepaired) {
			t.Fatalf("killed at change %d, the project is %s", n, files(v.root))
		}
		return killed, mixed
	})
}

func TestKilledAtEveryStepOfAnUndo(t *testing.T) {
	v := newVictim(t, unrepaired)
	v.run("fix")
	records, _ := filepath.Glob(filepath.Join(v.home, "state/runs/*.json"))
	record, _ := os.ReadFile(records[0])
	everyMoment(t, func(n int) (killed, mixed bool) {
		testkit.Write(t, v.root, repaired)
		testkit.Write(t, "", map[string]string{records[0]: string(record)})
		killed = killAtChange(t, v.command("runs", "undo"), n, v.look, nil)
		mixed = !v.is(unrepaired) && !v.is(repaired)
		if v.restart(mixed, "runs", "list"); v.is(repaired) {
			v.run("runs", "undo")
		}
		if now, _ := os.ReadFile(records[0]); !v.is(unrepaired) || !strings.Contains(string(now), `"undone":true`) {
			t.Fatalf("killed at change %d, the project is %s and the record %s", n, files(v.root), now)
		}
		return killed, mixed
	})
}

func TestKilledAtEveryStepOfCopyingArtifacts(t *testing.T) {
	source := map[string]string{".gitignore": "site\napp\n", "app": "old",
		".selfrepair.toml": "[[check]]\ncommand = 'mkdir -p site; echo new > site/new; echo new > app'\nartifacts = ['site', 'app']\n"}
	stale, built := with(source, map[string]string{"site/old": "old"}), with(source, map[string]string{"site/new": "new\n", "app": "new\n"})
	everyMoment(t, func(n int) (killed, mixed bool) {
		v := newVictim(t, stale)
		cmd := v.command("serve", "--listen", ":0", "--artifacts", v.root)
		cmd.Env = append(cmd.Env, "SELFREPAIR_TOKEN="+strings.Repeat("t", 32))
		said, _ := cmd.StderrPipe()
		killed = killAtChange(t, cmd, n, func() string { return files(v.root) }, func() {
			defer func() { _ = cmd.Process.Kill() }()
			for lines := bufio.NewScanner(said); lines.Scan(); {
				if url, ok := strings.CutPrefix(lines.Text(), "listening on "); ok {
					request, _ := http.NewRequest(http.MethodPost, url+"/v1/repairs", strings.NewReader("{}"))
					request.Header = http.Header{"Authorization": {"Bearer " + strings.Repeat("t", 32)}, "Accept": {"text/event-stream"}, "Content-Type": {"application/json"}}
					if response, err := http.DefaultClient.Do(request); err == nil {
						_, _ = io.Copy(io.Discard, response.Body)
						_ = response.Body.Close()
					}
					return
				}
			}
		})
		mixed = !v.is(stale) && !v.is(built)
		if v.restart(mixed, "runs", "list"); !v.is(built) && (!killed || !v.is(stale)) {
			t.Fatalf("killed at change %d, the project is %s", n, files(v.root))
		}
		return killed, mixed
	})
}

func TestNoCheckOutlivesAKill(t *testing.T) {
	for _, sandbox := range []string{"off", "auto"} {
		t.Run(sandbox, func(t *testing.T) {
			t.Parallel()
			if sandbox == "auto" && exec.Command("bwrap", "--ro-bind", "/", "/", "--unshare-all", "true").Run() != nil {
				testkit.Lacks(t, "a bubblewrap that works")
			}
			// Every process of the check holds the pipe, so it ends when the last of them has.
			v, shared := newVictim(t, unrepaired), t.TempDir()
			pipe := filepath.Join(shared, "pipe")
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			testkit.Write(t, v.home, map[string]string{"config.toml": fmt.Sprintf("repair.sandbox_writable = [%q]", shared)})
			// A check's output is read only once it is tethered, and more than a pipe holds must be read.
			cmd := v.command("fix", "--check", "exec 3>'"+pipe+"'; trap '' HUP INT TERM; sleep 900 & (sleep 900 &); seq 200000; echo >&3; wait")
			cmd.Env = append(cmd.Env, "SELFREPAIR_SANDBOX="+sandbox)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			held, err := os.Open(pipe)
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = held.Close() }()
			_ = held.SetReadDeadline(time.Now().Add(2 * time.Minute)) // only turns a hang into a failure
			_, err = held.Read(make([]byte, 1))
			_, _ = cmd.Process.Kill(), cmd.Wait()
			if _, end := io.ReadAll(held); err != nil || end != nil {
				t.Fatalf("the check never started, or lives on: %v, %v", err, end)
			}
		})
	}
}
