package server_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

const (
	// A check of our own takes any encoding, as C compilers and Python with a coding line do.
	noSlips    = "[[check]]\ncommand = '! grep -an slip *.txt /dev/null'\n"
	prose      = "# café\nfirst\n    é slip\nlast\n# the end\n"
	unresolved = "\ufffd"
)

func TestFilesAsPeopleSaveThemThroughTheEditor(t *testing.T) {
	testkit.Need(t, "grep")
	for _, opened := range []bool{false, true} {
		t.Run(map[bool]string{false: "unopened", true: "open"}[opened], func(t *testing.T) {
			files, reply := map[string]string{".selfrepair.toml": noSlips}, testkit.Reply{}
			for name, form := range testkit.SavedForms {
				files[name+".txt"] = form(prose)
				block := testkit.Edit(name+".txt", "é slip", "é mended").Text
				if name == "cp1252" && !opened {
					block = strings.ReplaceAll(block, "é", unresolved)
				}
				reply.Text += block
			}
			e := start(t, setup{files: files, replies: []testkit.Reply{reply}, ours: !opened})
			e.locked(func() {
				if !opened {
					e.answer = func(string, json.RawMessage) any { return object{"accepted": true} }
				}
			})
			for name := range testkit.SavedForms {
				if opened {
					e.openDecoded(name+".txt", "é")
				}
			}
			e.finish(e.execute("selfrepair.repair", object{"uri": e.uri("crlf.txt")}), run.Fixed, true)
			for name, form := range testkit.SavedForms {
				want := form(strings.Replace(prose, "slip", "mended", 1))
				// An editor that opened these two for the edit would guess their encoding, or even out their line ends.
				if !opened && (name == "cp1252" || name == "mixed") {
					if got := e.disk(name + ".txt"); got != want {
						t.Errorf("%s is %q", name, got)
					}
				} else {
					e.wantText(name+".txt", strings.ToValidUTF8(strings.TrimPrefix(want, "\ufeff"), "é"))
				}
			}
		})
	}
}

// openDecoded opens a file as an editor does that reads its other bytes as some character.
func (e *editor) openDecoded(name, as string) {
	text := strings.ToValidUTF8(strings.TrimPrefix(e.disk(name), "\ufeff"), as)
	e.locked(func() { e.buffers[name] = &buffer{text, 1} })
	e.notify("textDocument/didOpen", object{"textDocument": object{"uri": e.uri(name), "languageId": "text", "version": 1, "text": text}})
}

func TestAFileOpenInTheWrongEncodingIsLeftAlone(t *testing.T) {
	e := start(t, setup{files: map[string]string{".selfrepair.toml": noSlips, "a.txt": testkit.SavedForms["cp1252"](prose)},
		replies: []testkit.Reply{testkit.Edit("a.txt", "slip", "mended")}})
	e.openDecoded("a.txt", unresolved)
	e.reply(e.execute("selfrepair.repair", object{"uri": e.uri("a.txt")}))
	e.hears("window/showMessage", "reopen it in its own encoding")
	if e.count("workspace/applyEdit") > 0 {
		t.Error("an edit was sent")
	}
}

func TestWhatWentToDiskIsTakenBackWhenTheEditorsPartFails(t *testing.T) {
	mixed := testkit.SavedForms["mixed"](prose)
	e := start(t, setup{files: map[string]string{".selfrepair.toml": noSlips, "a.txt": prose, "b.txt": mixed},
		replies: []testkit.Reply{{Text: testkit.Edit("a.txt", "slip", "mended").Text + testkit.Edit("b.txt", "slip", "mended").Text}}})
	untouched := e.unchanged()
	e.openFile("a.txt")
	e.locked(func() { e.beforeEdit = func() { e.replace("a.txt", "slip", "slipped") } })
	e.finish(e.execute("selfrepair.repair", object{"uri": e.uri("a.txt")}), run.Conflict, false)
	untouched()
}

func TestTheSameMistakeInTheSettingsIsReportedEachTime(t *testing.T) {
	e := start(t, setup{files: map[string]string{".selfrepair.toml": noSlips, "sub/go.mod": goMod, "sub/a.go": hello, "a.txt": prose}})
	e.diagnostic("a.txt", "slip")
	for round := 1; round <= 2; round++ {
		for _, settings := range []string{noSlips + "stage = lint\n", noSlips} {
			// A rename, so that no check sees the file empty.
			testkit.Write(t, e.root, map[string]string{"next": settings})
			if err := os.Rename(filepath.Join(e.root, "next"), filepath.Join(e.root, ".selfrepair.toml")); err != nil {
				t.Fatal(err)
			}
			var report struct{ Problems []struct{ Path string } }
			if e.decode(e.reply(e.execute("selfrepair.check", object{"uri": e.uri("sub/a.go")})), &report); len(report.Problems) != 1 {
				t.Fatalf("the last good settings were not kept: %+v", report)
			}
		}
		e.await("the message", func() bool {
			return strings.Count(strings.Join(e.heard["window/showMessage"], ""), "The last good settings stay in use") >= round
		})
	}
}
