package server_test

import (
	"encoding/json"
	"testing"

	"selfrepair/internal/run"
)

func TestAConflictHasALightbulbAndAPreview(t *testing.T) {
	const head, tail = "package p\n\nfunc Rate() int {\n", "}\n"
	const marked = head + "<<<<<<< HEAD\n\treturn max(7, 2)\n||||||| base\n\treturn max(1, 2)\n=======\n\treturn max(1, 9)\n>>>>>>> topic\n" + tail
	e := onSave(t, object{"onSave": "apply"}, module("rate.go", marked,
		".git/MERGE_HEAD", "", ".git/MERGE_MSG", "Merge topic\n\n# Conflicts:\n#\trate.go\n"))
	e.locked(func() { e.answer = func(string, json.RawMessage) any { return object{"accepted": true} } })
	e.saveFailing("rate.go", marked, "merge conflict between HEAD and topic")
	e.wantText("rate.go", marked)
	e.finish(e.beginRepair("rate.go", e.diagnostic("rate.go", "merge conflict")), run.Fixed, true)
	e.hears("selfrepair/preview", "resolves merge conflicts")
	e.wantText("rate.go", head+"\treturn max(7, 9)\n"+tail)
}
