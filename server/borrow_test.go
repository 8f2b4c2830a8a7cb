package server_test

import (
	"encoding/json"
	"strings"
	"testing"

	"selfrepair/internal/run"
)

const (
	// greeting is in no language. Its check wants the line to end in a semicolon, and the word "good" in it.
	greeting      = "first\r\nsay '😀é' godo;\r\n"
	greetingCheck = `[[check]]
name = "compile"
stage = "build"
command = "grep -q 'good.*;' a.say || { echo 'a.say:2: error: unknown word'; exit 1; }"
`
)

// lending starts an editor whose other servers offer these actions for a.say, and which rejects every preview.
func lending(t *testing.T, fixes func(e *editor) []object) *editor {
	files := map[string]string{"a.say": "\uFEFF" + greeting, ".selfrepair.toml": greetingCheck}
	e := start(t, setup{files: files, initialize: func(_ *editor, params object) {
		params["capabilities"].(object)["experimental"] = object{"selfrepair": object{"preview": true, "quickFixes": true}}
	}})
	e.locked(func() {
		e.answer = func(method string, _ json.RawMessage) any {
			if method == "selfrepair/quickFixes" {
				return object{"fixes": fixes(e)}
			}
			return object{"accepted": false}
		}
	})
	e.openFile("a.say")
	return e
}

// replacing returns a quick fix that replaces the four units from a column of the second line.
func replacing(uri string, column int, text string) object {
	edit := object{"range": span{position{1, column}, position{1, column + 4}}, "newText": text}
	action := object{"title": "Use " + text, "edit": object{"changes": object{uri: []object{edit}}}}
	return object{"line": 1, "source": "say-ls", "action": action}
}

func (e *editor) repairGreeting(outcome run.Outcome, applied bool) run.Result {
	e.t.Helper()
	return e.finish(e.execute("selfrepair.repair", object{"uri": e.uri("a.say")}), outcome, applied)
}

func TestABorrowedFixCountsInItsServersUnits(t *testing.T) {
	for encoding, column := range map[string]int{"utf-8": 13, "utf-16": 10, "utf-32": 9, "": 10} {
		t.Run(encoding, func(t *testing.T) {
			e := lending(t, func(e *editor) []object {
				fix := replacing(e.uri("a.say"), column, "good")
				fix["encoding"] = encoding
				return []object{{"line": "odd"}, replacing(e.uri("a.say"), 10, "gone"), fix}
			})
			e.repairGreeting(run.Fixed, true)
			e.wantText("a.say", strings.Replace(greeting, "godo", "good", 1))
		})
	}
}

func TestABorrowedFixThatMayHideTheProblemIsPreviewed(t *testing.T) {
	e := lending(t, func(e *editor) []object { return []object{replacing(e.uri("a.say"), 10, "godo %hush good")} })
	e.repairGreeting(run.Fixed, false)
	e.hears("selfrepair/preview", "does not hide it")
	e.wantText("a.say", greeting)
}

func TestOnlyAWholeQuickFixInTheProjectIsBorrowed(t *testing.T) {
	e := lending(t, func(e *editor) (fixes []object) {
		file := e.uri("a.say")
		edit := object{"range": span{position{1, 10}, position{1, 14}}, "newText": "good"}
		own := object{"textDocument": object{"uri": file}, "edits": []object{edit}}
		for _, oddity := range []object{
			{"kind": "refactor.rewrite"},
			{"disabled": object{"reason": "not here"}},
			{"edit": object{"documentChanges": []object{own, {"kind": "create", "uri": e.uri("b.say")}}}},
			{"edit": object{"changes": object{file: []object{edit}, e.uri("../b.say"): []object{edit}}}},
			{"edit": object{"changes": object{file: []object{edit, edit}}}},
			{"edit": object{"changes": object{file: []object{{"range": edit["range"], "newText": "good", "insertTextFormat": 2}}}}},
		} {
			fix := replacing(file, 10, "good")
			for key, value := range oddity {
				fix["action"].(object)[key] = value
			}
			fixes = append(fixes, fix)
		}
		return fixes
	})
	if result := e.repairGreeting(run.GaveUp, false); result.CheckRuns > 1 || e.count("selfrepair/quickFixes") != 1 {
		t.Errorf("%d checks, %d questions", result.CheckRuns, e.count("selfrepair/quickFixes"))
	}
}

func TestABorrowedFixExpiresWhenItsFileChanges(t *testing.T) {
	typed := "say 'aaaa' godo;\r\n"
	e := lending(t, func(e *editor) []object {
		e.setText("a.say", typed+greeting)
		return []object{replacing(e.uri("a.say"), 10, "good")}
	})
	e.repairGreeting(run.GaveUp, false)
	e.wantText("a.say", typed+greeting)
}
