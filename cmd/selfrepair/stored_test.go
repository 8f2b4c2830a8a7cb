package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"selfrepair/internal/testkit"
)

// A stored is a project and a home folder as an earlier release left them.
type stored struct {
	t          *testing.T
	root, home string
	model      *testkit.Model
}

// unpack lays out a fixture of testdata/format-1. The command wrote those itself, at ec8f58a, and only the
// paths were replaced. Never regenerate them: users have files like them.
func unpack(t *testing.T, fixture string, replies ...testkit.Reply) stored {
	t.Parallel()
	archive, err := txtar.ParseFile(filepath.Join("testdata/format-1", fixture+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	dir := testkit.Folder(t, nil)
	s := stored{t, filepath.Join(dir, "project"), filepath.Join(dir, "home"), scripted(t, replies...)}
	quoted, _ := json.Marshal(s.root)
	fill := strings.NewReplacer("@PROJECT@", strings.Trim(string(quoted), `"`),
		"@PROJECT-HASH@", s.notePrefix(), "@MODEL@", s.model.URL)
	for _, f := range archive.Files {
		testkit.Write(t, dir, map[string]string{fill.Replace(f.Name): fill.Replace(string(f.Data))})
	}
	return s
}

func (s stored) notePrefix() string {
	sum := sha256.Sum256([]byte(s.root))
	return fmt.Sprintf("%x", sum[:8])
}

// run returns what a command that must succeed prints.
func (s stored) run(args ...string) string {
	s.t.Helper()
	cmd := command(s.t, s.home, s.model, args...)
	cmd.Dir = s.root
	if args[0] == "doctor" {
		cmd.Env = append(cmd.Env, "SELFREPAIR_BASE_URL=", "SELFREPAIR_MODEL=")
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", args, err, out)
	}
	return string(out)
}

// file returns the text of the first file that matches, or "none".
func (s stored) file(dir, pattern string) string {
	matches, _ := filepath.Glob(filepath.Join(dir, pattern))
	if len(matches) == 0 {
		return "none"
	}
	data, _ := os.ReadFile(matches[0])
	return string(data)
}

func (s stored) decode(pattern string) (value map[string]any) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.file(s.home, pattern)), &value); err != nil {
		s.t.Fatal(err)
	}
	return value
}

func (s stored) record() map[string]any { return s.decode("state/runs/*.json") }

// expect asserts that text has each part, however the two are spaced.
func (s stored) expect(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
			s.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// survives asserts that now has every value of was. It may have more fields.
func (s stored) survives(place string, was, now any) {
	s.t.Helper()
	switch was := was.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range was {
			s.survives(place+"."+name, value, fields[name])
		}
		return
	case []any:
		if items, _ := now.([]any); len(items) == len(was) {
			for i := range was {
				s.survives(fmt.Sprint(place, ".", i), was[i], items[i])
			}
			return
		}
	}
	if !reflect.DeepEqual(was, now) {
		s.t.Errorf("%s was %v, and is now %v", place, was, now)
	}
}

func TestStoredRecordsSurviveAReadAndAWrite(t *testing.T) {
	for _, fixture := range []string{"applied", "gave-up", "interrupted", "generated", "served"} {
		t.Run(fixture, func(t *testing.T) {
			s := unpack(t, fixture)
			was := s.record()
			// Recovering an undo of no files has the record read, marked and written.
			note, _ := json.Marshal(map[string]any{"version": 1, "root": s.root, "run": was["runId"], "undoes": true})
			testkit.Write(t, s.home, map[string]string{"state/deliveries/" + s.notePrefix() + "-1.done": string(note)})
			s.expect(s.run("runs", "list"), was["runId"].(string))
			was["undone"], was["state"] = true, "finished"
			delete(was, "version") // a later format may write its own
			s.survives("record", was, s.record())
		})
	}
}

func TestStoredSettingsAndTrust(t *testing.T) {
	s := unpack(t, "settings", testkit.Reply{Text: "pong"}, testkit.Reply{Text: "pong"})
	s.expect(s.run("doctor"), "Trusted: yes", "-tags=integration", `model.provider "anthropic"`,
		`model.base_url "`+s.model.URL, `model.name "my-model"`, `model.api_key_env "MY_KEY"`,
		"model.timeout_seconds 31", "model.max_retries 1", "model.max_output_tokens 2000",
		"repair.max_attempts 4", "repair.minimal_attempts 2", "repair.max_tokens 9000", "repair.max_seconds 90",
		"repair.watch false", `repair.on_save "off"`, "repair.on_save_model false",
		"repair.on_save_tokens_per_hour 900", `repair.apply "preview"`, "repair.exclude [*.sql private/]",
		`repair.sandbox "auto"`, "repair.sandbox_writable [~/.ccache]", "repair.max_cache_mb 500",
		"repair.max_ignored_mb 20")
	s.expect(s.run("doctor", "own"), "Trusted: yes", "repair.max_attempts 5", `repair.on_save "apply"`)
	s.expect(s.run("check", "--json", "own"), `"name": "bundle"`, `"testsRun": 1`)

	was := s.decode("state/trust.json")
	s.run("trust", testkit.Folder(t, map[string]string{"go.mod": "module other\n"}))
	s.survives("trust", was["folders"], s.decode("state/trust.json")["folders"])
}

func TestStoredRunIsShownAndUndone(t *testing.T) {
	s := unpack(t, "applied")
	s.expect(s.run("runs", "show"), "count the bytes", "Attempt 1", "regression", "a string is no int",
		"+ return len(name)", "Outcome: fixed", "model calls: 2")
	s.run("runs", "undo")
	s.expect(s.file(s.root, "size.go"), "int { return name }")
}

var mendTax = testkit.Edit("tax/tax.go", "\treturn percent", "\treturn float64(percent)")

func TestStoredRunsResume(t *testing.T) {
	for fixture, c := range map[string]struct {
		reply testkit.Reply
		// result is part of the result, and request of the one request that is still needed.
		result, request string
		files           map[string]string
	}{
		"gave-up": {mendTax, `"modelCalls": 4`, "mend tax/tax.go",
			map[string]string{"size.go": "len(name)", "tax/tax.go": "float64(percent)"}},
		"interrupted": {mendTax, `"modelCalls": 3`, `"search": "percent"`,
			map[string]string{"size.go": "len(name)", "tax/tax.go": "float64(percent)"}},
		"generated": {testkit.Edit("text.go", "\treturn s[1]", "\treturn s[0]"), `"modelCalls": 2`, "Twice repeats a text",
			map[string]string{"text.go": "return s[0]", "text_test.go": "func TestFirst"}},
	} {
		t.Run(fixture, func(t *testing.T) {
			s := unpack(t, fixture, c.reply)
			id := s.record()["runId"].(string)
			s.expect(s.run("runs", "resume", "--json"), `"outcome": "fixed"`, `"applied": true`, id, c.result)
			if requests := s.model.Requests(); len(requests) != 1 || !strings.Contains(requests[0].Text, c.request) {
				t.Errorf("want one request with %q, got %v", c.request, requests)
			}
			for name, part := range c.files {
				s.expect(s.file(s.root, name), part)
			}
		})
	}
}

func TestStoredEventsAreReplayed(t *testing.T) {
	s := unpack(t, "served")
	record := s.record()
	stream := startServe(t, s.home, s.model, s.root).curl(fmt.Sprintf("/v1/repairs/%s/events", record["runId"]))
	var replayed []any
	for _, m := range regexp.MustCompile(`event: (\w+)\ndata: (.*)\n\n`).FindAllStringSubmatch(stream, -1) {
		var data any
		_ = json.Unmarshal([]byte(m[2]), &data) // what is not JSON does not survive
		replayed = append(replayed, map[string]any{"event": m[1], "data": data})
	}
	var events []any
	for line := range strings.Lines(s.file(s.home, "state/runs/*.events")) {
		var event any
		_ = json.Unmarshal([]byte(line), &event)
		events = append(events, event)
	}
	done := map[string]any{"event": "done", "data": record["result"]}
	s.survives("events", append(events[1:], done), replayed) // the first line has the version
}

func TestStoredDeliveriesAreRecovered(t *testing.T) {
	contents := func(s stored) string {
		return s.file(s.root, "a.sh") + s.file(s.root, "b.sh") + s.file(s.root, "lib/c.sh")
	}
	const before, after = "a=1 # end b=2000 # end none", "a=1000 # end b=2 # end c=3"
	t.Run("under way", func(t *testing.T) {
		s := unpack(t, "delivery-under-way")
		s.expect(s.run("runs", "list"), "took back an interrupted change")
		s.expect(contents(s), before)
		s.run("runs", "resume")
		s.expect(contents(s), after)
	})
	t.Run("committed", func(t *testing.T) {
		s := unpack(t, "delivery-committed")
		s.expect(s.run("runs", "list"), "finished an interrupted change")
		s.expect(contents(s), after)
		s.run("runs", "undo")
		s.expect(contents(s), before)
	})
}
