package server_test

import (
	"strings"
	"testing"

	"selfrepair/internal/run"
)

const (
	post  = "package p\n\nfunc post(memo string, cents int) {}\n"
	sales = "package p\n\nfunc Sales() {\n\tpost(\"a\", 1)\n\tpost(\"b\", 2)\n}\n"
	fees  = "package p\n\nfunc Fees(n int) {\n\tpost(\"c\", n)\n}\n"
)

// changing starts a server that has seen the project pass, and saves another declaration of post.
func changing(t *testing.T, parameters string) (e *editor, prepared string) {
	e = onSave(t, object{"onSave": "apply"}, module("post.go", post, "sales.go", sales, "fees.go", fees))
	for _, name := range []string{"post.go", "sales.go", "fees.go"} {
		e.openFile(name)
	}
	e.decode(e.reply(e.execute("selfrepair.check", object{"uri": e.uri("post.go")})), nil)
	e.setText("post.go", strings.Replace(post, "memo string, cents int", parameters, 1))
	e.notify("textDocument/didSave", object{"textDocument": object{"uri": e.uri("post.go")}})
	e.diagnostic("sales.go", "argument to post")
	return e, e.rest()
}

func line(n int) span { return span{position{Line: n - 1}, position{Line: n - 1}} }

func TestTheLightbulbOnADeclarationAndOnAUseFinishesTheChange(t *testing.T) {
	e, _ := changing(t, "cents int, memo string")
	const title = "Self-repair: update 3 calls of post"
	onDeclaration, onUse := e.actions("post.go", line(3)), e.actions("fees.go", line(4))
	if len(onDeclaration) != 1 || onDeclaration[0].Title != title || len(onUse) != 1 || onUse[0].Title != title {
		t.Fatalf("on the declaration: %+v; on a use: %+v", onDeclaration, onUse)
	}
	if elsewhere := e.actions("post.go", line(1)); len(elsewhere) > 0 {
		t.Errorf("elsewhere: %+v", elsewhere)
	}
	e.wantText("fees.go", fees) // the save alone has edited nothing
	e.finish(e.execute("selfrepair.repair", onDeclaration[0].Command.Arguments...), run.Fixed, true)
	e.wantText("fees.go", strings.Replace(fees, `"c", n`, `n, "c"`, 1))
	e.decode(e.reply(e.execute("selfrepair.undo")), nil)
	e.wantText("fees.go", fees)
	e.wantText("sales.go", sales)
}

func TestRepairingAFileFollowsItsCauseIntoOthers(t *testing.T) {
	e, _ := changing(t, "cents int, memo string")
	e.finish(e.execute("selfrepair.repair", object{"uri": e.uri("fees.go"), "scope": "file"}), run.Fixed, true)
	e.wantText("sales.go", strings.NewReplacer(`"a", 1`, `1, "a"`, `"b", 2`, `2, "b"`).Replace(sales))
}

func TestAUseThatIsMendedByHandIsOfferedForTheOthers(t *testing.T) {
	e, prepared := changing(t, "memo []byte, cents int")
	if prepared != "" {
		t.Fatalf("with no example it prepared %q", prepared)
	}
	e.setText("fees.go", strings.Replace(fees, `"c"`, `[]byte("c")`, 1))
	e.notify("textDocument/didSave", object{"textDocument": object{"uri": e.uri("fees.go")}})
	e.hears("selfrepair/status", "do the same")
	actions := e.actions("fees.go", line(4))
	if len(actions) != 1 || actions[0].Title != "Self-repair: do the same at 2 other calls of post" {
		t.Fatalf("actions: %+v", actions)
	}
	e.finish(e.execute("selfrepair.repair", actions[0].Command.Arguments...), run.Fixed, true)
	e.wantText("sales.go", strings.NewReplacer(`"a"`, `[]byte("a")`, `"b"`, `[]byte("b")`).Replace(sales))
}
