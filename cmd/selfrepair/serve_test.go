package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"selfrepair/internal/testkit"
)

// command is the real command, with a home of its own and a scripted model.
func command(t *testing.T, home string, model *testkit.Model, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "selfrepair", args...)
	cmd.Env = append(os.Environ(), "SELFREPAIR_HOME="+home, "SELFREPAIR_BASE_URL="+model.URL+"/v1", "SELFREPAIR_MODEL=scripted",
		"SELFREPAIR_PROVIDER=", "SELFREPAIR_API_KEY=", "SELFREPAIR_TOKEN=", "SELFREPAIR_SANDBOX=")
	return cmd
}

func scripted(t *testing.T, replies ...testkit.Reply) *testkit.Model {
	model := testkit.StartModel(replies...)
	t.Cleanup(model.Close)
	return model
}

type httpDoor struct {
	t          *testing.T
	cmd        *exec.Cmd
	url, token string
}

func startServe(t *testing.T, home string, model *testkit.Model, args ...string) httpDoor {
	d := httpDoor{t: t, cmd: command(t, home, model, append([]string{"serve", "--listen", ":0"}, args...)...)}
	said, _ := d.cmd.StderrPipe()
	if err := d.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.cmd.Wait() })
	for lines := bufio.NewScanner(said); d.url == "" && lines.Scan(); {
		if token, ok := strings.CutPrefix(lines.Text(), "token: "); ok {
			d.token = token
		} else if d.url, ok = strings.CutPrefix(lines.Text(), "listening on "); !ok || !strings.HasPrefix(d.url, "http://127.0.0.1:") {
			t.Fatalf("serve said %q", lines.Text())
		}
	}
	return d
}

func (d httpDoor) curl(path string, args ...string) string {
	out, err := exec.Command(testkit.Need(d.t, "curl"), append(args, "-sSN", "--noproxy", "*", "-H", "Authorization: Bearer "+d.token, d.url+path)...).CombinedOutput()
	if err != nil {
		d.t.Fatalf("curl: %v: %s", err, out)
	}
	return string(out)
}

type ending struct {
	RunID, Outcome, State, Summary string
	Success                        bool
	Attempts                       int
	Artifacts                      []string
}

// story tells a stream in a few words, without the phases in which the model has no part.
func story(t *testing.T, stream string) (words []string, done ending) {
	for _, m := range regexp.MustCompile(`event: (\w+)\ndata: (.*)\n\n`).FindAllStringSubmatch(stream, -1) {
		var e struct {
			Phase   string
			Attempt int
			Success bool
		}
		if err := json.Unmarshal([]byte(m[2]), &e); err != nil {
			t.Fatal(err)
		}
		switch {
		case m[1] == "build":
			words = append(words, fmt.Sprint("build ", e.Attempt, e.Success))
		case e.Phase == "fixing":
			words = append(words, fmt.Sprint("fixing ", e.Attempt))
		case m[1] != "phase":
			words = append(words, m[1])
			_ = json.Unmarshal([]byte(m[2]), &done)
		}
	}
	return slices.Compact(words), done
}

func viteProject(t *testing.T) string {
	tools := os.Getenv("SELFREPAIR_TEST_NODE")
	if tools == "" {
		testkit.Lacks(t, "the tools that .ci/run installs and names in SELFREPAIR_TEST_NODE")
	}
	root := testkit.Folder(t, map[string]string{
		"package.json":     `{"name": "p", "type": "module", "scripts": {"build": "vite build"}}`,
		".selfrepair.toml": "[[check]]\ncommand = 'npm run build'\nstage = 'build'\nartifacts = ['dist']\n",
		"index.html":       `<script type="module" src="/main.js"></script>`,
		"main.js":          "import { greet } from './welcome.js';\nconsole.log(greet());\n",
		"hello.js":         "export const greet = () => 'hello there';\n",
		"dist/stale.txt":   "from an earlier build",
	})
	if err := os.Symlink(tools, filepath.Join(root, "node_modules")); err != nil {
		t.Fatal(err)
	}
	return root
}

func importing(name string) testkit.Reply {
	return testkit.Edit("main.js", "import { greet } from './welcome.js';", "import { greet } from './"+name+".js';")
}

func TestServeRepairsAViteProject(t *testing.T) {
	t.Parallel()
	root := viteProject(t)
	before, _ := testkit.Contents(root)
	post := []string{"-H", "Accept: text/event-stream", "-d", fmt.Sprintf(`{"dir": %q}`, root)}

	d := startServe(t, t.TempDir(), scripted(t, importing("a"), importing("b"), importing("c")), "--artifacts", "--max-attempts", "3", root)
	stream := d.curl("/v1/repairs", post...)
	after, _ := testkit.Contents(root)
	if _, done := story(t, stream); done.Success || done.Attempts != 3 || done.Outcome != "gave_up" || !maps.Equal(before, after) {
		t.Fatalf("with a model that is always wrong:\n%s", stream)
	}

	d = startServe(t, t.TempDir(), scripted(t, importing("a"), importing("hello")), "--artifacts", root)
	stream = d.curl("/v1/repairs", post...)
	words, done := story(t, stream)
	if strings.Join(words, ", ") != "build 0 false, fixing 1, data, build 1 false, fixing 2, data, build 2 true, done" ||
		!done.Success || done.Attempts != 2 || !strings.HasPrefix(done.Summary, "[Fix Summary] main.js") || !slices.Equal(done.Artifacts, []string{"dist"}) {
		t.Fatalf("with a model that is wrong once:\n%s", stream)
	}
	if built, _ := testkit.Contents(filepath.Join(root, "dist")); built["stale.txt"] != "" || !strings.Contains(fmt.Sprint(built), "hello there") {
		t.Errorf("dist holds %q", built)
	}
	if err := d.cmd.Process.Signal(syscall.SIGTERM); err == nil && d.cmd.Wait() != nil {
		t.Errorf("after SIGTERM: %v", d.cmd.ProcessState)
	}
}

func TestARunThatWasCutOffReadsAsSuchAndResumes(t *testing.T) {
	t.Parallel()
	root, home := testkit.Folder(t, map[string]string{"greet": "echo 'hello\n"}), t.TempDir()
	fix := testkit.Edit("greet", "echo 'hello", "echo 'hello'")
	model := scripted(t, fix.Held(), fix)
	d := startServe(t, home, model, "--check", "sh -n greet", root)
	var going, waiting, now ending
	for _, run := range []*ending{&going, &waiting} {
		_ = json.Unmarshal([]byte(d.curl("/v1/repairs", "-H", "Prefer: respond-async", "-d", "{}")), run)
	}
	<-model.Holding
	_ = d.cmd.Process.Kill()
	_ = d.cmd.Wait()

	d = startServe(t, home, model, "--check", "sh -n greet", root)
	for _, run := range []ending{going, waiting} {
		_ = json.Unmarshal([]byte(d.curl("/v1/repairs/"+run.RunID)), &now)
		words, done := story(t, d.curl("/v1/repairs/"+run.RunID+"/events"))
		if now.State != "interrupted" || done.Success || !strings.Contains(done.Summary, "interrupted") || run.RunID == going.RunID && !slices.Contains(words, "fixing 1") {
			t.Errorf("it reads as %+v, and replays as %v %+v", now, words, done)
		}
	}
	_ = json.Unmarshal([]byte(d.curl("/v1/repairs", "-d", fmt.Sprintf(`{"resume": %q}`, going.RunID))), &now)
	if now.RunID != going.RunID || now.Outcome != "fixed" {
		t.Errorf("resumed: %+v", now)
	}
}
