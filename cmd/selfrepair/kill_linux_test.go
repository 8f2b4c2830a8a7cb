package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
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

// files describes the project, without the folder that an undo leaves empty.
func files(root string) string {
	all, _ := testkit.Contents(root)
	delete(all, "lib")
	return fmt.Sprintf("%q", all)
}

func (v victim) is(want map[string]string) bool {
	return files(v.root) == files(testkit.Folder(v.t, want))
}

// A moment is the project and the state folder, as testkit.Contents describes them.
type moment [2]map[string]string

func (v victim) folders() [2]string { return [2]string{v.root, filepath.Join(v.home, "state")} }

// moments runs a command, and returns what a kill would leave before each of its writes, and after the last.
func (v victim) moments(cmd *exec.Cmd, started func()) (all []moment) {
	note := func() (kill bool) {
		var now moment
		for i, dir := range v.folders() {
			now[i], _ = testkit.Contents(dir)
		}
		// Nothing reads a record that is half written, or a run's events.
		maps.DeleteFunc(now[1], func(name, _ string) bool { return strings.HasPrefix(name, "runs/") && filepath.Ext(name) != ".json" })
		if len(all) == 0 || !reflect.DeepEqual(now, all[len(all)-1]) {
			all = append(all, now)
		}
		return false
	}
	trace(v.t, cmd, note, started)
	note()
	return all
}

func (v victim) goBackTo(m moment) {
	for i, dir := range v.folders() {
		err := os.RemoveAll(dir)
		for _, name := range slices.Sorted(maps.Keys(m[i])) {
			if mode, text, _ := strings.Cut(m[i][name], " "); mode[0] == 'd' {
				err = errors.Join(err, os.MkdirAll(filepath.Join(dir, name), 0o777))
			} else {
				testkit.Write(v.t, dir, map[string]string{name: text})
			}
		}
		if err != nil {
			v.t.Fatal(err)
		}
	}
}

// elsewhere is a command that has no business with the project.
func (v victim) elsewhere(args ...string) *exec.Cmd {
	cmd := v.command(args...)
	cmd.Dir = v.home
	return cmd
}

// restartFrom starts some command after each moment, and then wants the project in one of two states. It calls isNew in the second.
func (v victim) restartFrom(moments []moment, old, fresh map[string]string, isNew func()) (mixed []moment) {
	v.t.Helper()
	for i, m := range moments {
		if v.goBackTo(m); !v.is(old) && !v.is(fresh) {
			mixed = append(mixed, m)
		}
		_ = v.elsewhere([]string{"lsp", "--version", "runs"}[i%3]).Run()
		if left, _ := filepath.Glob(filepath.Join(v.home, "state/deliveries/*-*.*")); len(left) > 0 {
			v.t.Fatalf("moment %d leaves %s", i, left)
		}
		if v.is(fresh) {
			isNew()
		} else if !v.is(old) {
			v.t.Fatalf("after moment %d the project is %s", i, files(v.root))
		}
	}
	if len(mixed) < 2 {
		v.t.Fatalf("only %d moments fell inside the delivery", len(mixed))
	}
	return mixed
}

func TestKilledAtEveryStepOfARepair(t *testing.T) {
	t.Parallel()
	v := newVictim(t, unrepaired)
	undo := func() {
		if v.run("runs", "undo"); !v.is(unrepaired) {
			t.Fatalf("the undo left %s", files(v.root))
		}
	}
	mixed := v.restartFrom(v.moments(v.command("fix"), nil), unrepaired, repaired, undo)

	// The recovery is killed in its turn.
	v.goBackTo(mixed[len(mixed)-1])
	v.restartFrom(v.moments(v.elsewhere("runs"), nil), unrepaired, repaired, undo)
}

func TestKilledBetweenTwoFiles(t *testing.T) {
	t.Parallel()
	v := newVictim(t, unrepaired)
	halfway := func() bool {
		text, _ := os.ReadFile(filepath.Join(v.root, "a.sh"))
		return string(text) == repaired["a.sh"]
	}
	if !trace(t, v.command("fix"), halfway, nil) || v.is(repaired) {
		t.Fatal("the kill missed")
	}
	// Not even settings that cannot be read stand in the way.
	testkit.Write(t, v.home, map[string]string{"config.toml": "["})
	if out, _ := v.command("check").CombinedOutput(); !v.is(unrepaired) || !strings.Contains(string(out), "took back an interrupted change to "+v.root) {
		t.Errorf("the project is %s after: %s", files(v.root), out)
	}
}

func TestKilledAtEveryStepOfAnUndo(t *testing.T) {
	t.Parallel()
	v := newVictim(t, unrepaired)
	v.run("fix")
	records, _ := filepath.Glob(filepath.Join(v.home, "state/runs/*.json"))
	mixed := v.restartFrom(v.moments(v.command("runs", "undo"), nil), repaired, unrepaired, func() {
		if record, _ := os.ReadFile(records[0]); !strings.Contains(string(record), `"undone":true`) {
			t.Fatalf("the record is %s", record)
		}
	})
	v.goBackTo(mixed[0])
	if v.run("runs", "undo"); !v.is(unrepaired) {
		t.Errorf("a second undo left %s", files(v.root))
	}
}

func TestKilledAtEveryStepOfCopyingArtifacts(t *testing.T) {
	t.Parallel()
	source := map[string]string{".gitignore": "site\napp\n", "app": "old",
		".selfrepair.toml": "[[check]]\ncommand = 'mkdir -p site; echo new > site/new; echo new > app'\nartifacts = ['site', 'app']\n"}
	stale, built := with(source, map[string]string{"site/old": "old"}), with(source, map[string]string{"site/new": "new\n", "app": "new\n"})
	v, token := newVictim(t, stale), strings.Repeat("t", 32)
	cmd := v.command("serve", "--listen", ":0", "--artifacts", v.root)
	cmd.Env = append(cmd.Env, "SELFREPAIR_TOKEN="+token)
	said, _ := cmd.StderrPipe()
	v.restartFrom(v.moments(cmd, func() {
		defer func() { _ = cmd.Process.Kill() }()
		for lines := bufio.NewScanner(said); lines.Scan(); {
			if url, ok := strings.CutPrefix(lines.Text(), "listening on "); ok {
				request, _ := http.NewRequest(http.MethodPost, url+"/v1/repairs", nil)
				request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
				if response, err := http.DefaultClient.Do(request); err == nil {
					_ = response.Body.Close()
				}
				return
			}
		}
	}), stale, built, func() {})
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
