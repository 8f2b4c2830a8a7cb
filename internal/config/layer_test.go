package config

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

func loadFiles(t *testing.T, user, project string, editor ...Layer) (Settings, error) {
	dir := testkit.Folder(t, map[string]string{"config.toml": user, ProjectFile: project})
	return Load(Dirs{Config: dir}, filepath.Join(dir, ProjectFile), editor, Layer{})
}

func TestMain(m *testing.M) {
	defer testkit.Isolate()()
	m.Run()
}

func TestLaterLayersWin(t *testing.T) {
	t.Setenv("SELFREPAIR_MODEL", "from-env")
	editor, _ := JSONLayer("editor", []byte(`{"model": {"name": "x"}, "repair": {"onSave": "apply"}}`), false)
	s, err := loadFiles(t, "[repair]\nmax_attempts = 9\nmax_tokens = 500", "\ufeff[repair]\r\nmax_attempts = 8\r\non_save = 'off'", editor)
	if err != nil || s.Repair.MaxTokens != 500 || s.Repair.MaxAttempts != 8 || s.Repair.OnSave != "apply" || s.Model.Name != "from-env" || s.Sources["repair.on_save"] != "editor" {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestRepositoryOnlyTightens(t *testing.T) {
	defaults := Defaults()
	for _, line := range []string{"trusted = true", "model.name = 'x'", "model.base_url = 'http://127.0.0.1:1'", "model.api_key_env = 'HOME'",
		"model.context_tokens = 4096", "model.reasoning_effort = 'max'", "model.headers = { X-Team = 'a' }",
		"repair.max_attempts = 21", "repair.max_tokens = 200001",
		"repair.on_save = 'apply'", "repair.on_save_model = true", "repair.sandbox = 'off'"} {
		s, err := loadFiles(t, "", line)
		if err != nil || s.Trusted || !reflect.DeepEqual(s.Model, defaults.Model) ||
			!reflect.DeepEqual(s.Repair, defaults.Repair) ||
			len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], ProjectFile+":1: ") {
			t.Errorf("%s: %+v, %v", line, s, err)
		}
	}
}

func TestMessagesNameTheLine(t *testing.T) {
	first := "[[check]]\ncommand = 'a'\nstage = 'lint'\ntimeout_seconds = 5\n"
	for text, want := range map[string]string{
		"[repair]\n# max_atempts = 1\nmax_atempts = 2": ":3: repair.max_atempts is not a setting; the nearest is repair.max_attempts",
		"watch = false":                           ":1: watch is not a setting; the nearest is repair.watch",
		"\nrepair = { watch = 'no' }":             ":2: repair.watch must be true or false",
		"[model]\napi_key = 'x'":                  ":2: model.api_key is not a setting; the nearest is model.api_key_env",
		"[repair]\nwatch = \n":                    ":2: ",
		"Version = 2":                             ":1: Version is 2",
		"model = 'x'":                             ":1: model is not a setting; the nearest is model.name",
		"command = 'x'":                           ":1: command is not a setting; the nearest is check.command",
		"[[chek]]\ncommand = 'x'":                 ":1: chek is not a setting; the nearest is check",
		"[[repair]]\nwatch = false":               ":1: repair is one table; write it [repair]",
		"[repair]\nmax_tokens = 1\nmaxTokens = 2": ":2: repair.max_tokens is also written as repair.maxTokens",
		first + "[[Checks]]\ncommand = 'b'":       ":1: check is also written as Checks",
		"# caf\xe9":                               ":1: the file is not UTF-8",
		"\xff\xfe#\x00":                           ":1: the file looks like UTF-16",
		first + "[[adjust]]\nname = 'a'\nwhen = 'save'\n[[adjust]]\nname = 'b'\nwhen = 'no'": ":10: adjust.when must be one of",
		"model.reasoning_effort = 'hard'":                   ":1: model.reasoning_effort must be one of none, minimal",
		"version = 2":                                       ":1: version is 2",
		first + "[model]\ntimeout_seconds = 0":              ":6: model.timeout_seconds must be",
		first + "[[check]]\ncommand = 'b'\nstage = 'tests'": ":7: check.stage must be one of",
		first + "[[check]] # second\nname = 'b'":            ":5: check needs a command",
		first + "cwd = '../x'":                              ":5: check.cwd must be a folder inside",
		first + "artifact = ['x']":                          ":5: check.artifact is not a setting; the nearest is check.artifacts",
	} {
		if _, err := loadFiles(t, "", text); err == nil || !strings.Contains(err.Error(), ProjectFile+want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}

func TestSettingsAsPeopleTypeThemMeanTheSame(t *testing.T) {
	clean := "version = 1\n[model]\nprovider = 'openai'\nbase_url = 'http://127.0.0.1:1/v1'\n[[check]]\ncommand = 'a'\ntimeout_seconds = 5\n"
	want, _ := loadFiles(t, clean, "")
	for _, change := range [][2]string{{"version", "\ufeffVersion"}, {"\n", " \r\n"}, {"[model]", "[ Model ]"}, {"[[check]]", "[Checks]"},
		{"base_url", "baseURL"}, {"_", "-"}, {"'openai'", "' OpenAI '"}, {"'http", "' http"}, {"/v1'", "/v1/ '"}, {"/v1'", "/v1 /'"}, {"/v1'", "//v1'"}, {"= 5", "= 5.0"}} {
		got, err := loadFiles(t, strings.ReplaceAll(clean, change[0], change[1]), "")
		if err != nil || !reflect.DeepEqual(got.Model, want.Model) ||
			len(got.Checks) != 1 || !reflect.DeepEqual(got.Checks, want.Checks) {
			t.Errorf("%q: %+v, %v", change[1], got, err)
		}
	}
}

func TestATypingSlipGetsItsCure(t *testing.T) {
	for line, cure := range map[string]string{
		"name\u00a0= 'x'": "no-break", "name = “x”": "straight quotes", `name = "C:\Users\me"`: "single quotes", "name = qwen": "in quotes",
		"watch = True": "lower case", "name: 'x'": "key = value", "name = 'x'\rwatch = true": "LF or CRLF",
	} {
		if _, err := loadFiles(t, "[model]\n"+line, ""); err == nil || !strings.Contains(err.Error(), "config.toml:2: ") || !strings.Contains(err.Error(), cure) {
			t.Errorf("%q: %v, want %s", line, err, cure)
		}
	}
}

func TestAMistakeDoesNotMoveTheProjectsRoot(t *testing.T) {
	for text, want := range map[string]bool{"[[check]]\ncommand = 'a": true, "[[check]]\ncomand = 'a'": true, "[repair]\nwach = true": false} {
		if HasChecks(filepath.Join(testkit.Folder(t, map[string]string{ProjectFile: text}), ProjectFile)) != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}
