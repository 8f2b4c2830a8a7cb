package fuzz_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"selfrepair/internal/config"
	"selfrepair/internal/journal"
	"selfrepair/internal/patch"
	"selfrepair/internal/testkit"
)

func holding(text string) func(string) (string, bool) {
	return func(string) (string, bool) { return text, true }
}

// A sealed patch opens as itself on its own text. On another, it starts from
// that one, and writes no byte that is in neither it nor the patch.
func FuzzSealed(f *testing.F) {
	f.Add("a\nb\nc\n", "a\nB\nc\n", "top\na\nb\nC")
	f.Add(awkward, awkward+"\n", "")
	f.Fuzz(func(t *testing.T, before, after, now string) {
		p := patch.Of(patch.Change{Path: "f", Before: before, After: after})
		var sealed patch.Sealed
		if data, err := json.Marshal(p.Seal()); err != nil || json.Unmarshal(data, &sealed) != nil {
			t.Fatal("it cannot be stored")
		}
		if opened, _ := sealed.Open(holding(before)); !slices.Equal(opened, p) {
			t.Fatalf("it opens as %#v", opened)
		}
		carried, _ := sealed.Open(holding(now))
		for _, c := range carried {
			if c.Before != now || slices.ContainsFunc([]byte(c.After), func(b byte) bool { return strings.IndexByte(now+after, b) < 0 }) {
				t.Fatalf("it is carried as %#v", c)
			}
		}
	})
}

// A record is refused, or is the one asked for and can be shown, undone and replayed to its end.
func FuzzRecord(f *testing.F) {
	undo, _ := json.Marshal(patch.Of(patch.Change{Path: "f", Before: "a\nb\n", After: "a\nc\n"}).Seal())
	f.Add(`{"version":1,"runId":"r","state":"running","steps":[{"attempt":1}],"attempts":[{}],"best":{},"task":{"generate":{}},"undo":`+string(undo)+`}`,
		`{"version":1}`+"\n"+`{"event":"phase","data":{}}`+"\n"+`{"event":"to`)
	state := f.TempDir()
	f.Fuzz(func(t *testing.T, record, events string) {
		testkit.Write(t, state, map[string]string{"runs/r.json": record, "runs/r.events": events})
		j := journal.In(state)
		r, err := j.Read("r")
		if err != nil {
			return
		}
		if r.ID != "r" || r.Version > journal.Version || r.State == journal.Running || !strings.Contains(r.Story(), "Outcome") {
			t.Fatalf("got %+v", r)
		}
		if p, _ := r.Undo.Open(holding("a\nb\n")); len(p) > 0 && p[0].Before != "a\nb\n" {
			t.Fatalf("its undo opens as %#v", p)
		}
		replay, err := j.Replay(r)
		for i, e := range replay {
			// A door writes each as one server-sent event, and ends the stream at `done`.
			if (e.Kind == "done") != (i == len(replay)-1) || e.Kind == "" || strings.ContainsAny(e.Kind+string(e.Data), "\r\n") || !json.Valid(e.Data) {
				t.Fatalf("event %d is %q, %q (%v)", i, e.Kind, e.Data, err)
			}
		}
	})
}

// A project's settings, as a file or from an editor, are refused by name, or leave the user's own keys alone.
func FuzzSettings(f *testing.F) {
	f.Add("\ufeff[Model]\r\nbase-url = 'http://localhost/'\n[repair]\nmax_attempts = 2\n[[check]]\nname = 'a'\ncommand = 'b'\nstage = 'test'\nenv = {A = 'b'}\n[adjust.go]\nflags = ['-x']\n")
	f.Add(`{"model": {"name": "m", "apiKeyEnv": "K"}, "trusted": true, "checks": [{"command": "x", "reader": "errorformat", "errorformat": ["%f:%l"]}]}`)
	f.Setenv("SELFREPAIR_HOME", f.TempDir())
	dirs, _ := config.UserDirs()
	root := f.TempDir()
	defaults, _ := config.Load(dirs, "", nil, config.Layer{})
	f.Fuzz(func(t *testing.T, text string) {
		testkit.Write(t, root, map[string]string{config.ProjectFile: text})
		hold := func(s config.Settings, err error) {
			if err != nil && !strings.Contains(err.Error(), config.ProjectFile) {
				t.Fatalf("the error names no source: %v", err)
			}
			for _, k := range config.Keys {
				got, _ := json.Marshal(k.Value(&s))
				if want, _ := json.Marshal(k.Value(&defaults)); err == nil && k.UserOnly && string(got) != string(want) {
					t.Fatalf("%s became %s", k.Name, got)
				}
			}
		}
		hold(config.Load(dirs, filepath.Join(root, config.ProjectFile), nil, config.Layer{}))
		if layer, err := config.JSONLayer(config.ProjectFile, []byte(text), true); err == nil {
			hold(config.Load(dirs, "", []config.Layer{layer}, config.Layer{}))
		}
	})
}
