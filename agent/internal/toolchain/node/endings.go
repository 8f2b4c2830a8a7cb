package node

import (
	"path"
	"strings"

	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

var emittedEndings = map[string]string{".ts": ".js", ".tsx": ".js", ".js": ".js", ".jsx": ".js"}

// addEnding names the file behind a relative import, as Node's own resolution wants.
func addEnding(tree *shadow.Tree, p problem.Problem) (problem.Fix, bool) {
	text, _ := tree.Read(p.Path)
	if p.Code != "TS2834" && p.Code != "TS2835" && p.Code != "TS2307" || p.Start >= len(text) {
		return problem.Fix{}, false
	}
	quoted := syntax.First(text[p.Start:]).Text
	written := strings.Trim(quoted, `"'`)
	file := resolve(tree, p.Path, written)
	ending := emittedEndings[path.Ext(file)]
	if ending == "" || written == quoted || emittedEndings[path.Ext(written)] != "" {
		return problem.Fix{}, false
	}
	meant := written + ending
	if stem(file) != path.Join(path.Dir(p.Path), written) {
		meant = strings.TrimSuffix(written, "/") + "/index" + ending
	}
	edit := patch.Edit{Start: p.Start + 1, End: p.Start + 1 + len(written), New: meant}
	return problem.Fix{Title: written + " → " + meant, Edits: patch.Edits{p.Path: {edit}}}, true
}
