package setup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tailscale/hujson"

	"selfrepair/internal/lines"
	"selfrepair/internal/testkit"
)

const theirs = `{
  "z": 1e3, "a": "<\u00e9>",
  "hooks": {
    "Stop": [
      {"hooks": [{"type": "command", "command": "say done"}]}
    ]
  }
}
`

func placeWith(t *testing.T, text string) Place {
	t.Helper()
	place, err := Find(t.Context(), "claude", testkit.Folder(t, map[string]string{".claude/settings.json": text}))
	if err != nil {
		t.Fatal(err)
	}
	return place
}

func (p Place) text() string {
	data, _ := os.ReadFile(p.File)
	return string(data)
}

func TestUninstallGivesBackEveryByte(t *testing.T) {
	for name, text := range map[string]string{
		"other hooks":    theirs,
		"Windows":        lines.BOM + strings.ReplaceAll(theirs, "\n", "\r\n"),
		"tabs":           strings.ReplaceAll(theirs, "  ", "\t"),
		"another event":  strings.ReplaceAll(theirs, "Stop", "PreToolUse"),
		"one line":       `{"model":"x"}`,
		"comments":       "// mine\n{\n  \"a\": 1 // why\n}\n",
		"only a comment": "{\n  // later\n}\n",
		"trailing comma": "{\n  \"a\": [1,],\n}\n",
		"a longer call":  strings.ReplaceAll(theirs, "say done", "make && selfrepair hook claude"),
	} {
		t.Run(name, func(t *testing.T) {
			place := placeWith(t, text)
			for _, want := range []bool{true, false} {
				if added, err := place.Install(); added != want || err != nil {
					t.Fatalf("added: %t, %v", added, err)
				}
			}
			got := place.text()
			_, err := hujson.Parse([]byte(strings.TrimPrefix(got, lines.BOM)))
			mixed := strings.Contains(got, "\r") && strings.Count(got, "\r\n") != strings.Count(got, "\n")
			if err != nil || mixed || strings.Count(got, `"selfrepair hook claude"`) != 1 {
				t.Errorf("%v in %q", err, got)
			}
			if _, err := place.Uninstall(); err != nil || place.text() != text {
				t.Errorf("%v: left %q", err, place.text())
			}
		})
	}
}

func TestUninstallKeepsTheRestOfAGroup(t *testing.T) {
	ours := `{"command": "/opt/selfrepair hook claude --stage lint"}`
	for _, text := range []string{strings.Replace(theirs, `[{"type"`, "["+ours+`,{"type"`, 1), strings.Replace(theirs, `done"}`, `done"}, `+ours, 1)} {
		place := placeWith(t, text)
		if _, err := place.Uninstall(); err != nil || place.text() != theirs {
			t.Errorf("%v: left %s", err, place.text())
		}
	}
}

func TestAFileThatIsNotUnderstoodIsLeftAlone(t *testing.T) {
	for text, cause := range map[string]string{
		`{"hooks": []}`:              `"hooks" must be an object`,
		`{"hooks": {"Stop": {}}}`:    `"Stop" must be a list`,
		`{"hooks": {}, "hooks": {}}`: "twice",
		`[]`:                         "JSON object",
		"\xff\xfe{\x00}\x00":         "UTF-16",
	} {
		place := placeWith(t, text)
		if _, err := place.Install(); err == nil || !strings.Contains(err.Error(), cause) || place.text() != text {
			t.Errorf("%q in %s: %v", text, filepath.Base(place.File), err)
		}
	}
}
