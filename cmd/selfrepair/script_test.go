package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"selfrepair/internal/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"selfrepair": main})
}

// TestScripts runs each file under testdata/script against the real command and
// real compilers. docs/contributing.md describes the commands that scripts can use.
func TestScripts(t *testing.T) {
	inherited := toolEnvironment(t)
	groups, _ := filepath.Glob("testdata/script/*")
	// The traps of the copy must hold with the sandbox and without.
	const plainCopy = "testdata/script/copy-plain"
	for _, dir := range append(groups, plainCopy) {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			if testing.Short() && !slices.Contains([]string{"cli", "loop"}, filepath.Base(dir)) {
				t.Skip("these scripts run many real tools")
			}
			inherited := inherited
			if dir == plainCopy {
				dir, inherited = "testdata/script/copy", append(slices.Clip(inherited), "SELFREPAIR_SANDBOX=off")
			}
			t.Parallel()
			params := scripts(inherited)
			params.Dir = dir
			testscript.Run(t, params)
		})
	}
}

// scripts returns the commands and the environment that every script has.
func scripts(inherited []string) testscript.Params {
	return testscript.Params{
		RequireUniqueNames: true,
		UpdateScripts:      os.Getenv("SELFREPAIR_TEST_UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, inherited...)
			env.Setenv("SELFREPAIR_HOME", filepath.Join(env.WorkDir, ".home"))
			env.Values["state"] = &scriptState{t: env.T()}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"model": startModel, "held": awaitHeld, "release": release, "requests": saveRequests,
			"exits": exits, "remember": remember, "untouched": untouched, "need": need,
			"registry": startRegistry,
		},
	}
}

// toolEnvironment is what compilers need from outside: above all, their warm caches.
func toolEnvironment(t *testing.T) []string {
	out, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPATH").Output()
	var values map[string]string
	if err != nil || json.Unmarshal(out, &values) != nil {
		t.Fatalf("go env: %v", err)
	}
	vars := []string{"GOPROXY=off", "GOTOOLCHAIN=local", "GOFLAGS="}
	for name, value := range values {
		vars = append(vars, name+"="+value)
	}
	// Scripts have no home folder, so the tools that live in the real one are named outright.
	home, _ := os.UserHomeDir()
	for name, dir := range map[string]string{"RUSTUP_HOME": ".rustup", "CARGO_HOME": ".cargo", "PYENV_ROOT": ".pyenv"} {
		vars = append(vars, name+"="+cmp.Or(os.Getenv(name), filepath.Join(home, dir)))
	}
	for _, pair := range os.Environ() {
		if strings.HasPrefix(pair, "SELFREPAIR_TEST_") || strings.HasPrefix(pair, "JAVA_HOME=") {
			vars = append(vars, pair)
		}
	}
	return vars
}

type scriptState struct {
	t        testscript.T
	model    *testkit.Model
	contents map[string]string
}

func stateOf(ts *testscript.TestScript) *scriptState { return ts.Value("state").(*scriptState) }

// startModel serves each named file as one reply. A first line of "!" and a JSON
// object sets the other fields of testkit.Reply.
func startModel(ts *testscript.TestScript, _ bool, files []string) {
	var replies []testkit.Reply
	for _, file := range files {
		reply := testkit.Reply{Text: ts.ReadFile(file)}
		if options, ok := strings.CutPrefix(reply.Text, "!"); ok {
			options, reply.Text, _ = strings.Cut(options, "\n")
			ts.Check(json.Unmarshal([]byte(options), &reply))
		}
		replies = append(replies, reply)
	}
	model := testkit.StartModel(replies...)
	ts.Defer(model.Close)
	stateOf(ts).model = model
	ts.Setenv("MODEL_URL", model.URL)
	ts.Setenv("SELFREPAIR_BASE_URL", model.URL+"/v1")
	ts.Setenv("SELFREPAIR_MODEL", "scripted")
}

// awaitHeld gives up in the end, since a run that never asks the model would hold up all tests.
func awaitHeld(ts *testscript.TestScript, _ bool, _ []string) {
	select {
	case <-stateOf(ts).model.Holding:
	case <-time.After(3 * time.Minute):
		ts.Fatalf("the model was not asked")
	}
}

func release(ts *testscript.TestScript, _ bool, _ []string) { stateOf(ts).model.Release() }

// saveRequests asserts how many requests the model got, and writes each one's
// messages to $WORK/requestN.txt and its path, headers and body to $WORK/requestN.http.
func saveRequests(ts *testscript.TestScript, _ bool, args []string) {
	requests := stateOf(ts).model.Requests()
	for i, r := range requests {
		name := filepath.Join(ts.Getenv("WORK"), fmt.Sprintf("request%d", i+1))
		ts.Check(os.WriteFile(name+".txt", []byte(r.Text), 0o644))
		ts.Check(os.WriteFile(name+".http", fmt.Appendf(nil, "%s\n%v\n%s", r.Path, r.Header, r.Body), 0o644))
	}
	if got := strconv.Itoa(len(requests)); got != args[0] {
		ts.Fatalf("the model got %s requests, want %s", got, args[0])
	}
}

// exits runs a command and asserts its exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// remember notes every byte under a folder, and untouched asserts that none has changed since.
func remember(ts *testscript.TestScript, _ bool, args []string) {
	var err error
	stateOf(ts).contents, err = testkit.Contents(ts.MkAbs(args[0]))
	ts.Check(err)
}

func untouched(ts *testscript.TestScript, _ bool, args []string) {
	now, err := testkit.Contents(ts.MkAbs(args[0]))
	ts.Check(err)
	if !reflect.DeepEqual(now, stateOf(ts).contents) {
		ts.Fatalf("%s changed:\nwas %q\nnow %q", args[0], stateOf(ts).contents, now)
	}
}

// need skips without some programs, variables (SELFREPAIR_TEST_…), or "sandbox", a bubblewrap that works.
func need(ts *testscript.TestScript, _ bool, tools []string) {
	t := stateOf(ts).t
	for _, tool := range tools {
		switch {
		case tool == "sandbox":
			if exec.Command("bwrap", "--ro-bind", "/", "/", "--unshare-all", "true").Run() != nil {
				testkit.Lacks(t, "a bubblewrap that works")
			}
		case !strings.HasPrefix(tool, "SELFREPAIR_TEST_"):
			testkit.Need(t, tool)
		case ts.Getenv(tool) == "":
			testkit.Lacks(t, "the tools that .ci/run installs and names in "+tool)
		}
	}
}
