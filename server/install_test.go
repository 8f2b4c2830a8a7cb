package server_test

import (
	"encoding/json"
	"strings"
	"testing"

	"selfrepair/internal/run"
)

func TestThePackageManagerRunsOnlyAfterItsButton(t *testing.T) {
	// A replaced module needs no registry.
	e := start(t, setup{files: map[string]string{
		"go.mod":         goMod + "\nreplace example.test/greet => ./greet\n",
		"shop.go":        "package p\n\nimport \"example.test/greet\"\n\nvar Sign = greet.Hello\n",
		"greet/go.mod":   "module example.test/greet\n",
		"greet/greet.go": "package greet\n\nconst Hello = \"hello\"\n",
	}})
	repair := func() int { return e.execute("selfrepair.repair", object{"uri": e.uri("shop.go")}) }
	e.locked(func() { e.answer = func(string, json.RawMessage) any { return object{"title": "Not now"} } })
	untouched := e.unchanged()
	e.finish(repair(), run.NotRepairable, false)
	untouched()
	if asked := e.questions(); len(asked) != 1 || !strings.Contains(asked[0], "`go mod tidy`") {
		t.Fatalf("questions: %q", asked)
	}

	e.locked(func() { e.answer = nil })
	result := e.finish(repair(), run.Fixed, true)
	if !strings.Contains(result.Diff, "+require example.test/greet") || len(result.Doubts) != 1 {
		t.Errorf("result: %+v", result)
	}
}
