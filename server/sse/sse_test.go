package sse

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

func TestAStreamIsFlushedAndReplayed(t *testing.T) {
	was := heartbeat
	heartbeat = time.Millisecond
	t.Cleanup(func() { heartbeat = was })
	model := testkit.StartModel(mend("hello").Held()).Use(t)
	o := Options{Folders: []string{testkit.Folder(t, project(".", "hello"))}}
	c := serve(t, o)

	// The model has not finished, so these arrive only if they are flushed.
	first := c.stream("POST", "/v1/repairs", `{"intent": "be polite"}`)
	events, path := first.until("data"), first.Header.Get("Location")
	if beat := first.until(":"); len(beat) != 1 {
		t.Fatalf("want a heartbeat, got %v", beat)
	}
	_ = first.Body.Close()
	expect(t, c.object(200, "GET", path, ""), "state", "running")
	second := c.stream("GET", path+"/events", "", "Last-Event-ID", events[len(events)-1].id)
	model.Release()
	events = append(events, second.rest()...)
	for i, e := range events {
		if e.id != strconv.Itoa(i+1) || (e.kind == "done") != (i == len(events)-1) {
			t.Fatalf("event %d is %v", i+1, e)
		}
	}
	done, stored := events[len(events)-1].object(), c.object(200, "GET", path, "")
	expect(t, done, "success", true, "applied", true, "summary", "[Fix Summary] greet: mend greet")
	if done["state"] = "finished"; !reflect.DeepEqual(done, stored) {
		t.Errorf("done is\n%v, and the record\n%v", done, stored)
	}
	if !strings.Contains(model.Requests()[0].Text, "be polite") {
		t.Error("the intent did not reach the model")
	}

	c.stop()
	c = serve(t, o)
	if again := c.stream("GET", path+"/events", "", "Last-Event-ID", "2").rest(); !slices.Equal(again, events[2:]) {
		t.Errorf("after a restart, the replay is\n%v, want\n%v", again, events[2:])
	}
	if r := c.stream("GET", path+"/events", "", "Last-Event-ID", strconv.Itoa(len(events))); r.StatusCode != 204 {
		t.Errorf("after done: %s", r.Status)
	}
	c.object(409, "POST", "/v1/repairs", `{"resume": "`+filepath.Base(path)+`"}`)
	serve(t, Options{Folders: []string{t.TempDir()}}).object(404, "GET", path, "")
}

func TestAReaderThatNeverReadsStallsNothing(t *testing.T) {
	// With their framing, these are more events than the buffers of a socket hold.
	reply := mend("hello")
	reply.Text = strings.Repeat(strings.Repeat("<", 99)+"\n", 9000) + reply.Text
	testkit.StartModel(reply).Use(t)
	ended := make(chan bool, 1)
	c := serve(t, Options{Folders: []string{testkit.Folder(t, project(".", "hello"))}, Ended: func(_ string, r run.Result) { ended <- r.Applied }})
	unread := c.stream("POST", "/v1/repairs", "")
	if !<-ended {
		t.Error("the fix was not applied")
	}
	if events := unread.rest(); events[len(events)-1].kind != "done" {
		t.Errorf("the late reader's last event is %v", events[len(events)-1])
	}
}

func TestRefusals(t *testing.T) {
	files := project("apps/p", "hello")
	maps.Copy(files, project("private", "hello"))
	files["apps/empty/note"], files["module/go.mod"], files["module/part/a.go"] = "", "module m\n", "package a\n"
	top := testkit.Folder(t, files)
	if err := os.Symlink(filepath.Join(top, "private"), filepath.Join(top, "apps/link")); err != nil {
		t.Skip(err)
	}
	c := serve(t, Options{Folders: []string{filepath.Join(top, "apps"), filepath.Join(top, "module/part")}, Hosts: []string{"repair.test"}, Origins: []string{"https://app.test/"}})
	for _, r := range []struct {
		status     int
		body, says string
		headers    []string
	}{
		{401, `{"dir": "p"}`, "Bearer", []string{"Authorization", ""}},
		{401, `{"dir": "p"}`, "Bearer", []string{"Authorization", "Bearer sesam"}},
		{403, `{"dir": "p"}`, "--allow-host", []string{"Host", "other.test"}},
		{403, `{"dir": "p"}`, "--allow-origin", []string{"Origin", "https://other.test"}},
		{403, `{"dir": "p"}`, "--allow-origin", []string{"Origin", "null"}},
		{403, `{"dir": "../private"}`, "outside", nil},
		{403, `{"dir": ` + strconv.Quote(filepath.Join(top, "apps/link")) + `}`, "outside", nil},
		{403, `{"dir": ` + strconv.Quote(filepath.Join(top, "module/part")) + `}`, "part of the project", nil},
		{404, `{"dir": "gone"}`, "no folder", nil},
		{422, `{"dir": "empty"}`, "found no project", []string{"Host", "repair.test:80", "Origin", "https://app.test"}},
		{400, `{}`, "name a dir", nil},
		{400, `{"dir": "p", "check": "true"}`, `unknown field "check"`, nil},
		{400, `{"dir": "p", "model": {"baseUrl": "x"}}`, `unknown field "model"`, nil},
		{400, `{"dir": "p", "dryRun": "yes"}`, "dryRun cannot be a JSON string", nil},
		{400, `{"dir": `, "JSON object", nil},
		{404, `{"resume": "../trust"}`, "no run", nil},
		{413, `{"dir": "p", "errorLog": "` + strings.Repeat("x", maxBody) + `"}`, "more than 1 MB", nil},
	} {
		if said, _ := c.object(r.status, "POST", "/v1/repairs", r.body, r.headers...)["error"].(string); !strings.Contains(said, r.says) {
			t.Errorf("%.80s %v: %q does not say %q", r.body, r.headers, said, r.says)
		}
	}
	if r := c.stream("OPTIONS", "/v1/repairs", "", "Origin", "https://app.test", "Authorization", ""); r.Header.Get("Access-Control-Allow-Origin") != "https://app.test" {
		t.Errorf("a browser's question got %s %v", r.Status, r.Header)
	}
}

func TestProjectsGoSideBySideAndRunsInTurn(t *testing.T) {
	model := testkit.StartModel(mend("one").Held(), mend("two")).Use(t)
	files := project("a", "one")
	maps.Copy(files, project("b", "two"))
	c := serve(t, Options{Folders: []string{testkit.Folder(t, files)}, MaxRuns: 3})
	first := c.begin(`{"dir": "a"}`)
	<-model.Holding
	expect(t, c.object(200, "POST", "/v1/repairs", `{"dir": "b"}`), "outcome", "fixed")
	second, third := c.begin(`{"dir": "a"}`), c.begin(`{"dir": "a"}`)
	c.object(429, "POST", "/v1/repairs", `{"dir": "b"}`)
	expect(t, c.object(200, "DELETE", second, ""), "outcome", "cancelled", "checkRuns", 0.0)
	expect(t, c.object(200, "GET", third, ""), "state", "queued")
	model.Release()
	events := c.stream("GET", third+"/events", "").rest()
	expect(t, events[len(events)-1].object(), "outcome", "clean")
	expect(t, c.object(200, "DELETE", first, ""), "outcome", "fixed")
}

func TestStoppingEndsEveryStreamAndLosesNoRun(t *testing.T) {
	model := testkit.StartModel(mend("hello").Held(), mend("hello").Held()).Use(t)
	o := Options{Folders: []string{testkit.Folder(t, project(".", "hello"))}}
	c := serve(t, o)
	cut := c.stream("POST", "/v1/repairs", "")
	<-model.Holding
	c.stop()
	events := cut.rest()
	expect(t, events[len(events)-1].object(), "outcome", "cancelled", "success", false)

	// With time to spare, the run that is going ends as it would have, and the one that waits is cancelled.
	o.Grace = time.Hour
	c = serve(t, o)
	resumed := c.stream("POST", "/v1/repairs", `{"resume": "`+cut.Header.Get("X-Run-Id")+`"}`)
	<-model.Holding
	waiting := c.stream("POST", "/v1/repairs", "")
	go c.stop()
	expect(t, waiting.rest()[0].object(), "outcome", "cancelled")
	c.object(503, "POST", "/v1/repairs", "")
	model.Release()
	events = resumed.rest()
	expect(t, events[len(events)-1].object(), "outcome", "fixed", "runId", cut.Header.Get("X-Run-Id"))
}

func TestALogFromElsewhereIsTheGoal(t *testing.T) {
	edit := testkit.Edit("src/app.js", "user.name", "user?.name")
	model := testkit.StartModel(edit, edit, mend("hello")).Use(t)
	files := project(".", "hello")
	files["src/app.js"] = strings.Repeat("// filler\n", 300) + "user.name\n"
	root := testkit.Folder(t, files)
	c := serve(t, Options{Folders: []string{root}})
	log := `"errorLog": "Uncaught TypeError: user is undefined\n    at http://localhost:5173/src/app.js?t=17:301:1"`

	// No check can see it, so nothing is written unasked, and the failing check is not the run's business.
	expect(t, c.object(200, "POST", "/v1/repairs", "{"+log+"}"), "outcome", "unverified", "applied", false, "success", false, "attempts", 1.0)
	if text := model.Requests()[0].Text; !strings.Contains(text, "user is undefined") || !strings.Contains(text, "\nuser.name") || strings.Contains(text, "greet") {
		t.Errorf("the request was:\n%s", text)
	}
	expect(t, c.object(200, "POST", "/v1/repairs", `{"accept": true, `+log+"}"), "outcome", "unverified", "applied", true)

	// One that a check prints too is verified by that check.
	said := c.object(200, "POST", "/v1/repairs", `{"dryRun": true, `+`"errorLog": `+strconv.Quote("step 3\n"+syntaxError(t, root)+"Error: exit code 2")+"}")
	expect(t, said, "outcome", "fixed", "applied", false)
}

func syntaxError(t *testing.T, root string) string {
	cmd := exec.Command("sh", "-n", "greet")
	cmd.Dir = root
	out, err := cmd.CombinedOutput()
	if err == nil {
		t.Fatal("the script parses")
	}
	return string(out)
}

func TestArtifactsAreOfTheFilesAsTheyAreNow(t *testing.T) {
	model := testkit.StartModel(mend("hello").Held()).Use(t)
	files := project(".", "hello")
	files[".selfrepair.toml"] = "[[check]]\ncommand = 'sh -n greet && mkdir dist && cp page dist/ && ln -s ../greet dist/link'\nartifacts = ['dist']\n"
	files["page"] = "old"
	root := testkit.Folder(t, files)
	c := serve(t, Options{Folders: []string{root}, Artifacts: true})
	s := c.stream("POST", "/v1/repairs", "")
	<-model.Holding
	testkit.Write(t, root, map[string]string{"page": "new"})
	model.Release()
	events := s.rest()
	if built := must(testkit.Contents(filepath.Join(root, "dist"))); !strings.HasSuffix(built["page"], " new") || built["link"] != "" {
		t.Errorf("dist holds %q after %v", built, events[len(events)-1])
	}
}

func TestABadEditLeavesTheLastGoodSettings(t *testing.T) {
	root := testkit.Folder(t, project(".", "hello'"))
	c := serve(t, Options{Folders: []string{root}})
	c.object(404, "GET", "/v1/repairs/none", "") // it has started
	testkit.Write(t, root, map[string]string{".selfrepair.toml": "[[check]]\ncomand = 'false'\n"})
	result := c.object(200, "POST", "/v1/repairs", "")
	if expect(t, result, "outcome", "clean"); !strings.Contains(fmt.Sprint(result["warnings"]), ".selfrepair.toml:2: check.comand") {
		t.Errorf("the warnings are %v", result["warnings"])
	}
}
