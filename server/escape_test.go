package server_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

// bait has a colour, a window title, a one-byte escape and a command link.
const bait = "\x1b[31mred\x1b]0;title\a\u009b[run](command:harmless)"

// exact are the fields that name files or hold their text, which editors do not show as messages.
var exact = []string{"uri", "root", "path", "diff", "before", "after", "edit", "arguments"}

func findBait(t *testing.T, where string, value any) {
	switch value := value.(type) {
	case string:
		if strings.ContainsAny(value, "\x1b\a\u009b") || strings.Contains(value, "](") {
			t.Errorf("%s is %q", where, value)
		}
	case []any:
		for _, item := range value {
			findBait(t, where, item)
		}
	case object:
		for key, item := range value {
			if !slices.Contains(exact, key) {
				findBait(t, where+"."+key, item)
			}
		}
	}
}

func TestNamesAndModelTextReachTheEditorInert(t *testing.T) {
	if testkit.Need(t, "sh"); runtime.GOOS == "windows" {
		t.Skip("Windows allows no such file names")
	}
	quoted, _ := json.Marshal(bait)
	name := "[run](command:harmless).txt"
	files := map[string]string{name: "wrong\n", "log": name + ":1:1: wrong " + bait + "\n",
		".selfrepair.toml": checkTable("grep -q right *.txt || { cat log; exit 1; }") + "name = " + string(quoted) + "\n"}
	says := func(text string) testkit.Reply {
		reply := testkit.Edit(name, "wrong", text)
		reply.Text = fmt.Sprintf("{\"summary\": %s}\n%s\n%s", quoted, bait, reply.Text[strings.Index(reply.Text, name):])
		return reply
	}
	for client, ours := range map[string]bool{"any editor": false, "our clients": true} {
		t.Run(client, func(t *testing.T) {
			e := start(t, setup{ours: ours, files: files, options: object{"repair": object{"apply": "preview", "onSave": "suggest", "onSaveModel": ours}},
				replies: []testkit.Reply{}})
			e.model.Respond(func(r testkit.Request) testkit.Reply {
				if strings.Contains(r.Text, "still off") {
					return says("right")
				}
				return says("still off")
			})
			e.locked(func() {
				e.answer = func(string, json.RawMessage) any { return object{"title": "Apply", "accepted": true} }
			})
			e.openFile(name)
			d := e.diagnostic(name, "wrong")
			if ours {
				e.save(name)
				e.hears("selfrepair/status", "harmless")
				if actions := e.actions(name, d.Range, d); len(actions) != 1 || !strings.Contains(actions[0].Title, "harmless") {
					t.Errorf("actions: %+v", actions)
				}
			}
			e.reply(e.execute("selfrepair.check", object{"uri": e.uri(name)}))
			e.reply(e.execute("selfrepair.check", object{"uri": e.uri("../" + bait)}))
			e.finish(e.execute("selfrepair.repair", object{"uri": e.uri(name)}), run.Fixed, true)
			e.decode(e.reply(e.execute("selfrepair.undo")), nil)
			e.locked(func() {
				for _, body := range e.received {
					var m object
					_ = json.Unmarshal(body, &m)
					findBait(t, fmt.Sprint(m["method"]), m)
				}
			})
		})
	}
}
